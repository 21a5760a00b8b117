"use strict";
// Text from the source only ever goes into text nodes and attribute values.

const ROWS = 200; // The table grows by so many rows, so that it stays quick with any number of claims.
const GRAPH_NODES = 80;
const METHODS = { "never-looked": "never looked" };
const ACTIVE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const byId = (id) => document.getElementById(id);
const visible = (text) => text.replace(ACTIVE, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(typeof child === "string" ? visible(child) : child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const SVG = html("div", {});
SVG.innerHTML = "<svg></svg>";
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG.firstChild.namespaceURI, tag), attributes, children);
const code = (text) => html("code", {}, text);

// The index. A certificate leads to its claim if the report has that, and to the entry in its own file first.

const claims = byId("claims").textContent.trim().split("\n").filter(Boolean).map((line) => JSON.parse(line));
const [pages, certificates, definitions] = [new Map(), new Map(), new Map()];

function register(entry, address) {
  entry.address = "#" + encodeURI(address.toWellFormed());
  if (!pages.has(entry.address)) pages.set(entry.address, entry);
  if (entry.certificate) certificates.set(entry.certificate, [...(certificates.get(entry.certificate) ?? []).slice(0, 999), entry]);
}
for (const claim of claims) register(claim, `claim/${claim.file}/${claim.name}`);
for (const claim of claims) {
  for (const lemma of claim.lemmas) register(Object.assign(lemma, { file: claim.file }), `lemma/${claim.file}/${lemma.certificate}`);
  claim.definitions = claim.definitions.map((found) => {
    const address = `definition/${found.file}/${found.name}/${found.line}`;
    if (!definitions.has(address)) register(definitions.set(address, { ...found, users: [] }).get(address), address);
    definitions.get(address).users.push(claim);
    return definitions.get(address);
  });
}

function cited(certificate, from) {
  const entries = certificates.get(certificate) ?? [];
  return entries.find((entry) => entry.file === from.file) ?? entries[0];
}
const citedBy = (entry) => entry.cites.map((certificate) => cited(certificate, entry)).filter(Boolean);
const title = (entry) => entry.name ?? `Lemma ${entry.certificate.slice(0, 6)}`;
const link = (entry) => html("a", { href: entry.address }, title(entry));
const needsAttention = (claim) => !claim.holds || claim.vacuity;
const tone = (claim) => (claim.verdict === "open" || claim.vacuity ? "unsure" : claim.holds ? "good" : "bad");
const verdict = (claim) => html("span", { class: tone(claim) }, claim.verdict[0].toUpperCase() + claim.verdict.slice(1));

/** The entry and all that it rests on, each before those that it cites. */
function support(root) {
  const [order, seen, stack] = [[], new Set(), [[root, false]]];
  while (stack.length) {
    const [entry, isDone] = stack.pop();
    if (isDone) order.push(entry);
    else if (!seen.has(entry)) seen.add(entry), stack.push([entry, true], ...citedBy(entry).map((lemma) => [lemma, false]));
  }
  return order.reverse();
}

// Proofs.

function sentence(spans, from) {
  return (spans ?? []).map((span) => {
    if (typeof span === "string") return span;
    if ("code" in span) return code(span.code);
    const lemma = cited(span.lemma, from);
    return lemma ? fill(link(lemma), { title: visible(lemma.statement) }, []) : `lemma ${span.lemma.slice(0, 10)}`;
  });
}

function paragraph({ kind, says, tree, under }, from) {
  const [words, drawing] = [sentence(says, from), tree && drawTree(tree)];
  if (kind === "command") return html("pre", {}, says[0].code);
  if (kind === "chain") {
    const row = (sign, term, because) =>
      html("tr", {}, html("td", {}, sign), html("td", {}, term), html("td", { class: "because" }, because));
    const links = under.map((next) => row("=", sentence(next.says, from), sentence(next.because, from)));
    return html("table", { class: "chain", role: "presentation" }, row("", words, ""), links);
  }
  if (!under) return html("p", { class: kind }, drawing, words);
  const body = html("div", {}, drawing, under.map((inner) => paragraph(inner, from)));
  return html("details", { class: kind, open: "" }, html("summary", {}, words), body);
}

