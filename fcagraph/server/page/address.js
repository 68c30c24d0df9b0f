// The page's whole state is in its address, by name, so that Back, a reload and a shared link all work.
import { isSame, signed } from "./members.js";

const LISTS = ["has", "not", "meets"];

/** `graph`, `view`, `has`, `not`, `meets`, `object`, `target`, and whatever a view adds. */
export function here() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    ...Object.fromEntries(given),
    ...Object.fromEntries(LISTS.map((key) => [key, [...new Set(given.getAll(key))]])),
  };
}

/** An object as a query string. A list repeats its key, and what is null is left out. */
export function encoded(values) {
  const pairs = Object.entries(values).flatMap(([key, value]) => [value ?? []].flat().map((one) => [key, one]));
  return String(new URLSearchParams(pairs));
}

export const link = (place) => `#${encoded(place)}`;
export const go = (href) => location.assign(href);
export const changed = (changes) => link({ ...here(), ...changes });

export function viewLink(view, more = {}) {
  const { graph, target } = here();
  return link({ graph, view, target, ...more });
}

/** To the concept of some `{attribute, negated}`. */
export function conceptLink(members, more = {}) {
  const side = (negated) =>
    members.filter((member) => Boolean(member.negated) === negated).map(({ attribute }) => attribute);
  return viewLink(null, { has: side(false), not: side(true), ...more });
}

/**
 * To the present concept with one member ticked or not. The address is asked, since it may be a step ahead of what is
 * on screen; but it names an object's concept by the object, and then the members `shown` stand for that.
 */
export function tickedLink(member, ticked, shown) {
  const { has, not, object } = here();
  const members = object === undefined ? signed({ names: has, negative_names: not }, "names") : shown;
  const others = members.filter((other) => !isSame(other, member));
  return conceptLink(ticked ? [...others, member] : others);
}

/** To the concept of some attributes. A decision is in no concept, so it becomes the target. */
export function attributesLink(graph, names) {
  const target = names.find((name) => graph.decisions.includes(name));
  const conditions = names.filter((name) => !graph.decisions.includes(name));
  return conceptLink(
    conditions.map((attribute) => ({ attribute })),
    target === undefined ? {} : { target },
  );
}

/** The parameters of the API that name a place's selection. */
export const selected = ({ has, not, object, target }) => ({ attribute: has, without: not, object, target });
