// The viewer: shows the data of `fcagraph.drawing.diagram` in any element. It needs diagram.css.
import { camera } from "./camera.js";
import { followGestures } from "./gestures.js";
import { boundsOf, edgeShapes, nodeShape, shape } from "./shapes.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FINGERTIP = 24;
const LEAST_DROP = 20; // A concept cannot be dragged nearer than this to the height of a parent or a child.

const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

/**
 * Fill an element that has a size with a diagram. Nodes and edges are named by their places in the data.
 *
 * onClick({node} | {edge} | {})  is told of a click, of Enter on a node, and of Escape.
 * onMove(node)                   lets nodes be dragged, and is told when one is.
 * highlight                      a click lights up what is joined to its node, and dims the rest.
 * leastText                      the diagram opens with text of at least so many pixels, even if it is then cut off.
 * mostText                       a small diagram is enlarged no further than to text of so many pixels.
 * inPage                         leaves the wheel and vertical swipes to the page. Ctrl and the wheel, or a pinch, zoom.
 */
export function showDiagram(element, data, options = {}) {
  const { onClick, onMove, highlight = true, leastText = 11, mostText = 19.5, inPage = false, label = "Diagram" } = options;
  const { ordered, sizes, edges } = data;
  const nodes = data.nodes.map((node) => ({ ...node }));
  const all = nodes.map((_, i) => i);
  const [uppers, lowers] = [all.map(() => []), all.map(() => [])];
  for (const { source, target } of edges) {
    uppers[target].push(source);
    lowers[source].push(target);
  }

  const discs = nodes.map((node) => nodeShape(node, sizes));
  const links = edges.map((edge) => edgeShapes(edge, sizes));
  const svg = shape("svg", { class: "fca-diagram", role: "group", "aria-label": label, "font-size": sizes.font, "font-family": sizes.fonts });
  svg.append(...links.map((link) => link.line), ...links.flatMap((link) => link.weight ?? []), ...discs);
  svg.classList.toggle("in-page", inPage);
  element.replaceChildren(svg);

  function redraw(moved) {
    for (const i of moved) discs[i].setAttribute("transform", `translate(${nodes[i].x} ${nodes[i].y})`);
    edges.forEach(({ source, target }, i) => {
      if (moved === all || moved.includes(source) || moved.includes(target)) links[i].route(nodes[source], nodes[target]);
    });
  }
  redraw(all);

  const first = Math.max(ordered ? nodes.findIndex((node) => node.ringed) : 0, 0);
  const view = camera(svg, () => boundsOf(nodes, sizes), [(leastText + 0.05) / sizes.font, mostText / sizes.font], nodes[first] ?? { x: 0, y: 0 });

  // Selection

  function reachable(start, steps) {
    const reached = new Set(start === undefined ? [] : [start]);
    for (const node of ordered ? reached : [...reached]) steps[node].forEach((next) => reached.add(next));
    return reached;
  }

  function select({ node, edge } = {}) {
    const some = node !== undefined || edge !== undefined;
    const [up, down] = [reachable(node, uppers), reachable(node, lowers)];
    const lit = new Set([...up, ...down, edges[edge]?.source, edges[edge]?.target]);
    discs.forEach((disc, i) => {
      disc.classList.toggle("selected", i === node);
      disc.classList.toggle("dim", some && !lit.has(i));
      disc.setAttribute("aria-pressed", i === node);
    });
    edges.forEach(({ source, target }, i) => {
      const above = i === edge || (ordered ? up.has(target) : source === node || target === node);
      const below = ordered && down.has(source);
      links[i].line.classList.toggle("up", above);
      links[i].line.classList.toggle("down", below);
      for (const part of [links[i].line, links[i].weight]) part?.classList.toggle("dim", some && !above && !below);
    });
  }

  function choose(choice) {
    if (highlight) select(choice);
    onClick?.(choice);
  }

  // What is under the pointer, or else the nearest node within a fingertip, or else the nearest weighted edge.
  function choiceAt(event) {
    const { x, y } = view.pointAt(event);
    const weighted = edges.flatMap((edge, i) => (edge.lines ? [i] : []));
    const toNode = (i) => Math.hypot(nodes[i].x - x, nodes[i].y - y);
    const toEdge = (i) => {
      const [from, to] = [nodes[edges[i].source], nodes[edges[i].target]];
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const share = Math.min(Math.max(((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy), 0), 1);
      return Math.hypot(from.x + share * dx - x, from.y + share * dy - y);
    };
    const within = (items, away, pixels) => items.length && away(least(items, away)) * view.scale() < pixels;
    const [node, edge] = [discs.indexOf(event.target.closest(".node")), weighted.find((i) => links[i].weight.contains(event.target))];
    if (node >= 0) return { node };
    if (edge !== undefined) return { edge };
    if (within(all, toNode, FINGERTIP)) return { node: least(all, toNode) };
    return within(weighted, toEdge, FINGERTIP / 2) ? { edge: least(weighted, toEdge) } : {};
  }

  // Dragging

  function moveTo(node, x, y) {
    const top = ordered ? Math.max(...uppers[node].map((i) => nodes[i].y + LEAST_DROP)) : -Infinity;
    const bottom = ordered ? Math.min(...lowers[node].map((i) => nodes[i].y - LEAST_DROP)) : Infinity;
    const to = { x, y: top > bottom ? nodes[node].y : Math.min(Math.max(y, top), bottom) };
    const away = (point, other) => Math.hypot(point.x - other.x, point.y - other.y);
    const covered = (other, i) => i !== node && away(to, other) < Math.min(2 * sizes.ring, away(nodes[node], other));
    if (nodes.some(covered)) return;
    Object.assign(nodes[node], to);
    redraw([node]);
    view.hold();
    onMove(node);
  }

  // A dragged node falls into line with another that is within a few pixels, across or down.
  function aligned(node, axis, at) {
    const others = all.filter((i) => i !== node).map((i) => nodes[i][axis]);
    const nearest = least(others, (other) => Math.abs(other - at));
    return Math.abs(nearest - at) * view.scale() < 5 ? nearest : Math.round(at);
  }

  function grab(event) {
    const node = discs.indexOf(event.target.closest(".node"));
    if (!onMove || node < 0 || !event.target.matches("circle, path")) return null;
    const [held, { x, y }] = [view.pointAt(event), nodes[node]];
    return (later) => {
      const to = view.pointAt(later);
      moveTo(node, aligned(node, "x", x + to.x - held.x), aligned(node, "y", y + to.y - held.y));
    };
  }

  const listening = new AbortController();
  const click = (event) => choose(choiceAt(event));
  const gestures = followGestures(svg, view, { grab, click, wheelNeedsControl: inPage, signal: listening.signal });

  // Keyboard. One node at a time is in the tab order, so that Tab can leave the diagram.

  function walk(from, [dx, dy]) {
    const ahead = (i) => (nodes[i].x - nodes[from].x) * dx + (nodes[i].y - nodes[from].y) * dy;
    const aside = (i) => Math.abs((nodes[i].x - nodes[from].x) * dy + (nodes[i].y - nodes[from].y) * dx);
    const joined = ordered && dy ? (dy < 0 ? uppers : lowers)[from] : [];
    const candidates = joined.length ? joined : all.filter((i) => ahead(i) > 1);
    discs[least(candidates, (i) => ahead(i) + aside(i) * (ordered && dx ? 20 : 1))]?.focus({ preventScroll: true });
  }

  const zooms = { "+": () => view.zoom(1.4), "=": () => view.zoom(1.4), "-": () => view.zoom(1 / 1.4), 0: view.fit };

  function press(event) {
    const [node, direction] = [discs.indexOf(event.target), DIRECTIONS[event.key]];
    if (event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    if (direction && event.altKey && onMove && node >= 0) moveTo(node, nodes[node].x + 5 * direction[0], nodes[node].y + 5 * direction[1]);
    else if (event.altKey) return;
    else if (direction && event.shiftKey) view.pan(60 * direction[0], 60 * direction[1]);
    else if (direction && node >= 0) walk(node, direction);
    else if (node >= 0 && (event.key === "Enter" || event.key === " ")) choose({ node });
    else if (event.key === "Escape") choose({});
    else if (Object.hasOwn(zooms, event.key)) zooms[event.key]();
    else return;
    event.preventDefault();
  }

  svg.addEventListener("keydown", press);
  discs[first]?.setAttribute("tabindex", 0);
  discs.forEach((disc, i) =>
    disc.addEventListener("focus", () => {
      discs.forEach((other) => other.setAttribute("tabindex", other === disc ? 0 : -1));
      if (!gestures.isPressed()) view.reveal(nodes[i]);
    }),
  );

  return {
    select,
    press,
    fit: view.fit,
    zoom: view.zoom,
    focus: (node = first) => discs[node]?.focus({ preventScroll: true }),
    reveal: (node) => view.reveal(nodes[node], true),
    mark: (marked) => discs.forEach((disc, i) => disc.classList.toggle("match", marked.includes(i))),
    showLayers: (on) => svg.classList.toggle("layered", on),
    positions: () => Object.fromEntries(nodes.map(({ key, x, y }) => [key, [x, y]])),
    resetPositions() {
      nodes.forEach((node, i) => Object.assign(node, data.nodes[i]));
      redraw(all);
    },
    destroy() {
      listening.abort();
      view.stop();
      svg.remove();
    },
  };
}
