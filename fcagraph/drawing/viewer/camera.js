// The view of a diagram: the point at the middle of the SVG element, and the pixels to a unit.

export function camera(svg, bounds, [leastScale, mostScale], firstPoint) {
  const view = { x: 0, y: 0, scale: 1, redo: null };
  const fittingScale = (box = bounds()) => Math.min(svg.clientWidth / box.width, svg.clientHeight / box.height, mostScale) || 1;

  // `redo` is how the view is made again when the element changes its size.
  function show(change) {
    Object.assign(view, { redo: null }, change);
    const [width, height] = [svg.clientWidth / view.scale, svg.clientHeight / view.scale];
    svg.setAttribute("viewBox", `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`);
  }

  // As much of the diagram as this scale shows, around a point but with no more blank paper than must be.
  function frame(scale, point, redo) {
    const { left, top, width, height } = bounds();
    const within = (at, start, size, pixels) => {
      const slack = Math.max(size - pixels / scale, 0) / 2;
      return Math.min(Math.max(at, start + size / 2 - slack), start + size / 2 + slack);
    };
    show({ x: within(point.x, left, width, svg.clientWidth), y: within(point.y, top, height, svg.clientHeight), scale, redo });
  }

  const fit = () => frame(fittingScale(), view, fit);
  const open = () => frame(Math.max(fittingScale(), leastScale), firstPoint, open);

  function zoom(factor, { x, y } = view) {
    const scale = Math.min(Math.max(view.scale * factor, fittingScale() / 2), 8);
    const kept = view.scale / scale;
    show({ x: x + (view.x - x) * kept, y: y + (view.y - y) * kept, scale });
  }

  // Bring a point into view, and with `legibly` also make the text large enough to read.
  function reveal(point, legibly) {
    const outside = (offset, pixels) => Math.abs(offset) * view.scale > pixels / 2 - 24;
    if (legibly && view.scale < leastScale) frame(leastScale, point);
    else if (outside(point.x - view.x, svg.clientWidth) || outside(point.y - view.y, svg.clientHeight)) frame(view.scale, point);
  }

  const resizes = new ResizeObserver(() => (view.redo ? view.redo() : show({})));
  resizes.observe(svg);
  open();
  return {
    fit,
    zoom,
    reveal,
    hold: () => show({}),
    scale: () => view.scale,
    pan: (dx, dy) => show({ x: view.x + dx / view.scale, y: view.y + dy / view.scale }),
    pointAt: ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse()),
    stop: () => resizes.disconnect(),
  };
}
