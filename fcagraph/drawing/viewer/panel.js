// The side panel of the HTML file: what a node or an edge stands for.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const numeral = (count) => count.toLocaleString("en");

export function describe({ heading, lists }, names) {
  const sections = lists.flatMap((list) => {
    const remark = (i) => (list.remarks[i] ? [" ", element("small", {}, list.remarks[i])] : []);
    const items = list.names.map((name, i) => element("li", {}, names[name], ...remark(i)));
    const rest = list.total - items.length;
    return [
      element("h3", {}, `${list.heading}: ${numeral(list.total)}`),
      element("ul", { className: "names" }, ...items),
      rest ? element("p", {}, items.length ? `and ${numeral(rest)} more` : "Their names are not in this file.") : "",
    ];
  });
  return [element("h2", {}, heading), ...sections];
}
