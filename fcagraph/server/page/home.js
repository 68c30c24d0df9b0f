// The first view: a card for each stored graph.
import { link } from "./address.js";
import { listGraphs } from "./api.js";
import { h } from "./dom.js";
import { named, term } from "./parts.js";
import { empty } from "./states.js";
import { KINDS, number } from "./words.js";

const STATES = {
  damaged: "It is damaged. Load its table again.",
  "being written": "It is being written. Reload in a moment.",
  "left over": "A stopped write has left this. `fcagraph clean` deletes it.",
};

export async function home({ signal, retry }) {
  const rows = await listGraphs(signal);
  const whole = new Set(rows.filter(({ state }) => state === "whole").map(({ name }) => name));
  const shown = rows.filter(({ name, state }) => state === "whole" || !whole.has(name));
  if (!shown.length) {
    return empty(
      "No table is stored yet",
      "In a terminal, run `fcagraph load TABLE.csv` and then look again.",
      h("button.primary", { onclick: retry }, "Look again"),
    );
  }
  const intro =
    "A table lists objects, such as customers or animals, and their attributes. Open one to see who goes together, and what they share.";
  return h(
    "div.view",
    {},
    h("div.heading", {}, h("h1", {}, "Choose a table"), h("p.quiet", {}, intro)),
    h(
      "ul.cards",
      {},
      shown.map((graph) => h("li", {}, card(graph))),
    ),
  );
}

function card(graph) {
  if (graph.state !== "whole")
    return h(
      "div.card.graph",
      {},
      h("h2", {}, named(graph.name)),
      h("p.quiet", {}, STATES[graph.state]?.replaceAll("`", "")),
    );
  const figure = (count, what) => h("div", {}, h("strong", {}, number(count)), h("span.quiet", {}, what));
  return h(
    "a.card.graph",
    { href: link({ graph: graph.name, target: graph.decisions[0] }) },
    h("h2", {}, named(graph.name)),
    h("p.quiet", {}, KINDS[graph.kind], " ", graph.kind !== "classic" && term(graph.kind)),
    h(
      "div.figures",
      {},
      figure(graph.objects, "objects"),
      figure(graph.attributes, "attributes"),
      graph.concepts !== null && figure(graph.concepts, "stored groups"),
    ),
  );
}
