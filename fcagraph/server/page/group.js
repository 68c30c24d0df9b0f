// The group in words: how many objects it has, what was chosen, what else they all have, and the target's share.
import { changed, conceptLink, go, tickedLink, viewLink } from "./address.js";
import { h } from "./dom.js";
import { signed } from "./members.js";
import { chip, meter, named, spoken, term, unfolding } from "./parts.js";
import { counted, isPlain, meanDegree, number, percent } from "./words.js";

/** `listed` is the number of its objects that also meet the further parts of a rule in the address. */
export function groupPanel({ place, graph, selection }, listed) {
  const { chosen, support } = selection;
  const implied = signed(selection, "implied");
  const rest = signed(selection, "intent").length > chosen.length ? "Only weaker thresholds" : "Nothing else";
  const line = (label, ...content) => [h("dt", {}, label), h("dd", {}, content)];
  const removable = (member) => {
    const remove = () => go(tickedLink(member, false, chosen));
    return chip(member, h("button", { onclick: remove, "aria-label": `Remove ${spoken(member)}` }, "×"));
  };
  const restart = h("a.link", { href: conceptLink([]) }, "Start again");
  const hint = "Nothing yet. Tick an attribute to narrow them down.";
  return h(
    "section.card.group",
    { "aria-label": "This group" },
    h(
      "div.headline",
      {},
      h("h1", {}, headline(graph, selection)),
      term(selection.id === null ? "concept, not stored" : `concept ${selection.id}`),
    ),
    h(
      "dl",
      {},
      place.object !== undefined &&
        line("The group of", h("strong", {}, named(place.object)), " ", term("object concept")),
      chosen.length
        ? line("Chosen", h("span.chips.chosen", {}, chosen.map(removable), restart))
        : line("Chosen", h("span.quiet", {}, hint)),
      support > 0 &&
        (chosen.length > 0 || implied.length > 0) &&
        line(
          chosen.length ? "All also have" : "All have",
          implied.length ? h("span.implied", {}, unfolding(implied, 10)) : h("span.quiet", {}, rest),
          " ",
          term("intent"),
        ),
      place.meets.length > 0 && line("The rule", ruleParts(place.meets, listed)),
      support === 0 &&
        line("Why", h("span.quiet", {}, "No object has all of these. Remove one, or step up to a broader group.")),
      selection.degree_sum > 0 && chosen.length > 0 && line("Degree", `${meanDegree(selection)} on average`),
      selection.negative_support !== undefined &&
        chosen.length > 0 &&
        line("Have none", counted(selection.negative_support, "object"), " ", term("negative extent")),
      place.target !== undefined && support > 0 && line("Share", share(place.target, graph, selection)),
      Boolean(graph.ignore) &&
        line("Left out", h("span.quiet", {}, named(graph.ignore), ", wherever an object had that "), term("ignore")),
    ),
  );
}

function headline(graph, { support }) {
  if (support === graph.objects) return support > 1 ? `All ${counted(support, "object")}` : counted(support, "object");
  return [support ? counted(support, "object") : "No objects", h("span.quiet", {}, ` of ${number(graph.objects)}`)];
}

function ruleParts(parts, count) {
  return h(
    "span.chips.rule-parts",
    {},
    "also needs",
    parts.map((attribute) => chip({ attribute, loose: true })),
    `which leaves the ${number(count)} that are listed.`,
    h("a.link", { href: changed({ meets: null }) }, "List all"),
  );
}

function share(target, graph, { support, target_support: having, target_total: total }) {
  const overall = support < graph.objects && h("span.quiet", {}, `against ${percent(total / graph.objects)} overall`);
  const here = h(
    "span",
    {},
    h("strong", {}, percent(having / support)),
    ` (${number(having)}) `,
    having === 1 ? "has " : "have ",
    named(target),
  );
  const highest = isPlain(graph) && h("a.link", { href: viewLink("rules", { then: target }) }, "Where is it highest?");
  return h("span.target-share", {}, meter(having / support, "purple"), here, overall, highest);
}
