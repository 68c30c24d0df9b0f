// A member of an intent is an attribute or its negation: `{attribute, negated}`.

/** One key of a row with its `negative_` twin, as a list of members. */
export function signed(row, key) {
  const side = (names = [], negated) => names.map((attribute) => ({ attribute, negated }));
  return [...side(row[key], false), ...side(row[`negative_${key}`], true)];
}

export const isSame = (a, b) => a.attribute === b.attribute && Boolean(a.negated) === Boolean(b.negated);
