// A box that suggests names as one types.
import { ask, latest } from "./api.js";
import { fill, h, whenTyped } from "./dom.js";
import { chip, signedName } from "./parts.js";
import { counted } from "./words.js";

let boxes = 0;

/** `suggest(text, signal)` gives a list of `{label, remark, choose}`. */
export function finder(label, suggest, placeholder = label) {
  const [id, signal] = [`suggestions-${boxes++}`, latest()];
  const list = h("ul.suggestions", {
    id,
    role: "listbox",
    "aria-label": label,
    hidden: true,
    onmousedown: (event) => event.preventDefault(),
  });
  const input = h("input", {
    ...{ type: "search", role: "combobox", placeholder, autocomplete: "off", spellcheck: "false", "data-key": label },
    ...{ "aria-label": label, "aria-controls": id, "aria-expanded": "false", "aria-autocomplete": "list" },
    ...{ oninput: whenTyped(look), onclick: look, onblur: close, onkeydown },
  });
  let [found, active, answered] = [[], 0, null];

  async function look() {
    const [text, asked] = [input.value, signal()];
    let nothing = text && "No name has that in it. Try a shorter part.";
    try {
      found = await suggest(text, asked);
    } catch (error) {
      if (asked.aborted) return;
      [found, nothing] = [[], error.message];
    }
    if (document.activeElement !== input) return;
    const option = (item, i) =>
      h(
        "li",
        { id: `${id}-${i}`, role: "option", onclick: () => choose(item) },
        h("span", {}, item.label),
        h("span.quiet", {}, item.remark),
      );
    fill(list, found.length ? found.map(option) : h("li.quiet", {}, nothing));
    show(Boolean(found.length || nothing));
    answered = text;
    activate(0);
  }

  function show(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
  }

  function close() {
    show(false);
    answered = null;
    input.removeAttribute("aria-activedescendant");
  }

  function activate(place) {
    if (!found.length) return;
    active = (place + found.length) % found.length;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === active));
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }

  function choose(item) {
    input.value = "";
    signal();
    close();
    item.choose();
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if ((!step && event.key !== "Enter") || event.isComposing) return;
    event.preventDefault();
    if (answered !== input.value) await look();
    else if (step) activate(active + step);
    if (!step && answered === input.value && found.length) choose(found[active]);
  }

  return h("div.finder", {}, input, list);
}

export const attributeSuggestion = (found, choose) => ({
  label: signedName(found),
  remark: `${found.decision ? "decision" : "attribute"} · ${counted(found.support, "object")}`,
  choose,
});

/** A labelled choice of one attribute or none. Before anything is typed, it offers the decisions. */
export function attributeField(graph, label, value, onChoose, placeholder = "any attribute") {
  async function suggest(text, signal) {
    if (!text && graph.decisions.length) {
      return graph.decisions
        .slice(0, 50)
        .map((attribute) => ({
          label: signedName({ attribute }),
          remark: "decision",
          choose: () => onChoose(attribute),
        }));
    }
    const { attributes } = await ask(graph.name, "find", { text, limit: 12 }, signal);
    // Decisions come in the table's order, in which the first is the one that the page opens with.
    const rank = ({ attribute, decision }) =>
      attribute === text ? -1 : decision ? graph.decisions.indexOf(attribute) : graph.decisions.length;
    return attributes
      .sort((a, b) => rank(a) - rank(b))
      .filter(({ negated }) => !negated)
      .map((found) => attributeSuggestion(found, () => onChoose(found.attribute)));
  }
  const onclick = () => onChoose(null);
  const clear = h("button", { "aria-label": `Clear: ${label}`, "data-key": label, onclick }, "×");
  return h(
    "div.field",
    {},
    h("span", {}, label),
    value === undefined ? finder(label, suggest, placeholder) : chip({ attribute: value }, clear),
  );
}
