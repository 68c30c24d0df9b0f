// The shared viewer, in an element that the page may replace at any time.
import { showDiagram } from "./diagram.js";
import { h } from "./dom.js";

/** The diagram is drawn once the element has a size, and let go when the element leaves the page. */
export function picture(data, options, onShown) {
  const element = h("div.picture");
  let viewer;
  const sizes = new ResizeObserver(() => {
    if (element.clientWidth && !viewer) {
      viewer = showDiagram(element, data, { highlight: false, inPage: true, ...options });
      onShown?.(viewer);
    } else if (viewer && !element.isConnected) {
      sizes.disconnect();
      viewer.destroy();
    }
  });
  sizes.observe(element);
  return element;
}
