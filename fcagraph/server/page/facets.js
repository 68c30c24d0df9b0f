// The attributes to tick, grouped by the column that they come from, each with the count that it would leave.
import { go, selected, tickedLink } from "./address.js";
import { ask, latest } from "./api.js";
import { fill, h, whenTyped } from "./dom.js";
import { countOf, named, shareOf, signedName, spoken, term } from "./parts.js";
import { failed } from "./states.js";
import { counted, number } from "./words.js";

export const FACETS = 250;

export function facetsPanel({ place, graph, selection }) {
  const nextSignal = latest();
  const list = h("div.scrolling", { "data-key": `facets of ${graph.name}` }, groups(selection, selection.chosen));
  const enterAtFirst = walkedByArrows(list);

  async function sift(search) {
    const signal = nextSignal();
    try {
      const found = await ask(
        graph.name,
        "selection",
        { ...selected(place), search, limit: 0, facet_limit: FACETS },
        signal,
      );
      fill(list, groups(found, search ? [] : found.chosen, search));
      enterAtFirst();
    } catch (error) {
      if (!signal.aborted)
        fill(
          list,
          failed(error, () => sift(search)),
        );
    }
  }

  const filter = h("input", {
    type: "search",
    placeholder: "Filter attributes",
    "aria-label": "Filter attributes",
    "data-key": "facet filter",
    oninput: whenTyped(sift),
  });
  return h(
    "section.card.panel.facets",
    { "aria-label": "Attributes" },
    h("div.panel-head", {}, h("h2", {}, "Narrow down ", term("facets")), filter),
    list,
  );
}

/** One box at a time is in the tab order, so that Tab can leave a long list. */
function walkedByArrows(list) {
  const boxes = () => [...list.querySelectorAll("input")];
  const enterAt = (entry) => boxes().forEach((box) => (box.tabIndex = box === entry ? 0 : -1));
  list.addEventListener("focusin", ({ target }) => target.matches("input") && enterAt(target));
  list.addEventListener("keydown", (event) => {
    const at = boxes().indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: boxes().length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    boxes()[to]?.focus();
  });
  const enterAtFirst = () => enterAt(boxes()[0]);
  enterAtFirst();
  return enterAtFirst;
}

function groups(selection, ticked, search) {
  const { facets, totals } = selection;
  const byColumn = Map.groupBy([...ticked, ...facets], ({ column, value }) => (value === null ? null : column));
  const inOrder = (a, b) => a.position - b.position || a.negated - b.negated;
  const scaled = [...byColumn]
    .filter(([column]) => column !== null)
    .map(([column, rows]) => [[/^\d+$/.test(column) && "Column ", named(column)], rows.sort(inOrder)]);
  scaled.sort(([, a], [, b]) => inOrder(a[0], b[0]));
  const all = byColumn.has(null) ? [...scaled, [scaled.length > 0 && "Other attributes", byColumn.get(null)]] : scaled;
  const none = search
    ? "None of these objects has an attribute with that in its name."
    : "There is nothing more to tick.";
  return [
    all.map(([title, rows]) =>
      h(
        "fieldset",
        {},
        title && h("legend", {}, title),
        rows.map((facet) => row(facet, selection)),
      ),
    ),
    !facets.length && h("p.aside", {}, none),
    totals.facets > facets.length &&
      h(
        "p.aside",
        {},
        `These are the ${number(facets.length)} commonest of ${number(totals.facets)}. Type above to find the others.`,
      ),
  ];
}

function row(facet, { chosen, support, degree_sum: sum }) {
  const checked = chosen.includes(facet);
  const onchange = ({ target }) => go(tickedLink(facet, target.checked, chosen));
  return h(
    "label.facet",
    {
      "--share": support && (facet.degree_sum ?? facet.support) / (sum ?? support),
      class: facet.negated && "negated",
      title: `${spoken(facet)}: ${counted(facet.support, "object")}`,
    },
    h("input", {
      type: "checkbox",
      checked,
      onchange,
      "aria-label": spoken(facet),
      "data-key": `facet ${facet.negated} ${facet.attribute}`,
    }),
    h("span.name", {}, signedName({ attribute: valueOf(facet), negated: facet.negated })),
    countOf(facet),
    shareOf(facet),
  );
}

/** Under its column's heading, an attribute goes by its value. */
function valueOf({ attribute, column, value }) {
  if (value === null) return attribute;
  if (attribute === `${column}=${value}`) return value;
  return value.replace(/^>=/, "≥ ").replace(/^<=/, "≤ ").replace(/^</, "< ").replace(/,</, ", < ");
}