function drawTree(marks) {
  const [lines, nodes] = [[], []];
  let [next, width, height] = [0, 0, 0];
  const place = (depth) => {
    const [mark, y] = [marks[next++], 11 + 22 * depth];
    const label = mark.symbol ?? mark.folded;
    const children = Array.from({ length: label === undefined ? mark : 0 }, () => place(depth + 1));
    const own = children.length ? 0 : label === undefined ? 18 : 18 + 7.3 * label.length;
    const x = children.length ? (children[0].x + children.at(-1).x) / 2 : width + own / 2;
    [width, height] = [width + own, Math.max(height, y + 11)];
    lines.push(children.map((child) => svg("line", { x1: x, y1: y, x2: child.x, y2: child.y })));
    const box = () => svg("rect", { x: x - own / 2 + 3, y: y - 9, width: own - 6, height: 18, rx: "symbol" in mark ? 9 : 2 });
    nodes.push(label === undefined
      ? svg("circle", { cx: x, cy: y, r: 3.5 })
      : svg("g", { class: Object.keys(mark)[0] }, box(), svg("text", { x, y: y + 4 }, label)));
    return { x, y };
  };
  place(0);
  const about = svg("title", {}, "This value as a tree. Its symbols are in round boxes.");
  return svg("svg", { class: "tree", role: "img", width, height, viewBox: `0 0 ${width} ${height}` }, about, lines, nodes);
}

/** One entry to a row, with an arc down to each lemma that it cites. */
function drawGraph(entries) {
  const [GUTTER, HEIGHT, LETTERS] = [Math.min(14 + 12 * entries.length, 130), 28, 72];
  const rows = new Map(entries.map((entry, row) => [entry, (row + 0.5) * HEIGHT]));
  const arc = (from, to) => {
    const x = GUTTER - 12 - ((GUTTER + 16) * (to - from)) / (entries.length * HEIGHT);
    return svg("path", { d: `M${GUTTER} ${from + 4}C${x} ${from + 4} ${x} ${to - 4} ${GUTTER} ${to - 4}m-5 -3l5 3l-5 3` });
  };
  const nodes = [...rows].map(([entry, y]) => {
    const words = `${title(entry)}: ${entry.statement.replace(/^forall {.*?} => /, "")}`;
    const label = words.length > LETTERS ? words.slice(0, LETTERS - 1) + "…" : words;
    const box = svg("rect", { x: GUTTER, y: y - 11, width: 12 + 7.3 * label.length, height: 22, rx: 4 });
    const arcs = citedBy(entry).filter((lemma) => rows.has(lemma)).map((lemma) => arc(y, rows.get(lemma)));
    const parts = [svg("title", {}, entry.statement), box, svg("text", { x: GUTTER + 6, y: y + 4 }, label)];
    return svg("g", {}, arcs, svg("a", { href: entry.address }, parts));
  });
  const size = { width: GUTTER + 16 + 7.3 * LETTERS, height: entries.length * HEIGHT };
  return html("div", { class: "scrolls" }, svg("svg", { class: "graph", "aria-label": "The dependency graph", ...size }, nodes));
}

// Pages.

function entryList(entries) {
  const item = (entry) => html("li", {}, entry.verdict && [verdict(entry), " "], link(entry), " ", code(entry.statement));
  const rest = entries.length > 5 * ROWS && html("li", {}, `and ${entries.length - 5 * ROWS} more`);
  return html("ul", {}, entries.slice(0, 5 * ROWS).map(item), rest);
}

function foldButton(label, open) {
  const button = html("button", { type: "button" }, label);
  button.onclick = () => byId("page").querySelectorAll("details").forEach((details) => (details.open = open));
  return button;
}

function entryPage(entry) {
  const [rests, isForked] = [support(entry), entry.argument.some((part) => part.under && part.kind !== "chain")];
  const users = [...pages.values()].filter((other) => entry.certificate && other.cites?.includes(entry.certificate));
  const reached = [...new Set(rests.flatMap((lemma) => lemma.definitions ?? []))];
  const place = entry.line ? `${entry.file}:${entry.line}` : (entry.place ?? "found by the search");
  const warning = {
    vacuous: "This claim is vacuous: its premises are provably never met.",
    "no-small-instance": "This claim may be vacuous: no small instance meets its premises.",
  }[entry.vacuity];
  return [
    html("h2", {}, entry.verdict && [verdict(entry), " "], title(entry)),
    html("p", { class: "faint" }, place, entry.certificate && [", certificate ", code(entry.certificate.slice(0, 16))]),
    html("pre", {}, entry.statement),
    warning && html("p", { class: "warning" }, warning),
    html("h3", {}, "Why", isForked && [foldButton("Fold all", false), foldButton("Unfold all", true)]),
    entry.argument.map((part) => paragraph(part, entry)),
    rests.length > 1 && [
      html("h3", {}, `Rests on ${counted(rests.length - 1, "lemma")}`),
      drawGraph(rests.slice(0, GRAPH_NODES)),
      html("details", {}, html("summary", {}, "Their statements in full"), entryList(rests.slice(1))),
    ],
    reached.length > 0 && [html("h3", {}, "Definitions"), html("p", {}, reached.map((found, i) => [i ? ", " : "", link(found)]))],
    users.length > 0 && [html("h3", {}, "Cited by"), entryList(users)],
  ];
}

