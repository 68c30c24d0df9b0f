// The main view: one group of objects, with the attributes to tick, its neighbours, and the objects themselves.
import { link, selected } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { FACETS, facetsPanel } from "./facets.js";
import { groupPanel } from "./group.js";
import { diagramWidth, neighboursPanel } from "./neighbours.js";
import { OBJECTS, objectsPanel } from "./objects.js";
import { spoken } from "./parts.js";
import { empty, speak } from "./states.js";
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
        get("objects", { limit: OBJECTS }),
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
    groupPanel(shown),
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

/** If the address names what the table no longer has, says so, and offers the rest of it. */
async function wayOn(place, graph, signal) {
  const has = async (key, name) =>
    (await ask(graph.name, "find", { text: name, limit: 1 }, signal))[`${key}s`][0]?.[key] === name;
  const gone = [];
  async function kept(key, names) {
    const asked = [names ?? []].flat();
    const present = await Promise.all(asked.map((name) => has(key, name)));
    gone.push(...asked.filter((_, i) => !present[i]));
    return asked.filter((_, i) => present[i]);
  }
  const rest = { ...place, object: await kept("object", place.object) };
  for (const key of ["has", "not", "target"]) rest[key] = await kept("attribute", place[key]);
  const [names, them] = [
    gone.map((attribute) => `“\u2068${spoken({ attribute })}\u2069”`),
    gone.length > 1 ? "them" : "it",
  ];
  if (!gone.length) return null;
  const onward = h("a.button.primary", { href: link(rest) }, `Go on without ${them}`);
  return empty(
    `This table has no ${names.slice(0, 5).join(" and no ")}`,
    `An update may have removed ${them} since this link was made.`,
    onward,
  );
}
