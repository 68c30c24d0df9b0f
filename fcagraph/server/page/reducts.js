// Which attributes are needed: their roles, and the reducts.
import { attributesLink } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { heading, named, notesOf, term } from "./parts.js";
import { later } from "./states.js";
import { counted, number } from "./words.js";

const ROLES = {
  core: ["Always needed", "In every such set."],
  optional: ["Sometimes needed", "Others can stand in for these."],
  redundant: ["Never needed", "The rest say all that these do."],
  unsettled: ["Not settled", "It would take too long to tell."],
};

export function reducts({ graph, signal }) {
  const purpose = graph.decisions.length
    ? "tell the decision as well as all of them do"
    : "form exactly the same groups of objects as all of them do";

  async function load() {
    const found = await ask(graph.name, "reducts", {}, signal);
    const what = found.by_column ? "column" : "attribute";
    const member = (name) =>
      h(
        "a.chip",
        { href: attributesLink(graph, [Object.hasOwn(found.attributes_of, name) ? found.attributes_of[name] : name]) },
        h("span", {}, named(name)),
      );
    const some = ({ names, total }) =>
      h(
        "span.chips",
        {},
        names.map(member),
        total > names.length && h("span.quiet", {}, `and ${number(total - names.length)} more`),
      );
    const role = ([key, [title, meaning]]) => {
      const members = found.roles[key];
      if (!members && key === "unsettled") return null;
      const head = h(
        "div.panel-head",
        {},
        h("h2", {}, title, " ", term(key)),
        h("span.quiet", {}, counted(members?.total ?? 0, what)),
      );
      return h(
        "section.card.role",
        { class: key },
        head,
        h("p.quiet", {}, members ? meaning : "There are none."),
        members && some(members),
      );
    };
    const core = found.roles.core?.total ?? 0;
    const row = ({ reduct, size, beyond_core: rest }) => {
      const start = core > 0 && h("span.quiet", {}, `The ${number(core)} always needed${rest.total ? ", and" : ""}`);
      return h(
        "li.row",
        {},
        h("span.rank", {}, String(reduct)),
        h("span.chips", {}, start, rest.total > 0 && some(rest)),
        h("span.count", {}, counted(size, what)),
      );
    };
    const isAll = found.complete && found.reducts.length === found.total;
    const title = isAll
      ? `${counted(found.total, "set")} that will do`
      : `The first ${counted(found.reducts.length, "set")} that will do`;
    return [
      notesOf(found.notes),
      h("div.roles", {}, Object.entries(ROLES).map(role)),
      h(
        "section.card",
        {},
        h("div.panel-head", {}, h("h2", {}, title, " ", term("reducts"))),
        h("ul.rows", {}, found.reducts.map(row)),
      ),
    ];
  }

  return h(
    "div.view",
    {},
    heading(
      "What is really needed",
      "reducts",
      `Each set below is enough to ${purpose}, and has no member to spare. Click a name to see its objects.`,
    ),
    later(load, signal, "Looking for the sets that have no member to spare."),
  );
}
