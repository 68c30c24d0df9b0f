// The stored groups, by how many steps they lie below the top.
import { changed, conceptLink, go, viewLink } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { signed } from "./members.js";
import { chips, heading, meter, pager, shareOf } from "./parts.js";
import { emptyView } from "./states.js";
import { counted, number } from "./words.js";

const PAGE = 50;

export async function layers({ place, graph, signal }) {
  const title = heading(
    "From general to specific",
    "knowledge layers",
    "Layer 0 is the broadest group. Each further layer is one more step down from it, by the shortest way.",
  );
  if (!graph.layers?.length) {
    const why = graph.layers ? "Its constraints keep no group." : "It was loaded without its lattice.";
    return emptyView(title, "This table has no stored layers", `${why} You can still walk through every group.`);
  }
  const [k, skip] = [Number(place.layer ?? Math.min(1, graph.layers.length - 1)), Number(place.skip ?? 0)];
  const { concepts, total } = await ask(graph.name, `layers/${k}`, { skip, limit: PAGE, target: place.target }, signal);
  const most = graph.layers.reduce((a, b) => Math.max(a, b));
  const bar = (size, layer) =>
    h(
      "a.layer",
      { href: viewLink("layers", { layer }), "aria-current": layer === k && "true", "data-key": `layer ${layer}` },
      `Layer ${layer}`,
      meter(size / most),
      h("span.count", {}, number(size)),
    );
  const row = (concept) => {
    const members = signed(concept, "intent");
    const content = members.length ? chips(members, 10) : h("span.chips.quiet", {}, "Nothing in common");
    return h(
      "li",
      {},
      h(
        "a.row",
        { href: conceptLink(signed(concept, "generator")) },
        content,
        h("span.count", {}, counted(concept.support, "object")),
        shareOf(concept),
      ),
    );
  };
  const isPart = graph.require || graph.min_support > 0 || graph.max_layer !== null || graph.aoc;
  return h(
    "div.view",
    {},
    title,
    isPart &&
      h(
        "p.note",
        {},
        "Only some groups of this table are stored, and these are their layers. Explore reaches all the others.",
      ),
    h(
      "div.beside.narrow-first",
      {},
      h("nav.card.layers", { "aria-label": "Layers", "data-key": "layers" }, graph.layers.map(bar)),
      h(
        "section.card",
        {},
        h(
          "div.panel-head",
          {},
          h("h2", {}, `${counted(total, "group")} in layer ${k}`),
          h("span.quiet", {}, "Largest first, each with what its objects share"),
        ),
        h("ul.rows", {}, concepts.map(row)),
        pager({ skip, shown: concepts.length, size: PAGE, total }, (to) => go(changed({ skip: to }))),
      ),
    ),
  );
}
