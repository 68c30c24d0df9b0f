// Noticing that the graph has been changed, or that the server has gone or come back.
import { ask } from "./api.js";
import { notice } from "./states.js";

const EVERY = 2000;
let known = null;

/** A graph's summary. It is read again only when the graph's version has changed. */
export async function summaryOf(name, signal) {
  const version = JSON.stringify(await ask(name, "version", {}, signal));
  if (known?.name !== name || known.version !== version) {
    const summary = await ask(name, "", {}, signal);
    if (known?.name === name) notice("This table has just been updated. You are looking at the new version.");
    known = { name, version, summary };
  }
  return known.summary;
}

/** Call `show` whenever what the server says of the graph that is on screen differs from what it said before. */
export function watch(nameOnScreen, show) {
  let before = null;
  async function look() {
    const name = nameOnScreen();
    if (name !== undefined && !document.hidden) {
      const now = await ask(name, "version").then(JSON.stringify, (error) => error.code);
      const shown = before ?? (known?.name === name ? known.version : now);
      before = now.startsWith("{") ? null : now;
      if (name === nameOnScreen() && now !== shown) show();
    }
    setTimeout(look, EVERY);
  }
  setTimeout(look, EVERY);
}
