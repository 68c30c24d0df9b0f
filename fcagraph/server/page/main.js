// Shows the view that the address names, whenever the address or the graph changes.
import { here, viewLink } from "./address.js";
import { Failure, latest } from "./api.js";
import { h, refill } from "./dom.js";
import { explore } from "./explore.js";
import { factors } from "./factors.js";
import { showHeader } from "./header.js";
import { home } from "./home.js";
import { layers } from "./layers.js";
import { reducts } from "./reducts.js";
import { rules } from "./rules.js";
import { failed, notice, waiting } from "./states.js";
import { topology } from "./topology.js";
import { summaryOf, watch } from "./watching.js";
import { visible } from "./words.js";

// A view is given `{place, graph, signal, retry}`, and gives its element. Some show a target's `shares`.
const VIEWS = {
  explore: { label: "Explore", show: explore, shares: true },
  layers: { label: "Layers", show: layers, shares: true },
  topology: { label: "Overlaps", show: topology },
  reducts: { label: "Essentials", show: reducts },
  rules: { label: "Rules", show: rules },
  factors: { label: "Blocks", show: factors },
};
const PATIENCE = 1500;

const [main, nextSignal] = [document.getElementById("main"), latest()];
let pageShown = null;

async function show() {
  const [place, signal] = [here(), nextSignal()];
  const view = place.view ?? "explore";
  let graph = null;

  function put(content) {
    if (signal.aborted) return;
    showHeader(place, graph, VIEWS);
    refill(main, content);
    const page = JSON.stringify([place.graph, view, place.skip, place.object]);
    if (page !== pageShown) scrollTo(0, 0);
    pageShown = page;
    document.title = [graph && visible(graph.name), graph && VIEWS[view]?.label, "fcagraph"]
      .filter(Boolean)
      .join(" · ");
  }

  main.setAttribute("aria-busy", true);
  const slow = setTimeout(
    () =>
      put(waiting("Reading the table", "A large one takes a while the first time. After that, each step is quick.")),
    PATIENCE,
  );
  try {
    graph = place.graph === undefined ? null : await summaryOf(place.graph, signal);
    if (!Object.hasOwn(VIEWS, view))
      throw new Failure({ code: "not_found", message: "There is no such view. Choose one of the tabs." });
    put(await (graph ? VIEWS[view].show : home)({ place, graph, signal, retry: show }));
  } catch (error) {
    if (signal.aborted) return;
    const back = graph
      ? h("a.button", { href: viewLink(null, { target: null }) }, "Start from all objects")
      : h("a.button", { href: "#" }, "See all tables");
    put(failed(error, show, place.graph !== undefined && error.code !== "unreachable" && back));
    if (!(error instanceof Failure)) reportError(error);
  } finally {
    clearTimeout(slow);
    if (!signal.aborted) main.setAttribute("aria-busy", false);
  }
}

addEventListener("hashchange", () => {
  notice(null);
  show();
});
watch(() => here().graph, show);
show();
