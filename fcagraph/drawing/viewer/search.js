// Searching the HTML file. A name leads to its own node, or to the option that would draw that node.
import { element, numeral } from "./panel.js";

const MOST_RESULTS = 30;

const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
const shellWord = (text) => (/^[\w@%+=:,./][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export function searchIndex({ names, entries }) {
  return entries.map(([name, sort, node, support, writtenAt = []]) => ({
    name: names[name], text: folded(names[name]), sort, node, support, writtenAt,
  }));
}

// Whole names if there are any, and else those that contain the text, whatever its case and accents.
// "not a" and "!a" also find "¬a".
export function matching(index, query) {
  const text = folded(query.trim());
  const negated = text.replace(/^(not\s+|[!¬]\s*)/, "¬");
  const found = text ? index.filter((entry) => entry.text.includes(text) || entry.text.includes(negated)) : [];
  const rank = (entry) => 4 * ![text, negated].includes(entry.text) + 2 * !entry.text.startsWith(text) + (entry.node < 0);
  return found.map((entry) => ({ ...entry, exact: rank(entry) < 4, rank: rank(entry) })).sort((a, b) => a.rank - b.rank);
}

export const nodesOf = (entry) => (entry.node < 0 ? entry.writtenAt : [entry.node]);

function whereToGet(entry, index, ordered) {
  if (entry.sort === "decision") return ["The lattice is that of the conditions, so it has no concept."];
  const shadowed = entry.sort === "object" && index.some((other) => other.name === entry.name && other.sort !== "object");
  const option = element("code", {}, `--around${shadowed ? "-object" : ""} ${shellWord(entry.name)}`);
  const written = entry.writtenAt.length ? " It is written at the highest drawn concepts that have it." : "";
  return [`${ordered ? "Its own concept" : "It"} is not in this part.${written} To get it, draw again with `, option];
}

export function results(found, index, ordered, go) {
  const items = found.slice(0, MOST_RESULTS).map((entry) => {
    const [node] = nodesOf(entry);
    const name = node === undefined ? element("strong", {}, entry.name) : element("button", { onclick: () => go(node) }, entry.name);
    const support = entry.support == null ? "" : `, ${numeral(entry.support)} object${entry.support === 1 ? "" : "s"}`;
    const absent = entry.node < 0 ? element("p", {}, ...whereToGet(entry, index, ordered)) : "";
    return element("li", {}, name, " ", element("small", {}, entry.sort + support), absent);
  });
  const rest = found.length - items.length;
  return [element("ul", { className: "results" }, ...items), rest ? element("p", {}, `and ${numeral(rest)} more`) : ""];
}
