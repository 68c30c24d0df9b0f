// Which attributes share objects: the heaviest edges of the attribute topology.
import { attributesLink, changed, go } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { attributeField } from "./finder.js";
import { chip, heading, menu } from "./parts.js";
import { picture } from "./picture.js";
import { empty, later } from "./states.js";
import { counted, number } from "./words.js";

const PAIRS = { 10: "10", 20: "20", 40: "40", 60: "60" };
const RELATIONS = { contains: "includes", equal: "is the same as", overlaps: "overlaps" };

export function topology({ place, graph, signal }) {
  const limit = place.pairs ?? (innerWidth < 700 ? "10" : "20");

  async function load() {
    const { edges, diagram, total } = await ask(graph.name, "topology", { around: place.around, limit }, signal);
    if (!edges.length)
      return h(
        "div.card",
        {},
        empty(
          "No overlaps here",
          place.around === undefined
            ? "No two attributes share enough objects."
            : "This attribute shares too few objects with any other. Choose another.",
        ),
      );
    const linkOf = (edge) => attributesLink(graph, [edge.from, edge.to]);
    const onClick = ({ node, edge }) => {
      if (node !== undefined) go(attributesLink(graph, [diagram.nodes[node].key]));
      else if (edges[edge]) go(linkOf(edges[edge]));
    };
    const row = (edge) => {
      const pair = h(
        "span.chips",
        {},
        chip({ attribute: edge.from }),
        h("span.quiet", {}, RELATIONS[edge.kind]),
        chip({ attribute: edge.to }),
      );
      return h("li", {}, h("a.row", { href: linkOf(edge) }, pair, h("span.count", {}, number(edge.weight))));
    };
    const legend =
      "A number counts the objects that both ends have. An arrow points to an attribute that never comes without the other. A ring marks an attribute that no arrow points to.";
    const title =
      edges.length < total ? `${number(edges.length)} commonest of ${counted(total, "pair")}` : counted(total, "pair");
    let viewer;
    const zoom = (label, text, onclick) => h("button.square", { "aria-label": label, title: label, onclick }, text);
    const zooms = h(
      "div.zooms",
      {},
      zoom("Zoom in", "+", () => viewer.zoom(1.4)),
      zoom("Zoom out", "−", () => viewer.zoom(1 / 1.4)),
    );
    const drawn = picture(
      diagram,
      { onClick, label: "Attributes that share objects", leastText: 9, mostText: 15 },
      (shown) => (viewer = shown),
    );
    return h(
      "div.beside.topology",
      {},
      h("section.card", {}, drawn, zooms, h("p.aside", {}, legend)),
      h(
        "section.card.panel",
        {},
        h("div.panel-head", {}, h("h2", {}, title), h("span.quiet", {}, "Shared objects")),
        h("ul.rows.scrolling", {}, edges.toSorted((a, b) => b.weight - a.weight).map(row)),
      ),
    );
  }

  return h(
    "div.view",
    {},
    heading(
      "Which attributes go together",
      "attribute topology",
      "A line joins two attributes that share objects. Click a dot or a line to see those objects.",
    ),
    h(
      "div.controls",
      {},
      attributeField(graph, "Around", place.around, (around) => go(changed({ around }))),
      menu("Pairs", PAIRS, limit, (pairs) => go(changed({ pairs }))),
    ),
    later(load, signal, "Counting what each two attributes share."),
  );
}
