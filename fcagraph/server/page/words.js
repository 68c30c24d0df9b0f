// Numbers and names as the page writes them.

export const number = (count) => count.toLocaleString("en");
export const counted = (count, what) => `${number(count)} ${what}${count === 1 ? "" : "s"}`;

/** Only none is 0%, and only all is 100%. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

export const meanDegree = ({ degree_sum: sum, support }) => Number((sum / support).toPrecision(2));

/** Control characters, and the marks that reorder text, are spelled out. */
export function visible(text) {
  const spelled = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, spelled);
}

export const KINDS = {
  classic: "Attributes that objects have",
  "object-three-way": "Attributes that objects have or lack",
  "attribute-three-way": "Who has all, and who has none",
  fuzzy: "Attributes by degrees",
};

/** Whether counting objects says all there is to say, which rules and factors need. */
export const isPlain = (graph) => graph.kind === "classic" || graph.kind === "object-three-way";
