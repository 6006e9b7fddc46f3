// Shows what the address names. All of the library's text goes in as text nodes, never as markup.
"use strict";

const CELL_WIDTH = 8, CELL_HEIGHT = 22, MAX_LISTED = 10, MAX_FOUND = 200;
const SEVERITIES = ["error", "warning", "note"];
const FROM_PROSE = "read from prose", NAMED = "named in text";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nodes = new Map(data.nodes.map((node, index) => [node.id, { ...node, index }]));
const allEdges = data.edges.map(([source, type, target, basis, origin, sentence]) => (
  { source, type, target, basis, origin, sentence }
));
const changes = new Map(data.diff?.parts);

// What the filter hides: kinds of part, and types and bases of edge.
const hidden = new Set();
let edges, linkedFrom, linked;

function applyFilter() {
  edges = allEdges.filter((edge) => (
    !hidden.has(edge.type) && !hidden.has(edge.basis) && isShown(edge.source) && isShown(edge.target)
  ));
  linkedFrom = new Map(data.nodes.map((node) => [node.id, new Set()]));
  linked = new Set();
  for (const { source, target } of edges.filter((edge) => nodes.get(edge.source).isRunnable)) {
    linkedFrom.get(target).add(source);
    if (nodes.get(target).isRunnable) linked.add(source).add(target);
  }
}

const isShown = (id) => !hidden.has(nodes.get(id).kind);
const ranked = (ids) => ids.filter(isShown).sort((a, b) => linkedFrom.get(b).size - linkedFrom.get(a).size);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Elements

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const small = (text) => element("small", {}, text);
const link = (href, text) => element("a", { href }, text);
const partAddress = (id) => `#part/${nodes.get(id).index}`;
const partLink = (id) => (nodes.has(id) ? link(partAddress(id), nodes.get(id).name) : id);
const groupLink = (group, way) => link(["#group", ...way].join("/"), group.name);
const heading = (title, note = "") => element("h1", {}, title, " ", small(note));

function section(title, items) {
  const list = element("ul", {});
  for (const item of items) list.append(element("li", {}, ...item));
  return items.length ? [element("h2", {}, title), list] : [];
}

function table(rows) {
  const made = element("div", { className: "rows" });
  for (const cells of rows) made.append(element("div", { className: "row" }, ...cells));
  return made;
}

function select(label, options, chosen, onchange) {
  const menu = element("select", { onchange: () => onchange(menu.value) }, new Option("", ""));
  options.forEach((text, index) => menu.add(new Option(text, index, false, String(index) === chosen)));
  return element("label", {}, `${label} `, menu);
}

const countOf = (ids, severity) => ids.flatMap((id) => nodes.get(id).findings).filter(([s]) => s === severity).length;

function marks(ids, severities = SEVERITIES) {
  const changed = ids.filter((id) => changes.has(id));
  const change = ids.length === 1 ? changes.get(ids[0]) : `${changed.length} changed or reached`;
  return element("span", {}, ...severities.filter((severity) => countOf(ids, severity)).map((severity) => (
    element("span", { className: severity }, ` ${plural(countOf(ids, severity), severity)}`)
  )), changed.length ? element("span", { className: "changed" }, ` ${change}`) : "");
}

function partsTable(ids) {
  return table(ids.map((id) => [
    partLink(id), small(nodes.get(id).kind), marks([id]), small(nodes.get(id).description),
  ]));
}

function edgeItem(edge) {
  return [
    partLink(edge.source), ` ${edge.type} `, partLink(edge.target), " ", small(`${edge.basis}, ${edge.origin}`),
    edge.sentence && element("q", {}, edge.sentence),
  ];
}

