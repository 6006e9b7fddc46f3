// Draws the group or part that the address names. All of the library's text goes in as text nodes, never as markup.
"use strict";

const ROW_HEIGHT = 28, ARCS_WIDTH = 170, MOST_HUBS = 12, MOST_FOUND = 200;
const MARKS = { error: "✗", warning: "!", note: "·" };
const HUBS_NOTE = "Direct links from skills, agents and commands. `skilllog impact` counts any depth and any part.";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nodes = new Map(data.nodes.map((node, index) => [node.id, { ...node, index }]));
const edges = data.edges.map(([source, type, target, basis, isInText, origin, sentence]) => (
  { source, type, target, basis, isInText, origin, sentence }
));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const small = (text) => element("small", {}, text);
const partLink = (id) => element("a", { href: `#part/${nodes.get(id).index}` }, nodes.get(id).name);
const groupLink = (group, way) => element("a", { href: ["#group", ...way].join("/") }, group.name);

function section(title, items) {
  const list = element("ul", {});
  for (const item of items) list.append(element("li", {}, ...item));
  return items.length ? [element("h2", {}, title), list] : [];
}

function findingMarks(members) {
  const severities = members.flatMap((id) => nodes.get(id).findings.map(([severity]) => severity));
  return element("span", {}, ...Object.entries(MARKS).map(([severity, mark]) => {
    const count = severities.filter((each) => each === severity).length;
    return element("span", { className: severity, title: `${severity}s` }, count ? `${mark}${count} ` : "");
  }));
}

// Rows, with each link as an arc beside them. Pointing at a row lights its links.
function chart(rows, links) {
  const svg = shape("svg", { width: ARCS_WIDTH, height: rows.length * ROW_HEIGHT });
  const x = ARCS_WIDTH - 13, y = (row) => (row + 0.5) * ROW_HEIGHT;
  const arcs = links.map(({ from, to, weight, isDashed }) => {
    const bend = x - 1.3 * x * Math.sqrt(Math.abs(from - to) / rows.length);
    return svg.appendChild(shape("path", {
      d: `M${x},${y(from)} C${bend},${y(from)} ${bend},${y(to)} ${x},${y(to)}`,
      class: isDashed ? "dashed" : "",
      "stroke-width": 1 + Math.log2(weight),
    }));
  });
  const largest = rows.reduce((most, row) => Math.max(most, row.size), 8);
  const list = element("div", { className: "rows" });
  rows.forEach((row, index) => {
    svg.append(shape("circle", { cx: x, cy: y(index), r: 2 + 10 * Math.sqrt(row.size / largest) }));
    const line = list.appendChild(element("div", { className: "row" }, ...row.cells));
    for (const event of ["mouseenter", "focusin"]) line.addEventListener(event, () => light(index));
  });
  function light(index) {
    const linked = new Set();
    links.forEach(({ from, to }, n) => {
      if (arcs[n].classList.toggle("lit", from === index || to === index)) linked.add(from).add(to);
    });
    [...list.children].forEach((line, n) => line.classList.toggle("lit", linked.has(n)));
  }
  const legend = Object.entries(MARKS).filter(([severity]) => list.querySelector(`.${severity}:not(:empty)`));
  return element("div", {}, element("div", { className: "chart" }, svg, list), element("p", {}, ...legend.map(
    ([severity, mark]) => element("small", { className: severity }, `${mark} ${severity}s `),
  )));
}

function partsChart(ids) {
  const position = new Map(ids.map((id, index) => [id, index]));
  const rows = ids.map((id) => {
    const { kind, description } = nodes.get(id);
    return { size: 1, cells: [partLink(id), small(kind), findingMarks([id]), small(description)] };
  });
  const links = edges.filter(({ source, target }) => position.has(source) && position.has(target)).map((edge) => (
    { from: position.get(edge.source), to: position.get(edge.target), weight: 1, isDashed: edge.isInText }
  ));
  return chart(rows, links);
}