function definitionPage(definition) {
  const resting = new Set(definition.users.map((claim) => claim.certificate).filter(Boolean));
  const entries = [...pages.values()].filter((entry) => entry.cites && entry.certificate);
  for (let before = 0; before < resting.size; ) {
    before = resting.size;
    for (const entry of entries) if (entry.cites.some((id) => resting.has(id))) resting.add(entry.certificate);
  }
  const users = [...new Set([...definition.users, ...claims.filter((claim) => resting.has(claim.certificate))])];
  return [
    html("h2", {}, definition.name),
    definition.tree ? html("pre", {}, definition.tree) : html("p", { class: "faint" }, `defined at ${definition.file}:${definition.line}`),
    html("h3", {}, `${counted(users.length, "claim")} resting on it`),
    entryList(users),
  ];
}

const current = () => pages.get(location.hash) ?? claims.find(needsAttention) ?? claims[0];

function showPage() {
  const [entry, page] = [current(), byId("page")];
  page.replaceChildren();
  if (entry) fill(page, {}, entry.users ? definitionPage(entry) : entryPage(entry));
  page.scrollTop = 0;
  markRow()?.scrollIntoView({ block: "nearest" });
  // The link that was followed is gone, unless it is in the table.
  if (location.hash && document.activeElement === document.body) page.focus();
}

// The table.

let matches = claims;

function markRow() {
  byId("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = byId("rows").children[matches.indexOf(current())];
  row?.querySelector("a").setAttribute("aria-current", "page");
  return row;
}

function addRows() {
  const shown = byId("rows").children.length;
  const row = (claim) => html("tr", {},
    html("td", {}, verdict(claim)),
    html("td", {}, link(claim), html("span", { class: "faint" }, ` ${claim.file}`), code(claim.statement)),
    html("td", { class: "faint" }, claim.vacuity ? "vacuous?" : (METHODS[claim.method] ?? claim.method)));
  fill(byId("rows"), {}, matches.slice(shown, shown + ROWS).map(row));
  byId("more").hidden = shown + ROWS >= matches.length;
  markRow();
}

function filter() {
  const [words, wanted] = [byId("filter").value.toLowerCase().split(/\s+/), byId("verdict").value];
  matches = claims.filter((claim) => {
    claim.text ??= [claim.name, claim.file, claim.statement, claim.method, ...claim.definitions.map(title)].join(" ").toLowerCase();
    const fits = wanted === "attention" ? needsAttention(claim) : !wanted || claim.verdict === wanted;
    return fits && words.every((word) => claim.text.includes(word));
  });
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${counted(claims.length, "claim")}`;
  byId("rows").replaceChildren();
  addRows();
}

function goTo(index) {
  if (!matches[index]) return;
  while (byId("rows").children.length <= index) addRows();
  byId("rows").children[index].querySelector("a").focus();
  location.hash = matches[index].address;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const act = event.target === byId("filter") ? { Enter: () => goTo(0), ArrowDown: () => goTo(0) }
    : event.target === byId("verdict") ? {}
    : { "/": () => byId("filter").focus(), j: () => goTo(matches.indexOf(current()) + 1), k: () => goTo(matches.indexOf(current()) - 1) };
  if (act[event.key]) event.preventDefault(), act[event.key]();
});
byId("filter").oninput = byId("verdict").onchange = filter;
byId("more").onclick = addRows;
addEventListener("hashchange", showPage);

const tally = Object.entries(Object.groupBy(claims, (claim) => claim.verdict)).map(([word, all]) => `${all.length.toLocaleString("en")} ${word}`);
const doubts = claims.filter(needsAttention).length;
byId("summary").textContent = `${tally.join(", ")}; ${doubts ? `${doubts.toLocaleString("en")} needing attention` : "all as stated"}`;
filter();
showPage();
