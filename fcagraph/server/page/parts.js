// The small pieces that all views are made of.
import { h } from "./dom.js";
import { meanDegree, number, percent, visible } from "./words.js";

/** A user's name, which cannot turn the text around it. */
export const named = (text) => h("bdi", {}, visible(text));

/** The field's word, beside the plain one. */
export const term = (text) => h("span.term", {}, text);

export const signedName = ({ attribute, negated }) => [negated && h("i", {}, "not "), named(attribute)];
export const spoken = ({ attribute, negated }) => `${negated ? "not " : ""}${visible(attribute)}`;
export const chip = (member, ...more) =>
  h(
    "span.chip",
    { class: (member.loose && "loose") || (member.negated && "negated") },
    h("span", { title: member.attribute.length > 30 && spoken(member) }, signedName(member)),
    more,
  );

/** The first few, and a count of the rest. */
export function chips(members, most = 8, total = members.length) {
  const shown = members.slice(0, total > most + 1 ? most : total);
  return h(
    "span.chips",
    {},
    shown.map((member) => chip(member)),
    total > shown.length && h("span.quiet", {}, `and ${number(total - shown.length)} more`),
  );
}

/** The same, with a button for the rest. */
export function unfolding(members, most) {
  if (members.length <= most + 1) return chips(members, most);
  const unfold = () => list.replaceWith(chips(members, 2000));
  const more = h("button.link", { onclick: unfold }, `and ${number(members.length - most)} more`);
  const list = h(
    "span.chips",
    {},
    members.slice(0, most).map((member) => chip(member)),
    more,
  );
  return list;
}

export const meter = (share, sort = "plain") =>
  h("span.meter", { class: sort, "--share": share, "aria-hidden": "true" });

/** A row's objects, with those that have none of its attributes, or with their mean degree. */
export function countOf(row) {
  const rest = row.degree_sum
    ? ` × ${meanDegree(row)}`
    : row.negative_support === undefined
      ? ""
      : ` / ${number(row.negative_support)}`;
  return h("span.count", {}, number(row.support), rest);
}

/** The share of a row's objects that have the target, if there is one. */
export function shareOf({ support, target_support: having }) {
  if (having === undefined) return null;
  if (!support) return h("span.portion");
  return h(
    "span.portion",
    { title: `${number(having)} of ${number(support)}` },
    h("span.pie", { "--share": having / support }),
    percent(having / support),
  );
}

export function heading(title, field, ...text) {
  return h("div.heading", {}, h("h1", {}, title, " ", term(field)), h("p.quiet", {}, text));
}

/** A labelled menu. `choices` maps values to their words. */
export function menu(label, choices, value, onChoose) {
  const options = Object.entries(Object.hasOwn(choices, value) ? choices : { ...choices, [value]: value });
  const option = ([key, text]) => h("option", { value: key, selected: key === value }, text);
  const select = h("select", { "data-key": label, onchange: () => onChoose(select.value) }, options.map(option));
  return h("label.field", {}, h("span", {}, label), select);
}

/** Where a page of `shown` rows lies among `total`, with the ways to the pages beside it. */
export function pager({ skip, shown, size, total }, turn) {
  if (shown === total) return null;
  const button = (text, label, to, can) =>
    h(
      "button.square",
      { "aria-label": label, "data-key": label, "aria-disabled": String(!can), onclick: () => can && turn(to) },
      text,
    );
  return h(
    "div.pager",
    {},
    button("‹", "Previous page", Math.max(Math.min(skip, total) - size, 0), skip > 0),
    h("span.quiet", {}, shown ? `${number(skip + 1)}–${number(skip + shown)} of ${number(total)}` : "Past the end"),
    button("›", "Next page", skip + shown, skip + shown < total),
  );
}

export const notesOf = (notes) => notes.map((note) => h("p.note", {}, visible(note)));
