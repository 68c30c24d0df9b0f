// The SVG elements of a diagram's nodes and edges. Colours are left to diagram.css.

export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const leftOf = ({ x, width, anchor }) => x - width * { start: 0, middle: 0.5, end: 1 }[anchor];

// Each line lies on a patch of paper, so that an edge behind it does not strike it out.
function textShapes(lines, sizes, ...between) {
  const patch = (line) => ({ x: leftOf(line) - 1, y: line.y - 0.8 * sizes.font, width: line.width + 2, height: sizes.line - 2, rx: 3 });
  return [
    ...lines.map((line) => shape("rect", { class: "patch", ...patch(line) })),
    ...between,
    ...lines.map(({ x, y, role, anchor, text }) => shape("text", { class: role, x, y, "text-anchor": anchor }, text)),
  ];
}

function pie(share, r) {
  const angle = 2 * Math.PI * Math.min(share, 0.9999);
  return `M0 0V${-r}A${r} ${r} 0 ${share > 0.5 ? 1 : 0} 1 ${r * Math.sin(angle)} ${-r * Math.cos(angle)}z`;
}

// A node, around the origin.
export function nodeShape(node, sizes) {
  const r = sizes.radius;
  const halo = sizes.ring + (node.ringed ? 3 : 0);
  const half = (sweep) => `M${-r} 0a${r} ${r} 0 0 ${sweep} ${2 * r} 0z`;
  const name = node.tooltip || node.lines.map((line) => line.text).join(", ");
  const parts = [
    node.tooltip && shape("title", {}, node.tooltip),
    node.loop && shape("circle", { class: "loop", cx: node.loop[0], cy: node.loop[1], r: sizes.loop }),
    ...textShapes(node.lines, sizes, shape("circle", { class: "mark", r: halo + 3 }), shape("circle", { class: "halo", r: halo })),
    shape("circle", { class: "disc", r }),
    node.upper && shape("path", { class: "upper", d: half(1) }),
    node.lower && shape("path", { class: "lower", d: half(0) }),
    node.share > 0 && shape("path", { class: "share", d: pie(node.share, r) }),
    shape("circle", { class: "rim", r }),
    node.ringed && shape("circle", { class: "rim", r: sizes.ring }),
  ];
  const made = shape("g", { class: "node", role: "button", "aria-label": name, tabindex: -1 }, ...parts.filter(Boolean));
  if (node.colour) made.style.setProperty("--layer", node.colour);
  return made;
}

// An edge's line and its weight, which `route` puts between two nodes.
export function edgeShapes(edge, sizes) {
  const [stroke, head] = [shape("path", { "stroke-width": edge.width }), shape("polygon")];
  const line = shape("g", { class: `edge ${edge.style}` }, stroke, head);
  const weight = edge.lines && shape("g", { class: "weight" }, ...textShapes(edge.lines, sizes));

  function route(source, target) {
    const length = Math.hypot(target.x - source.x, target.y - source.y) || 1;
    const [dx, dy] = [(target.x - source.x) / length, (target.y - source.y) / length];
    const point = (along, across = 0) => `${source.x + along * dx + across * dy} ${source.y + along * dy - across * dx}`;
    const reach = (node) => (node.ringed ? sizes.ring : sizes.radius);
    const [start, tip] = [reach(source), length - reach(target)];
    const stop = edge.style === "arrow" ? tip - 9 - edge.width : tip;
    const offsets = edge.style === "double" ? [-1 - edge.width / 2, 1 + edge.width / 2] : [0];
    stroke.setAttribute("d", offsets.map((across) => `M${point(start, across)}L${point(stop, across)}`).join(""));
    const wing = 3 + edge.width / 2;
    if (edge.style === "arrow") head.setAttribute("points", `${point(tip)} ${point(stop, wing)} ${point(stop, -wing)}`);
    weight?.setAttribute("transform", `translate(${point(edge.at * length)})`);
  }
  return { line, weight, route };
}

// The box around the nodes and their labels.
export function boundsOf(nodes, sizes) {
  const boxes = nodes.flatMap(({ x, y, lines }) => [
    [x - sizes.ring, y - sizes.ring, x + sizes.ring, y + sizes.ring],
    ...lines.map((line) => [x + leftOf(line), y + line.y - sizes.font, x + leftOf(line) + line.width, y + line.y + 4]),
  ]);
  const extreme = (side, pick) => boxes.reduce((best, box) => pick(best, box[side]), boxes[0]?.[side] ?? 0);
  const margin = 14;
  const [left, top] = [extreme(0, Math.min) - margin, extreme(1, Math.min) - margin];
  return { left, top, width: extreme(2, Math.max) + margin - left, height: extreme(3, Math.max) + margin - top };
}