function groupsChart(group, way) {
  const rows = group.groups.map((inner, index) => {
    const hubs = inner.hubs.slice(0, 3).map((id) => nodes.get(id).name).join(", ");
    const size = inner.members.length;
    return { size, cells: [groupLink(inner, [...way, index]), small(size === 1 ? "1 part" : `${size} parts`), findingMarks(inner.members), small(hubs)] };
  });
  return chart(rows, group.links.map(([from, to, weight]) => ({ from, to, weight })));
}

function show(way, last, main, side) {
  let group = data.top;
  const trail = way.map((index, depth) => groupLink(group = group.groups[index], way.slice(0, depth + 1)));
  byId("trail").replaceChildren(groupLink(data.top, []), ...trail, ...last);
  byId("main").replaceChildren(...main);
  byId("side").replaceChildren(...side);
  document.title = `${byId("trail").lastChild.textContent} · skilllog map`;
  window.scrollTo(0, 0);
}

function showGroup(steps) {
  let group = data.top;
  const way = [];
  for (const step of steps.map(Number)) {
    if (!group.groups[step]) break;
    group = group.groups[step];
    way.push(step);
  }
  const hubs = group.hubs.slice(0, MOST_HUBS).map((id) => {
    const [needed, named] = nodes.get(id).inDegree;
    return [partLink(id), small(` needed by ${needed}, named by ${named}`)];
  });
  const title = element("h1", {}, group.name, " ", small(`${group.members.length} parts`));
  show(way, [], [title, group.groups.length ? groupsChart(group, way) : partsChart(group.members)], [
    ...section("Hubs", hubs),
    hubs.length ? element("p", {}, small(HUBS_NOTE)) : "",
    ...section(`Orphans (${group.orphans.length})`, group.orphans.map((id) => [partLink(id)])),
  ]);
}

function showPart(node) {
  const way = [];
  for (let group = data.top; group.groups.length; group = group.groups[way.at(-1)]) {
    way.push(group.groups.findIndex((inner) => inner.members.includes(node.id)));
  }
  const edgeItems = (own, other) => edges.filter((edge) => edge[own] === node.id).map((edge) => [
    partLink(edge[other]), ` ${edge.type} `, small(`${edge.basis}, ${edge.origin}`),
    edge.sentence && element("q", {}, edge.sentence),
  ]);
  const findings = node.findings.map(([severity, message, rule]) => [
    element("span", { className: severity }, `${severity}: `), message, small(` ${rule}`),
  ]);
  show(way, [partLink(node.id)], [
    element("h1", {}, node.name, " ", small(node.kind)),
    element("p", {}, node.description),
    ...section("Findings", findings),
    node.text && element("pre", {}, node.text),
  ], [
    ...section("Named by", edgeItems("target", "source")),
    ...section("Leads to", edgeItems("source", "target")),
    ...section("Files", node.files.map((file) => [file])),
  ]);
}

function showFound(words) {
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const found = data.nodes.filter((node) => has(`${node.id} ${node.name} ${node.description}`));
  found.sort((a, b) => has(b.name) - has(a.name));
  const ids = found.slice(0, MOST_FOUND).map((node) => node.id);
  show([], [], [element("h1", {}, `${found.length} found`), partsChart(ids)], []);
}

function route() {
  const [kind, ...steps] = location.hash.slice(1).split("/");
  const node = kind === "part" && data.nodes[Number(steps[0])];
  byId("find").value = "";
  if (node) showPart(node);
  else showGroup(kind === "group" ? steps : []);
}

byId("find").addEventListener("input", ({ target }) => {
  if (target.value) showFound(target.value.toLowerCase().split(/\s+/));
  else route();
});
// A search leaves the address as it was, so a link may lead to that same address.
document.addEventListener("click", ({ target }) => {
  if (target.hash === location.hash) route();
});
window.addEventListener("hashchange", route);
route();
