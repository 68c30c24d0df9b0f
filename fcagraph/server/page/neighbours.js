// The groups one step away: a small Hasse diagram of the largest, and lists of the rest.
import { conceptLink, go } from "./address.js";
import { h } from "./dom.js";
import { signed } from "./members.js";
import { chips, countOf, shareOf, term } from "./parts.js";
import { picture } from "./picture.js";
import { counted, number } from "./words.js";

const SIDES = {
  parents: { change: "drops", word: "broader", sign: "−" },
  children: { change: "adds", word: "narrower", sign: "+" },
};
const LEGENDS = {
  "attribute-three-way": "Numbers: objects that have all / that have none.",
  fuzzy: "Numbers: objects × their mean degree.",
};
let steppedByKey = false;

/** About the room that explore.css leaves for the diagram. */
export const diagramWidth = () =>
  Math.min(Math.max(innerWidth >= 1000 ? innerWidth - 660 : innerWidth - 20, 200), 1400);

export function neighboursPanel({ place, graph, selection }) {
  const { diagram } = selection;
  const drawn = [
    null,
    ...selection.parents.slice(0, diagram.parents),
    ...selection.children.slice(0, diagram.children),
  ];

  function onClick({ node }) {
    if (!drawn[node]) return;
    steppedByKey = document.activeElement.matches(".node:focus-visible");
    go(linkOf(drawn[node]));
  }

  function onShown(viewer) {
    if (steppedByKey) viewer.focus();
    steppedByKey = false;
  }

  const legend =
    LEGENDS[graph.kind] ??
    `Click a dot to go there. ${place.target === undefined ? "Numbers count objects" : "Purple is the share"}.`;
  return h(
    "section.card.neighbours",
    { "aria-label": "Neighbours", "--height": `${diagram.height}px` },
    h("div.panel-head", {}, h("h2", {}, "One step away ", term("Hasse diagram")), h("span.quiet", {}, legend)),
    side(selection, "parents"),
    picture(
      diagram,
      { onClick, leastText: 0, mostText: 15, label: "Broader groups above, and narrower ones below" },
      onShown,
    ),
    side(selection, "children"),
  );
}

const linkOf = (neighbour) => conceptLink(signed(neighbour, "generator"));

/** A line above or below the diagram, which opens into the list of that side. */
function side(selection, key) {
  const [{ change, word, sign }, rows, total] = [SIDES[key], selection[key], selection.totals[key]];
  if (total === 0) return h("p.side.quiet", { class: key }, `There is no ${word} group.`);
  const drawn = selection.diagram[key];
  function row(neighbour) {
    const [changed, kept] = [signed(neighbour, change), signed(neighbour, "intent")];
    const byKept = selection.totals.children === 0 && kept.length > 0 && kept.length < changed.length;
    const label = [h("span.sign", {}, byKept ? "keep" : sign), chips(byKept ? kept : changed, 5)];
    const weaker = byKept ? [] : signed(neighbour, "loosens_to");
    if (weaker.length) label.push(h("span.sign", {}, "still"), chips(weaker, 2));
    return h("li", {}, h("a.row", { href: linkOf(neighbour) }, label, countOf(neighbour), shareOf(neighbour)));
  }
  const text = `${total === null ? `Many ${word} groups` : counted(total, `${word} group`)} ${key === "parents" ? "above" : "below"}`;
  return h(
    "details.side",
    { class: key, name: "side" },
    h(
      "summary",
      {},
      h("span", {}, text, " ", term(key)),
      h("span.link.show", {}, drawn !== total ? `${number(drawn)} drawn · show list` : "Show list"),
      h("span.link.hide", {}, "Hide list"),
    ),
    h(
      "ul.rows",
      {},
      rows.map(row),
      total !== rows.length &&
        h("li.aside", {}, `These are the ${number(rows.length)} largest. Tick an attribute to reach any other.`),
    ),
  );
}