// A flow, as the terminal lays it out. Pointing at a skill lights its arrows and the skills that it waits for.
function picture({ size, texts, arrows }, steps = []) {
  if (!texts.length) return "";
  const x = (column) => column * CELL_WIDTH, y = (row) => (row + 0.5) * CELL_HEIGHT;
  const svg = shape("svg", { width: x(size[0] + 1), height: size[1] * CELL_HEIGHT });
  const lines = arrows.map(([source, target, isDashed, style, route]) => {
    const points = route.map(([column, row]) => `${x(column + 0.5)},${y(row)}`).join(" ");
    const [endX, endY] = route.at(-1);
    const planned = steps.includes(source) && steps.includes(target) ? "planned" : "";
    return svg.appendChild(shape("g", { class: `arrow ${style} ${planned}` },
      shape("polyline", { points, class: isDashed ? "dashed" : "" }),
      shape("path", { d: `M${x(endX + 0.5)},${y(endY) - 4} l8,4 l-8,4 z` })));
  });
  svg.append(...svg.querySelectorAll(".planned"));  // above the lines that share its way
  const boxes = new Map();
  for (const [column, row, text, part, style] of texts.filter((each) => each[2])) {
    const [left, top] = [x(column) - 3, y(row) - 9];
    const plate = shape("rect", { x: left, y: top, width: x([...text].length) + 6, height: 18, rx: 4 });
    const words = shape("text", { x: x(column), y: y(row) }, text);
    const kind = part ? `skill ${steps.includes(part) ? "planned" : ""} ${changes.has(part) ? "changed" : ""}` : `label ${style}`;
    const box = svg.appendChild(shape(part ? "a" : "g", { class: kind }, plate, words));
    if (!nodes.has(part)) continue;
    box.setAttribute("href", partAddress(part));
    boxes.set(box, part);
    for (const event of ["mouseenter", "focusin"]) box.addEventListener(event, () => light(part));
  }
  function light(part) {
    const awaited = data.flow.handoffs.filter((each) => each.consumer === part && each.is_needed);
    arrows.forEach(([source, target], n) => lines[n].classList.toggle("lit", part === source || part === target));
    for (const [box, other] of boxes) box.classList.toggle("lit", awaited.some((each) => each.producer === other));
  }
  return element("div", { className: "picture" }, svg);
}

// Pages

function show(way, last, main, side = []) {
  let group = data.top;
  const trail = way.map((index, depth) => groupLink(group = group.groups[index], way.slice(0, depth + 1)));
  byId("trail").replaceChildren(groupLink(data.top, []), ...trail, ...last);
  byId("main").replaceChildren(...main);
  byId("side").replaceChildren(...side);
  document.title = `${byId("trail").lastChild.textContent} · skilllog map`;
}

function showGroup(steps) {
  let group = data.top;
  const way = [];
  for (const step of steps.map(Number)) {
    if (!group.groups[step]) break;
    group = group.groups[step];
    way.push(step);
  }
  const members = ranked(group.members), runnable = members.filter((id) => nodes.get(id).isRunnable);
  const groups = group.groups.flatMap((inner, index) => {
    const ids = ranked(inner.members), first = ids.slice(0, 4).map((id) => nodes.get(id).name).join(", ");
    return ids.length ? [[groupLink(inner, [...way, index]), small(plural(ids.length, "part")), marks(ids), small(first)]] : [];
  });
  const faulty = members.filter((id) => countOf([id], "error") || countOf([id], "warning"));
  faulty.sort((a, b) => countOf([b], "error") - countOf([a], "error") || countOf([b], "warning") - countOf([a], "warning"));
  const hubs = runnable.filter((id) => linkedFrom.get(id).size > 1), orphans = runnable.filter((id) => !linked.has(id));
  show(way, [], [heading(group.name, plural(members.length, "part")), groups.length ? table(groups) : partsTable(members)], [
    ...section(`To mend (${faulty.length})`, faulty.slice(0, MAX_LISTED).map((id) => [partLink(id), marks([id], ["error", "warning"])])),
    ...section("Most linked to", hubs.slice(0, MAX_LISTED).map((id) => [partLink(id), small(` by ${linkedFrom.get(id).size}`)])),
    ...section(`Linked to nothing (${orphans.length})`, orphans.map((id) => [partLink(id)])),
  ]);
}

function showPart(node) {
  const way = [];
  for (let group = data.top; group.groups.length; group = group.groups[way.at(-1)]) {
    way.push(group.groups.findIndex((inner) => inner.members.includes(node.id)));
  }
  const findings = node.findings.map(([severity, message, rule]) => [
    element("span", { className: severity }, `${severity}: `), message, small(` ${rule}`),
  ]);
  const handoffs = (own) => data.flow.handoffs.filter((each) => each[own] === node.id);
  show(way, [partLink(node.id)], [
    heading(node.name, node.kind),
    element("p", {}, node.description, " ", link(`#path/${node.index}`, "Find a path from here")),
    ...section("Findings", findings),
    node.text && element("pre", {}, node.text),
  ], [
    ...section("Takes", handoffs("consumer").map((each) => [
      each.taken_as, " from ", partLink(each.producer), small(each.is_needed ? "" : " optional"),
      each.given === each.taken_as ? "" : element("span", { className: "error" }, ` which writes ${each.given}`),
    ])),
    ...section("Gives", handoffs("producer").map((each) => [each.given, " to ", partLink(each.consumer)])),
    ...section("Named by", edges.filter((edge) => edge.target === node.id).map(edgeItem)),
    ...section("Leads to", edges.filter((edge) => edge.source === node.id).map(edgeItem)),
    ...section("Files", node.files.map((file) => [file])),
  ]);
}

