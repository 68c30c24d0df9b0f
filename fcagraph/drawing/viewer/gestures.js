// Pointers on a diagram: one pans or drags a node, two pinch, the wheel zooms, and one that stays still is a click.

const SLIP = 6; // A pointer that travels fewer pixels has stayed still.
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

// `grab(event)` gives a function that moves what is under the pointer to a later event's place, or nothing.
export function followGestures(svg, view, { grab, click, wheelNeedsControl, signal }) {
  const pointers = new Map();
  let travelled = 0;
  let drag = null;

  function press(event) {
    if (event.button) return;
    travelled = pointers.size ? Infinity : 0;
    drag = pointers.size ? null : grab(event);
    pointers.set(event.pointerId, event);
  }

  function move(event) {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    travelled += distance(event, last);
    if (other) view.zoom(distance(event, other) / (distance(last, other) || 1), view.pointAt(other));
    else if (!drag) view.pan(last.clientX - event.clientX, last.clientY - event.clientY);
    else if (travelled > SLIP) drag(event);
    pointers.set(event.pointerId, event);
  }

  function wheel(event) {
    if (wheelNeedsControl && !event.ctrlKey) return;
    event.preventDefault();
    view.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.005 : 0.002)), view.pointAt(event));
  }

  const release = (event) => pointers.delete(event.pointerId);
  svg.addEventListener("pointerdown", press);
  svg.addEventListener("wheel", wheel, { passive: false });
  svg.addEventListener("click", (event) => travelled > SLIP || click(event));
  window.addEventListener("pointermove", move, { signal });
  window.addEventListener("pointerup", release, { signal });
  window.addEventListener("pointercancel", release, { signal });
  return { isPressed: () => pointers.size > 0 };
}
