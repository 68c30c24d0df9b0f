// An address that names what the table no longer has.
import { link } from "./address.js";
import { ask } from "./api.js";
import { h } from "./dom.js";
import { empty } from "./states.js";
import { visible } from "./words.js";

const NAMED = { object: "object", has: "attribute", not: "attribute", target: "attribute" };
const THRESHOLD = /^(.*[<>]=)(-?[\d.]+(?:e[+-]?\d+)?)$/;

const quoted = (name) => `“\u2068${visible(name)}\u2069”`;

/** Says what has gone, and offers the rest: without it or, as a refresh moves the cuts, with the nearest threshold. */
export async function wayOn(place, graph, signal) {
  const found = async (what, text, limit) =>
    (await ask(graph.name, "find", { text, limit }, signal))[`${what}s`].map((row) => row[what]);

  async function nearest(name) {
    const [, start, cut] = THRESHOLD.exec(name) ?? [];
    if (!start) return [];
    const others = (await found("attribute", start, 1000)).filter((other) => THRESHOLD.exec(other)?.[1] === start);
    const distance = (other) => Math.abs(other.slice(start.length) - cut);
    return others.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
  }

  const [gone, successors, rest, moved] = [[], [], { ...place, meets: null }, { ...place, meets: null }];
  for (const [key, what] of Object.entries(NAMED)) {
    [rest[key], moved[key]] = [[], []];
    for (const name of [place[key] ?? []].flat()) {
      const isThere = (await found(what, name, 1))[0] === name;
      const instead = isThere || what === "object" ? [] : await nearest(name);
      (isThere ? rest[key] : gone).push(name);
      moved[key].push(...(isThere ? [name] : instead));
      successors.push(...instead);
    }
  }
  if (!gone.length && !place.meets.length) return null;
  if (!gone.length) {
    const onward = h("a.button.primary", { href: link(rest) }, "Go on without the rule");
    return empty("This table no longer has every part of that rule", "An update may have moved a threshold.", onward);
  }
  const them = gone.length > 1 ? "them" : "it";
  const listed = (names, joint) => names.slice(0, 5).map(quoted).join(joint);
  return empty(
    `This table has no ${listed(gone, " and no ")}`,
    `An update may have removed ${them} since this link was made.`,
    successors.length > 0 && h("a.button.primary", { href: link(moved) }, `Go on with ${listed(successors, " and ")}`),
    h("a.button", { href: link(rest), class: !successors.length && "primary" }, `Go on without ${them}`),
  );
}
