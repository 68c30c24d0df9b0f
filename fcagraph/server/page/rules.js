// What mostly follows from what: the productive rules.
import { changed, conceptLink, go } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { attributeField } from "./finder.js";
import { isSame, signed } from "./members.js";
import { chip, chips, heading, menu, meter, notesOf, term } from "./parts.js";
import { empty, later, notForThisKind } from "./states.js";
import { counted, isPlain, number, percent } from "./words.js";

const CONFIDENCES = { "50%": "50% of the time", "75%": "75% of the time", "90%": "90% of the time", "100%": "always" };
const SUPPORTS = {
  "": "a few objects",
  "1%": "1% of the objects",
  "5%": "5% of the objects",
  "20%": "20% of the objects",
  1: "one object",
};
const ORDERS = { lift: "most telling", confidence: "most reliable", support: "most common" };

export function rules({ place, graph, signal }) {
  const title = heading(
    "What follows from what",
    "association rules",
    "Objects that have the first part mostly have the second. Click a rule to see the objects that it is about.",
  );
  if (!isPlain(graph)) return notForThisKind(title, "Rules");
  const { then, confidence = "50%", support = "", by = "lift" } = place;
  const set = (key) => (value) => go(changed({ [key]: value || null }));

  async function load() {
    const found = await ask(
      graph.name,
      "rules",
      { then, min_confidence: confidence, min_support: support || null, by },
      signal,
    );
    const enough = `${counted(found.min_support, "object")} or more`;
    if (!found.total)
      return h("div.card", {}, empty("No such rule", `None holds that often for ${enough}. Ask for less, above.`));
    const count =
      found.total > found.rules.length
        ? `The best ${number(found.rules.length)} of ${counted(found.total, "rule")}`
        : counted(found.total, "rule");
    const column = (text, field) => h("span", {}, text, h("br"), term(field));
    const columns = h(
      "li.rule.columns",
      { "aria-hidden": "true" },
      column("If", "premise"),
      column("Then", "conclusion"),
      column("Holds", "confidence"),
      column("Objects", "support"),
      column("Likelier", "lift"),
    );
    const head = h("div.panel-head", {}, h("h2", {}, count), h("span.quiet", {}, `Each holds for ${enough}`));
    const list = h("ul.rows", {}, columns, found.rules.map(row));
    const loose =
      list.querySelector(".loose") &&
      h("p.aside", {}, "A dashed part cannot be ticked, so its rule opens the group without it, and lists the objects that meet it.");
    return [notesOf(found.notes), h("section.card", {}, head, loose, list)];
  }

  return h(
    "div.view",
    {},
    title,
    h(
      "div.controls",
      {},
      attributeField(graph, "Leading to", then, set("then"), graph.decisions.length ? "any decision" : "any attribute"),
      menu("True at least", CONFIDENCES, confidence, set("confidence")),
      menu("For at least", SUPPORTS, support, set("support")),
      menu("First the", ORDERS, by, set("by")),
    ),
    later(load, signal, "Searching the table for rules. This stops by itself after half a minute."),
  );
}

function row(rule) {
  const [premise, generator] = [signed(rule, "premise"), signed(rule, "generator")];
  const isLoose = (part) => !generator.some((member) => isSame(member, part));
  const meets = premise.filter(isLoose).map(({ attribute, negated }) => (negated ? `not ${attribute}` : attribute));
  return h(
    "li",
    {},
    h(
      "a.rule",
      { href: conceptLink(generator, { target: rule.target, meets }) },
      h(
        "span.premise",
        {},
        h(
          "span.chips",
          {},
          premise.map((part) => chip({ ...part, loose: isLoose(part) })),
        ),
      ),
      h("span.conclusion", {}, h("span.quiet", { "aria-label": "then" }, "→"), chips(signed(rule, "conclusion"))),
      h("span.holds", {}, meter(rule.confidence, "purple"), percent(rule.confidence)),
      h("span.count", {}, number(rule.support), h("span.unit", {}, rule.support === 1 ? " object" : " objects")),
      h(
        "span.count",
        {},
        `${rule.lift < 100 ? rule.lift.toFixed(1) : number(Math.round(rule.lift))}×`,
        h("span.unit", {}, " likelier"),
      ),
    ),
  );
}
