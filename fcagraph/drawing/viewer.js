"use strict";
const byId = (id) => document.getElementById(id);
const { ordered, names, nodes, edges } = JSON.parse(byId("diagram").textContent);
const svg = document.querySelector("svg");
const [nodeShapes, edgeShapes, weightShapes] = [".node", ".edge", ".weight"].map((s) => [...svg.querySelectorAll(s)]);
const places = nodes.map((_, i) => i);
const uppers = places.map(() => []);
const lowers = places.map(() => []);
for (const [upper, lower] of edges) {
  uppers[lower].push(upper);
  lowers[upper].push(lower);
}

function element(tag, text = "", children = []) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

// The view: the point of the diagram at the middle of the stage, and pixels to a unit.

const [left, top_, width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
const view = { x: 0, y: 0, scale: 1, fitted: true };
const fittingScale = () => Math.min(svg.clientWidth / width, svg.clientHeight / height, 1.6);

function show(change) {
  Object.assign(view, { fitted: false }, change);
  const [w, h] = [svg.clientWidth / view.scale, svg.clientHeight / view.scale];
  svg.setAttribute("viewBox", `${view.x - w / 2} ${view.y - h / 2} ${w} ${h}`);
}

const fit = () => show({ x: left + width / 2, y: top_ + height / 2, scale: fittingScale(), fitted: true });
const pan = (dx, dy) => show({ x: view.x + dx / view.scale, y: view.y + dy / view.scale });
const pointAt = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());

function zoom(factor, { x, y } = view) {
  const scale = Math.min(Math.max(view.scale * factor, fittingScale() / 2), 8);
  const kept = view.scale / scale;
  show({ x: x + (view.x - x) * kept, y: y + (view.y - y) * kept, scale });
}

function bringIntoView({ x, y }) {
  const outside = (offset, size) => Math.abs(offset) * view.scale > size / 2 - 12;
  if (outside(x - view.x, svg.clientWidth) || outside(y - view.y, svg.clientHeight)) show({ x, y });
}

// Selection

function reachable(start, steps) {
  const reached = new Set([start]);
  for (const node of ordered ? reached : [start]) steps[node].forEach((next) => reached.add(next));
  return reached;
}

function describe({ heading, lists }) {
  const sections = lists.flatMap((list) => {
    const items = list.names.map((name, i) => element("li", names[name] + (list.degrees[i] ? ` / ${list.degrees[i]}` : "")));
    const rest = list.total - items.length;
    return [
      element("h3", `${list.heading} (${list.total.toLocaleString("en")})`),
      element("ul", "", items),
      ...(rest ? [element("p", `and ${rest.toLocaleString("en")} more`)] : []),
    ];
  });
  return [element("h2", heading), ...sections];
}

function select(chosen) {
  const some = chosen !== undefined;
  const [up, down] = [uppers, lowers].map((steps) => (some ? reachable(chosen, steps) : new Set()));
  nodeShapes.forEach((shape, i) => {
    shape.classList.toggle("selected", i === chosen);
    shape.classList.toggle("dim", some && !up.has(i) && !down.has(i));
    shape.setAttribute("aria-pressed", i === chosen);
  });
  edges.forEach(([upper, lower], i) => {
    const above = ordered ? up.has(lower) : upper === chosen || lower === chosen;
    const below = ordered && down.has(upper);
    edgeShapes[i].classList.toggle("up", above);
    edgeShapes[i].classList.toggle("down", below);
    for (const shape of [edgeShapes[i], weightShapes[i]]) shape?.classList.toggle("dim", some && !above && !below);
  });
  byId("help").hidden = some;
  byId("facts").replaceChildren(...(some ? describe(nodes[chosen]) : []));
  byId("panel").scrollTop = 0;
}

// Search finds the nodes where a name enters the picture. Objects are searched only if every extent is whole.

const isExtent = (list) => /extent|objects/i.test(list.heading);
const extentsWhole = nodes.every((node) => node.lists.every((list) => list.names.length === list.total));
let matches = [];
let turn = 0;

function introduces(node, wanted) {
  return nodes[node].lists.some((list, at) => {
    if (isExtent(list) && !extentsWhole) return false;
    const others = ordered ? (isExtent(list) ? lowers : uppers)[node] : [];
    return list.names.some((name) => wanted.has(name) && !others.some((other) => nodes[other].lists[at].names.includes(name)));
  });
}

function search() {
  const text = byId("query").value.trim().toLowerCase();
  const wanted = new Set(names.flatMap((name, i) => (text && name.toLowerCase().includes(text) ? [i] : [])));
  const exact = new Set([...wanted].filter((i) => names[i].toLowerCase() === text));
  matches = places.filter((node) => introduces(node, wanted));
  matches.sort((a, b) => introduces(b, exact) - introduces(a, exact));
  turn = 0;
  nodeShapes.forEach((shape, i) => shape.classList.toggle("match", matches.includes(i)));
  byId("found").value = text ? `${matches.length || "none"} found` : "";
}

