// The HTML file's page: its buttons, search box and panel around the viewer.
import { showDiagram } from "./diagram.js";
import { describe, element, numeral } from "./panel.js";
import { matching, nodesOf, results, searchIndex } from "./search.js";

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { diagram, names } = content;

const viewer = showDiagram(byId("stage"), diagram, {
  label: document.title,
  onClick: showFacts,
  onMove: () => (byId("moved").hidden = false),
});

// The panel holds the key to the diagram, until there is something else to show.
function fillPanel(...children) {
  byId("key").hidden = children.length > 0;
  byId("facts").replaceChildren(...children);
  byId("panel").scrollTop = 0;
}

function showFacts({ node, edge }) {
  const facts = content.nodeFacts[node] ?? content.edgeFacts[edge];
  if (facts) fillPanel(...describe(facts, names));
  else search();
}

function goTo(node) {
  viewer.select({ node });
  viewer.reveal(node);
  showFacts({ node });
}

// Search

const index = searchIndex(content);
let stops = [];
let turn = 0;

function search() {
  const query = byId("query").value.trim();
  const found = matching(index, query);
  const best = found[0]?.exact ? found.filter((entry) => entry.exact) : found;
  stops = [...new Set(best.flatMap(nodesOf))];
  turn = 0;
  viewer.select();
  viewer.mark(stops);
  const drawn = best.filter((entry) => entry.node >= 0).length;
  byId("found").value = !query ? "" : !found.length ? "no such name" : drawn ? `${numeral(drawn)} found` : "not in this part";
  const needsKind = query.startsWith("¬") && diagram.ordered && !index.some((entry) => entry.name.startsWith("¬"));
  const negations = needsKind ? ["A lattice has negated attributes with ", element("code", {}, "--kind object-three-way"), ". "] : [];
  const nothing = element("p", {}, `No name contains “${query}”. `, ...negations, content.unsearched);
  fillPanel(...(!query ? [] : found.length ? results(found, index, diagram.ordered, goTo) : [nothing]));
}

byId("query").placeholder = index.some((entry) => entry.sort === "object") ? "Find an attribute or object" : "Find an attribute";
byId("query").oninput = search;
byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (stops.length) goTo(stops[turn++ % stops.length]);
};

// Layers

const colours = new Map(diagram.nodes.map((node) => [node.layer, node.colour]));
for (const [layer, colour] of [...colours].sort(([a], [b]) => a - b)) {
  const dot = element("i");
  dot.style.background = colour;
  byId("layer-key").append(element("li", {}, dot, `Layer ${layer}`));
}

function showLayers(on) {
  viewer.showLayers(on);
  byId("layers").setAttribute("aria-pressed", on);
  byId("layer-key").hidden = !on;
}
byId("layers").onclick = () => showLayers(byId("layer-key").hidden);
showLayers(content.layered);

// Positions

byId("save").onclick = () => {
  const lines = Object.entries(viewer.positions()).map(([key, point]) => `${JSON.stringify(key)}: ${JSON.stringify(point)}`);
  const file = new Blob([`{"positions": {\n${lines.join(",\n")}\n}}\n`], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: "positions.json" }).click();
  const option = element("code", {}, "--positions positions.json");
  fillPanel(element("h2", {}, "Saved"), element("p", {}, "To use these positions in SVG, TikZ or HTML, draw again with ", option));
};
byId("reset").onclick = () => {
  viewer.resetPositions();
  byId("moved").hidden = true;
};

byId("in").onclick = () => viewer.zoom(1.4);
byId("out").onclick = () => viewer.zoom(1 / 1.4);
byId("fit").onclick = viewer.fit;

document.onkeydown = (event) => {
  if (event.key === "Escape") {
    byId("query").value = "";
    search();
  } else if (event.target === byId("query")) return;
  else if (event.key !== "/") viewer.press(event);
  else {
    event.preventDefault();
    byId("query").focus();
  }
};
