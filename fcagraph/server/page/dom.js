// Making elements. Children that are strings become text, so no name is ever read as markup.

const present = (child) => child !== null && child !== undefined && child !== false;

/** `h("a.chip", {href, onclick}, "text")`. A key that starts with `--` is a CSS variable. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties).filter(([, value]) => present(value))) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (key === "class") element.classList.add(value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Change what is in an element. What has the same `data-key` keeps its scrolling, the focus and any typing. */
export function refill(element, ...children) {
  const keyed = () => [...element.querySelectorAll("[data-key]")];
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const scrolled = new Map(keyed().map((part) => [part.dataset.key, part.scrollTop]));
  fill(element, children);
  for (const part of keyed()) if (scrolled.get(part.dataset.key)) part.scrollTop = scrolled.get(part.dataset.key);
  if (!focused) return;
  const successor = keyed().find((part) => part.dataset.key === focused.dataset.key) ?? element;
  successor.focus({ preventScroll: true });
  if (focused.type === "search" && successor.type === "search" && focused.value) {
    successor.value = focused.value;
    successor.dispatchEvent(new Event("input"));
  }
}

/** Call `act` once typing pauses. */
export function whenTyped(act) {
  let timer;
  return ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => act(target.value), 120);
  };
}
