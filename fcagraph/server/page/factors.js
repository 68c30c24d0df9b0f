// The fewest groups that make up the table.
import { changed, conceptLink, go } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { signed } from "./members.js";
import { chips, heading, menu, meter, notesOf, pager } from "./parts.js";
import { empty, later, notForThisKind } from "./states.js";
import { counted, isPlain, percent } from "./words.js";

const PAGE = 50;
const COVERAGES = { "100%": "all of the table", "95%": "95% of it", "80%": "80% of it", "50%": "half of it" };

export function factors({ place, graph, signal }) {
  const title = heading(
    "The table's building blocks",
    "factors",
    "As few groups as can explain who has what. If the table is users and their permissions, these are the roles.",
  );
  if (!isPlain(graph)) return notForThisKind(title, "Building blocks");
  const [coverage, skip] = [place.coverage ?? "100%", Number(place.skip ?? 0)];

  async function load() {
    const found = await ask(graph.name, "factors", { coverage, skip, limit: PAGE }, signal);
    if (!found.total)
      return h("div.card", {}, empty("Nothing to explain", "No object of this table has an attribute."));
    const remark = found.fewest ? "No fewer would do" : "The fewest that were found";
    const head = h(
      "div.panel-head",
      {},
      h("h2", {}, counted(found.total, "block"), " ", h("span.term", {}, remark)),
      h("span.quiet", {}, "Explained so far"),
    );
    const pages = pager({ skip, shown: found.factors.length, size: PAGE, total: found.total }, (to) =>
      go(changed({ skip: to })),
    );
    return [notesOf(found.notes), h("section.card", {}, head, h("ul.rows", {}, found.factors.map(row)), pages)];
  }

  return h(
    "div.view",
    {},
    title,
    h(
      "div.controls",
      {},
      menu("Explain", COVERAGES, coverage, (coverage) => go(changed({ coverage, skip: null }))),
    ),
    later(load, signal, "Looking for the fewest groups. This stops by itself after half a minute."),
  );
}

function row(factor) {
  const parts = [
    h("span.rank", {}, String(factor.factor)),
    chips(signed(factor, "intent"), 10),
    h("span.count", {}, counted(factor.support, "object")),
    h("span.holds", {}, meter(factor.covered), percent(factor.covered)),
  ];
  return h("li", {}, h("a.row.factor", { href: conceptLink(signed(factor, "generator")) }, parts));
}
