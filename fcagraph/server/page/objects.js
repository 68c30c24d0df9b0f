// The group's objects: a page at a time, to search, or all of them to download.
import { selected, viewLink } from "./address.js";
import { ask, download, latest } from "./api.js";
import { h, refill, whenTyped } from "./dom.js";
import { meter, named, pager, spoken, term } from "./parts.js";
import { failed, notice } from "./states.js";
import { visible } from "./words.js";

export const OBJECTS = 25;

export const objectsAsked = (place) => ({ ...selected(place), condition: place.meets, tightest: true });

/** File systems refuse < and >, and the browser replaces whatever else they do. */
function fileName(parts) {
  const name = visible(parts.join(", ")).replaceAll(">=", "≥").replaceAll("<=", "≤").replaceAll("<", " under ");
  return `${[...name].slice(0, 60).join("")}.csv`;
}

export function objectsPanel({ place, graph, selection }, first) {
  const [body, nextSignal, shared] = [h("div.panel-body"), latest(), new Set(selection.intent)];
  const asked = { ...objectsAsked(place), search: "", negative: false };

  function row({ object, degree, has_target: hit, attributes, degrees }) {
    const others = attributes
      .map((name, i) => [name, degrees?.[i]])
      .filter(([name]) => degrees || !(shared.has(name) || name === place.target))
      .slice(0, 12);
    return h(
      "li",
      {},
      h(
        "a.object",
        { href: viewLink(null, { object }), "aria-current": object === place.object && "true" },
        h("span.name", { title: object.length > 30 && visible(object) }, named(object)),
        hit && h("span.hit", { title: `Has ${visible(place.target)}` }, named(place.target)),
        degree !== undefined &&
          h("span.degree", { title: "The degree to which it belongs" }, meter(degree), String(degree)),
        others.length > 0 &&
          h(
            "span.others.quiet",
            {},
            others.map(([name, part], i) => [i > 0 && " · ", named(name), part && ` (${part})`]),
          ),
      ),
    );
  }

  function show({ objects, total }, skip) {
    const none = asked.search ? "None of these objects has that in its name." : "There are none.";
    const list = h("ul.scrolling", {}, objects.map(row), !total && h("li.aside", {}, none));
    refill(body, list, pager({ skip, shown: objects.length, size: OBJECTS, total }, load));
  }

  async function load(skip, changes = {}) {
    const signal = nextSignal();
    try {
      show(await ask(graph.name, "objects", { ...Object.assign(asked, changes), skip, limit: OBJECTS }, signal), skip);
    } catch (error) {
      if (!signal.aborted)
        refill(
          body,
          failed(error, () => load(skip)),
        );
    }
  }

  async function save() {
    try {
      const rows = await download(graph.name, "objects.csv", { ...asked, tightest: null });
      const href = URL.createObjectURL(new Blob(["\ufeff", rows], { type: "text/csv" })); // Excel needs the mark.
      h("a", { href, download: fileName([graph.name, ...selection.chosen.map(spoken), ...place.meets]) }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      notice(`The download failed. ${error.message}`);
    }
  }

  const side = (label, negative) =>
    h(
      "label",
      {},
      h("input.unseen", { type: "radio", name: "extent", checked: !negative, onchange: () => load(0, { negative }) }),
      label,
    );
  show(first, 0);
  return h(
    "section.card.panel.objects",
    { "aria-label": "Objects" },
    h(
      "div.panel-head",
      {},
      h("h2", {}, place.meets.length ? "The rule's objects" : ["The objects ", term("extent")]),
      h("button.link", { onclick: save }, "Download CSV"),
      h("input", {
        type: "search",
        placeholder: "Search these objects",
        "aria-label": "Search these objects",
        "data-key": "object search",
        oninput: whenTyped((search) => load(0, { search })),
      }),
      selection.negative_support !== undefined &&
        h(
          "div.switch",
          { role: "radiogroup", "aria-label": "Which objects" },
          side("Have all", false),
          side("Have none", true),
        ),
    ),
    body,
  );
}