function showFlow([chosen]) {
  const { whole, plans, legend } = data.flow, plan = plans[chosen];
  const go = (index) => { location.hash = `flow/${index}`; };
  show([], [link("#flow", "Flow")], [
    heading("Flow", whole.summary),
    plans.length ? element("p", {}, select("Plan the way to", plans.map((each) => each.goal), chosen, go)) : "",
    ...(plan ? [picture(plan, plan.steps), element("h2", {}, "In the whole flow")] : []),
    picture(whole, plan?.steps),
    whole.texts.length ? element("p", {}, small(legend)) : "",
  ]);
}

// As `skilllog path` has it: a direct link, or else a shortest chain that uses prose and then mentions only if it must.
function pathBetween(start, goal) {
  const direct = edges.find(({ source, target }) => (source === start && target === goal) || (source === goal && target === start));
  if (direct) return [direct];
  const mayPass = (id) => nodes.get(id).isRunnable || id === start || id === goal;
  for (const unused of [[FROM_PROSE, NAMED], [NAMED], []]) {
    const at = new Map(data.nodes.map((node) => [node.id, []])), chains = new Map([[start, []]]);
    for (const edge of edges.filter((each) => !unused.includes(each.basis) && mayPass(each.source) && mayPass(each.target))) {
      at.get(edge.source).push([edge.target, edge]);
      at.get(edge.target).push([edge.source, edge]);
    }
    for (const [id, chain] of chains) {
      if (id === goal) return chain;
      for (const [next, edge] of at.get(id)) if (!chains.has(next)) chains.set(next, [...chain, edge]);
    }
  }
  return [];
}

function showPath([from = "", to = ""]) {
  const ids = data.nodes.map((node) => node.id), [start, goal] = [ids[from], ids[to]];
  const chain = start && goal && start !== goal ? pathBetween(start, goal) : null;
  show([], [link("#path", "Path")], [
    heading("Path", chain ? (chain.length ? plural(chain.length, "step") : "No chain of the edges shown joins them.") : ""),
    element("p", {},
      select("From", ids, from, (index) => { location.hash = `path/${index}/${to}`; }), " ",
      select("to", ids, to, (index) => { location.hash = `path/${from}/${index}`; })),
    ...section("Links", (chain ?? []).map(edgeItem)),
  ]);
}

function showChanges() {
  const { ref, summary, parts = [], edges: changed = [] } = data.diff ?? {};
  const change = (word) => element("span", { className: "changed" }, `${word} `);
  show([], [link("#changes", "Changes")], data.diff ? [
    heading(`Changes since ${ref}`, summary),
    ...section("Parts", parts.map(([id, word]) => [change(word), partLink(id)])),
    ...section("Edges", changed.map(([word, source, type, target]) => [change(word), partLink(source), ` ${type} `, partLink(target)])),
  ] : [heading("Changes"), element("p", {}, "To mark what has changed since a commit, export the page with --since REF.")]);
}

function showFound(words) {
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const found = data.nodes.filter((node) => isShown(node.id) && has(`${node.id} ${node.name} ${node.description}`));
  found.sort((a, b) => has(b.name) - has(a.name));
  show([], [], [heading(`${found.length} found`), partsTable(found.slice(0, MAX_FOUND).map((node) => node.id))]);
}

function draw() {
  const [kind, ...steps] = location.hash.slice(1).split("/"), words = byId("find").value.toLowerCase();
  const pages = new Map([["group", showGroup], ["flow", showFlow], ["path", showPath], ["changes", showChanges]]);
  if (words) showFound(words.split(/\s+/));
  else if (kind === "part" && data.nodes[Number(steps[0])]) showPart(nodes.get(data.nodes[Number(steps[0])].id));
  else (pages.get(kind) ?? showGroup)(steps);
}

function route() {
  byId("find").value = "";
  draw();
  window.scrollTo(0, 0);
}

const bases = allEdges.map((edge) => edge.basis).filter((basis) => basis !== NAMED);
for (const name of new Set([...allEdges.map((edge) => edge.type), ...bases, ...data.nodes.map((node) => node.kind)])) {
  const onchange = ({ target }) => {
    hidden[target.checked ? "delete" : "add"](name);
    applyFilter();
    draw();
  };
  byId("choices").append(element("label", {}, element("input", { type: "checkbox", checked: true, onchange }), name));
}
byId("find").addEventListener("input", draw);
// A search leaves the address as it was, so a link may lead to that same address.
document.addEventListener("click", ({ target }) => {
  if (target.hash === location.hash) route();
});
window.addEventListener("hashchange", route);
applyFilter();
route();