byId("query").placeholder = extentsWhole ? "Find an attribute or object" : "Find an attribute";
byId("query").oninput = search;
byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (!matches.length) return;
  const node = matches[turn++ % matches.length];
  select(node);
  if (view.scale < 0.8) show({ x: nodes[node].x, y: nodes[node].y, scale: 1 });
  bringIntoView(nodes[node]);
};

// Layers, in colours that stay apart for colour-blind readers (Okabe and Ito).

const PALETTE = ["#999999", "#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7"];
const colourOf = (layer) => PALETTE[layer % PALETTE.length];

for (const layer of [...new Set(nodes.map((node) => node.layer))].sort((a, b) => a - b)) {
  const dot = element("i");
  dot.style.background = colourOf(layer);
  byId("legend").append(element("li", dot, [`Layer ${layer}`]));
}
byId("layers").hidden = !ordered;
byId("layers").onclick = () => {
  const on = svg.classList.toggle("layered");
  byId("layers").setAttribute("aria-pressed", on);
  byId("legend").hidden = !on;
};

// Pointers: one drags, two pinch, and a tap selects the nearest node within a fingertip.

const pointers = new Map();
let travelled = 0;
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

svg.onpointerdown = (event) => {
  travelled = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, event);
};
window.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((pointer) => pointer !== last);
  if (other) zoom(distance(event, other) / (distance(last, other) || 1), pointAt(other));
  else pan(last.clientX - event.clientX, last.clientY - event.clientY);
  travelled += distance(event, last);
  pointers.set(event.pointerId, event);
};
window.onpointerup = window.onpointercancel = (event) => pointers.delete(event.pointerId);
svg.onclick = (event) => {
  if (travelled > 6) return;
  const { x, y } = pointAt(event);
  const away = (node) => Math.hypot(nodes[node].x - x, nodes[node].y - y) * view.scale;
  const hit = nodeShapes.indexOf(event.target.closest(".node"));
  const nearest = least(places, away);
  select(hit >= 0 ? hit : nodes.length && away(nearest) < 24 ? nearest : undefined);
};
svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), pointAt(event));
}, { passive: false });

// Keyboard. One node at a time is in the tab order, so that Tab can leave the diagram.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function walk(from, [dx, dy]) {
  const ahead = (node) => (nodes[node].x - nodes[from].x) * dx + (nodes[node].y - nodes[from].y) * dy;
  const aside = (node) => Math.abs((nodes[node].x - nodes[from].x) * dy + (nodes[node].y - nodes[from].y) * dx);
  const joined = ordered && dy ? (dy < 0 ? uppers : lowers)[from] : [];
  const candidates = joined.length ? joined : places.filter((node) => ahead(node) > 1 && !(ordered && dx && aside(node)));
  nodeShapes[least(candidates, (node) => ahead(node) + aside(node))]?.focus({ preventScroll: true });
}

nodeShapes.forEach((shape, i) => {
  const halo = shape.querySelector(".disc").cloneNode();
  halo.setAttribute("class", "halo");
  halo.setAttribute("r", 13);
  shape.querySelector("title").after(halo);
  shape.style.setProperty("--layer", colourOf(nodes[i].layer));
  shape.setAttribute("role", "button");
  shape.tabIndex = i ? -1 : 0;
  shape.addEventListener("focus", () => {
    nodeShapes.forEach((other) => (other.tabIndex = other === shape ? 0 : -1));
    if (!pointers.size) bringIntoView(nodes[i]);
  });
});

const ACTIONS = { "+": () => zoom(1.4), "=": () => zoom(1.4), "-": () => zoom(1 / 1.4), 0: fit, "/": () => byId("query").focus() };

document.onkeydown = (event) => {
  if (event.key === "Escape") {
    byId("query").value = "";
    search();
    select();
  }
  if (event.target === byId("query") || event.ctrlKey || event.metaKey || event.altKey) return;
  const node = nodeShapes.indexOf(event.target);
  const direction = DIRECTIONS[event.key];
  if (direction && event.shiftKey) pan(60 * direction[0], 60 * direction[1]);
  else if (direction && node >= 0) walk(node, direction);
  else if (node >= 0 && (event.key === "Enter" || event.key === " ")) select(node);
  else if (event.key in ACTIONS) ACTIONS[event.key]();
  else return;
  event.preventDefault();
};

byId("in").onclick = ACTIONS["+"];
byId("out").onclick = ACTIONS["-"];
byId("fit").onclick = fit;
new ResizeObserver(() => (view.fitted ? fit() : show({}))).observe(byId("stage"));
fit();
