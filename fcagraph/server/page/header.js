// The bar at the top: the graph's name, the search, the theme, and the tabs of the views.
import { changed, conceptLink, go, viewLink } from "./address.js";
import { ask } from "./api.js";
import { h, refill } from "./dom.js";
import { attributeField, attributeSuggestion, finder } from "./finder.js";
import { named } from "./parts.js";
import { themeButton } from "./theme.js";
import { counted } from "./words.js";

export function showHeader(place, graph, views) {
  const home = h(
    "a.brand",
    { href: "#", "aria-label": "All tables" },
    h("img", { src: "page/icon.svg", alt: "" }),
    h("span", {}, "fcagraph"),
  );
  const size =
    graph &&
    h("span.size.quiet", {}, `${counted(graph.objects, "object")} · ${counted(graph.attributes, "attribute")}`);
  const title = graph && h("div.title", {}, h("a", { href: viewLink(null) }, named(graph.name)), size);
  const bar = h("div.bar", {}, home, title, graph && search(graph), themeButton());
  refill(document.getElementById("header"), bar, graph && tabs(place, graph, views));
}

function tabs(place, graph, views) {
  const tab = ([view, { label }]) => {
    const current = view === (place.view ?? "explore");
    return h(
      "a",
      {
        href: viewLink(view === "explore" ? null : view),
        "aria-current": current && "page",
        "data-key": `tab ${view}`,
      },
      label,
    );
  };
  const target = attributeField(
    graph,
    "Show the share of",
    place.target,
    (target) => go(changed({ target })),
    "a decision or attribute",
  );
  target.classList.add("target");
  const nav = h("nav", { "aria-label": "Views" }, Object.entries(views).map(tab));
  return h("div.tabs", {}, nav, views[place.view ?? "explore"]?.shares && target);
}

function search(graph) {
  async function suggest(text, signal) {
    if (!text) return [];
    const { attributes, objects } = await ask(graph.name, "find", { text, limit: 6 }, signal);
    const linkOf = (found) => (found.decision ? conceptLink([], { target: found.attribute }) : conceptLink([found]));
    const all = [
      ...attributes.map((found) => ({ name: found.attribute, ...attributeSuggestion(found, () => go(linkOf(found))) })),
      ...objects.map(({ object }) => ({
        name: object,
        label: named(object),
        remark: "object",
        choose: () => go(viewLink(null, { object })),
      })),
    ];
    return all.sort((a, b) => (b.name === text) - (a.name === text));
  }
  const box = finder("Find an object or attribute", suggest, innerWidth < 500 ? "Find a name" : undefined);
  box.classList.add("search");
  return box;
}

addEventListener("keydown", (event) => {
  const box = document.querySelector(".search input");
  if (event.key !== "/" || !box || event.target.matches("input:not([type=checkbox]), select")) return;
  event.preventDefault();
  box.focus();
});
