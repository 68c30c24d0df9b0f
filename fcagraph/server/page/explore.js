// The main view: one group of objects, with the attributes to tick, its neighbours, and the objects themselves.
import { selected } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { FACETS, facetsPanel } from "./facets.js";
import { wayOn } from "./gone.js";
import { groupPanel } from "./group.js";
import { diagramWidth, neighboursPanel } from "./neighbours.js";
import { OBJECTS, objectsAsked, objectsPanel } from "./objects.js";
import { speak } from "./states.js";
import { counted } from "./words.js";

const NEIGHBOURS = 60;
const PANELS = { facets: "Attributes", neighbours: "Neighbours", objects: "Objects" };
let panelOnPhone = "facets";

export async function explore({ place, graph, signal }) {
  const get = (part, more) => ask(graph.name, part, { ...selected(place), ...more }, signal);
  let selection, objects;
  try {
    do {
      const both = [
        get("selection", { limit: NEIGHBOURS, facet_limit: FACETS, diagram: diagramWidth() }),
        get("objects", { ...objectsAsked(place), limit: OBJECTS }),
      ];
      [selection, objects] = await Promise.all(both);
    } while (selection.revision !== objects.revision);
  } catch (error) {
    const way = error.code === "not_found" && (await wayOn(place, graph, signal));
    if (!way) throw error;
    return way;
  }
  speak(counted(selection.support, "object"));
  const shown = { place, graph, selection, signal };
  return h(
    "div.explore",
    { "data-panel": panelOnPhone },
    groupPanel(shown, objects.total),
    panelSwitch(),
    facetsPanel(shown),
    neighboursPanel(shown),
    objectsPanel(shown, objects),
  );
}

/** A narrow screen has room for one panel at a time. */
function panelSwitch() {
  const choice = ([panel, label]) => {
    const onchange = ({ target }) => (target.closest(".explore").dataset.panel = panelOnPhone = panel);
    return h(
      "label",
      {},
      h("input.unseen", { type: "radio", name: "panel", checked: panel === panelOnPhone, onchange }),
      label,
    );
  };
  return h("div.switch.panels", { role: "radiogroup", "aria-label": "Panel" }, Object.entries(PANELS).map(choice));
}
