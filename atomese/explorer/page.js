"use strict";
// Text from the space only ever enters the page as text nodes and attributes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { types, contents, counts, incoming, values } = data.atoms;
const RESULTS = 60, FIRST_ROWS = 8, EXPRESSION_ATOMS = 40;
const ESCAPES = { " ": "␣", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const isNode = (atom) => typeof contents[atom] === "string";
const typeName = (atom) => data.types[types[atom]][0];
const grouped = (count) => `${count}`.replace(/\B(?=(\d{3})+$)/g, ","); // The largest counts are strings.
const direction = (text) => /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(text) && "rtl";
const current = () => {
  const atom = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : -1;
  return atom < types.length ? atom : -1;
};

const nodes = [...types.keys()].filter(isNode).sort((a, b) => counts[b] - counts[a] || incoming[b] - incoming[a]);
const holders = new Map();
contents.forEach((members, link) => {
  if (isNode(link)) return;
  for (const member of new Set(members)) {
    if (!holders.has(member)) holders.set(member, []);
    holders.get(member).push(link);
  }
});

// Small parts

/** Make an element from "tag.class", optional attributes, and children. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child?.constructor === Object) {
      for (const [name, value] of Object.entries(child)) if (value) element.setAttribute(name, value);
    } else if (child) element.append(child);
  }
  return element;
}

/** Show text with its invisible characters escaped. In running text, spaces stay spaces. */
function visible(text, running = false) {
  const parts = text.split(running ? /((?! )[\p{C}\p{Z}])/u : /([\p{C}\p{Z}])/u);
  const escape = (c) => ESCAPES[c] ?? `\\u{${c.codePointAt(0).toString(16)}}`;
  return make("bdi", parts.map((part, i) => (i % 2 ? make("span.hidden-character", escape(part)) : part)));
}

const nameOf = (node) => (contents[node] ? visible(contents[node]) : make("bdi.hidden-character", "(empty)"));
const linkTo = (atom) => ({ href: `#${atom}`, "aria-current": atom === current() && "page" });
const token = (node) => make("a.token", linkTo(node), { title: typeName(node) }, nameOf(node));
const quiet = (...text) => make("p.quiet", text);
const card = (heading, ...children) => make("section", make("h2", heading), children);
const figures = (...entries) =>
  make("div.figures", entries.map(([value, label]) => make("div", make("b", value), make("span.quiet", label))));
const share = (part, whole) => make("td.share", make("i", { style: `width:${(100 * part) / (Number(whole) || 1)}%` }));

/** Write an atom as nested, clickable Atomese of bounded size. */
function expression(atom, budget = { atoms: EXPRESSION_ATOMS }) {
  if (atom < 0 || budget.atoms-- <= 0) return make("span.quiet", { title: "left out" }, "…");
  if (isNode(atom)) return token(atom);
  const members = contents[atom].map((member) => [" ", expression(member, budget)]);
  return make("span.expression", "(", make("a", linkTo(atom), typeName(atom)), members, ")");
}

/** Make a table of the first entries, with a button that shows more. */
function table(selector, headings, entries, row, first = FIRST_ROWS) {
  const body = make("tbody", entries.slice(0, first).map(row));
  const head = headings && make("thead", make("tr", headings.map((text, i) => make(i ? "th.number" : "th", text))));
  const more = entries.length > first && make("button", "Show more");
  if (more) more.onclick = () => {
    const rows = entries.slice(body.rows.length, body.rows.length + 100).map(row);
    body.append(...rows);
    rows[0].querySelector("a")?.focus();
    more.hidden = body.rows.length === entries.length;
  };
  return [make(selector, head, body), more];
}

const factTable = (rows) =>
  table("table.facts", null, rows, (row) => make("tr", row.map((cell) => make("td", visible(cell, true)))), 30);

// The summary

function sampleText({ name, cutter, tokens, nodes: atoms, profiles }, n) {
  const [forward, backward] = profiles[Math.min(n, profiles.length) - 1] ?? [[], []];
  const most = Math.max(1, ...forward, ...backward);
  const bar = (side, value) => make(`i.${side}`, { style: `height:${(100 * (value ?? 0)) / most}%` });
  let gap = -1;
  let pending = "";
  const symbol = (own, i, symbols) => {
    const after = forward[++gap], before = backward[gap], text = pending + own;
    pending = /^\p{M}$/u.test(symbols[i + 1] ?? "") ? text : ""; // A combining mark is drawn with its base.
    if (pending) return null;
    const title = (after ?? before) != null && `After this: forward ${after ?? "unknown"}, backward ${before ?? "unknown"}`;
    return make("span.symbol", { title }, bar("forward", after), visible(text), bar("backward", before));
  };
  const word = (symbols, i) =>
    atoms[i] < 0 ? make("span.word", symbols.map(symbol))
      : make("a.word", linkTo(atoms[i]), { "aria-label": symbols.join("") }, symbols.map(symbol));
  const caption = [name, profiles.length && `the tallest bar is ${grouped(most)}`].filter(Boolean).join(" · ");
  return [make("h3.quiet", visible(caption, true)), make("div.sample", { dir: direction(tokens.flat().join("")) }, tokens.map(word))];
}

function samples() {
  const longest = Math.max(...data.samples.map((sample) => sample.profiles.length));
  const length = make("select", Array.from({ length: longest }, (_, i) => make("option", `${i + 1}`)));
  const texts = make("div");
  length.selectedIndex = Math.min(longest, 2) - 1;
  length.onchange = () => texts.replaceChildren(...data.samples.flatMap((each) => sampleText(each, Number(length.value))));
  length.onchange();
  const cutter = data.samples.find((sample) => sample.cutter)?.cutter;
  return card(
    "Sample text",
    quiet(
      longest > 0 && "The bars at each gap show its freedom: how many different symbols were seen after the text to its left, and before the text to its right. ",
      longest > 0 && data.samples.some(({ tokens }) => tokens.some((token) => token.length > 1)) && "It tends to be high between words. ",
      cutter && ["Each box is a token, as cut by ", visible(cutter, true), "."],
    ),
    longest > 0 && make("div.controls", make("span.key.forward", "forward"), make("span.key.backward", "backward"),
      longest > 1 && make("label", "Context length ", length)),
    texts,
  );
}

function summary() {
  const kept = data.types.map(() => 0);
  for (const type of types) kept[type]++;
  const typeRow = ([type, [name, total]]) =>
    make("tr", make("td", name), make("td.number", grouped(total)), make("td.number", grouped(kept[type])));
  return [
    make("div", make("h1", visible(data.title, true)),
      quiet("A graph of atoms: nodes, which have names, and links, which hold other atoms. Click any token to look inside."),
      figures([grouped(data.total), "atoms"], [grouped(types.length), "in this page"], [grouped(Object.keys(data.details).length), "in detail"])),
    data.samples.length > 0 && samples(),
    make("div.pair",
      card("What it holds", table("table", ["Type", "Atoms", "In this page"], [...data.types.entries()], typeRow, 12)),
      card("What is left out", data.omissions.map((text) => make("p", text)))),
    data.facts.length > 0 && card("How it was made", factTable(data.facts)),
  ];
}

// One atom

function side(way, heading, [freedom, , atoms, amounts, mi]) {
  const row = (i) => make("tr", make("td", token(atoms[i])), share(amounts[i], amounts[0]),
    make("td.number", grouped(amounts[i])), make("td.number", mi[i]?.toFixed(2).replace("-", "−") ?? "–"));
  const extent = freedom > atoms.length && make("span.quiet", ` the commonest ${atoms.length} of ${grouped(freedom)}`);
  const rows = atoms.length ? table("table", ["Token", "", "Count", "MI"], [...atoms.keys()], row, 10) : quiet("None was seen.");
  return make(`section.${way}`, make("h2", heading, extent), rows);
}

function quotes(found) {
  const quote = ([name, left, middle, right]) =>
    make("div.quote", { dir: direction(middle + right) },
      make("span", visible(left, true)), make("mark", visible(middle, true)), visible(right, true),
      make("span.quiet", visible(name, true)));
  const none = data.quoted ? "None was found in the text that this page draws on." : "No text is stored.";
  return card("Occurrences in context", found.length ? found.map(quote) : quiet(none));
}

function incomingLinks(atom) {
  const weight = (link) => Number(counts[link]) || (holders.get(link) ?? []).reduce((sum, each) => sum + Number(counts[each]), 0);
  const links = (holders.get(atom) ?? []).map((link) => [link, weight(link)]).sort((a, b) => b[1] - a[1]).map(([link]) => link);
  const row = (link) => make("tr", make("td", expression(link)), make("td.number", counts[link] && grouped(counts[link])));
  const ofType = (type) => [make("h3", data.types[type][0]), table("table.links", null, links.filter((link) => types[link] === type), row, 5)];
  const extent = links.length < incoming[atom] && make("span.quiet", ` ${grouped(links.length)} of ${grouped(incoming[atom])} are in this page`);
  return card(["Incoming links", extent], incoming[atom] ? [...new Set(links.map((link) => types[link]))].map(ofType) : quiet("No link holds this atom."));
}

function atomView(atom) {
  const details = data.details[atom], [after, before] = details?.neighbours ?? [];
  const measures = after ? [
    [grouped(before[0]), "backward freedom"], [grouped(after[0]), "forward freedom"],
    [`${before[1].toFixed(2)} / ${after[1].toFixed(2)}`, "branching entropy, in bits"],
  ] : [];
  const memberRow = ([position, member]) => make("tr", make("td", `${position}`), make("td", expression(member)));
  return [
    make("div", quiet(typeName(atom)), make("h1", isNode(atom) ? nameOf(atom) : expression(atom)),
      figures([grouped(counts[atom]), "count"], ...measures, [grouped(incoming[atom]), "incoming links"])),
    isNode(atom) && !details && quiet("This node is not among the commonest, so its details are left out."),
    details?.why && quiet(`Its neighbours are unknown: ${details.why}.`),
    after && [
      make("div.pair", side("backward", "Predecessors", before), side("forward", "Successors", after)),
      quiet("Freedom is the number of different neighbours. MI, the mutual information in bits, is above 0 where two meet more often than chance."),
    ],
    details?.quotes && quotes(details.quotes),
    !isNode(atom) && card("Members", table("table.facts", null, [...contents[atom].entries()], memberRow)),
    values[atom] && card("Values", factTable(values[atom])),
    incomingLinks(atom),
  ];
}

// Search and navigation

const query = byId("query"), kind = byId("kind"), results = byId("results"), view = byId("view");

function search() {
  const text = query.value.replaceAll("␣", " "), folded = text.toLowerCase();
  const ranks = [[], [], [], []];
  for (const node of nodes) {
    // Each instance repeats its token's name, so they are found only when asked for.
    if (kind.value ? types[node] !== Number(kind.value) : typeName(node) === "TokenInstance") continue;
    const name = contents[node].toLowerCase(), at = name.indexOf(folded);
    if (at >= 0) ranks[!text || contents[node] === text ? 0 : name === folded ? 1 : at ? 3 : 2].push(node);
  }
  const found = ranks.flat();
  results.replaceChildren(...found.slice(0, RESULTS).map((node) =>
    make("a", linkTo(node), { tabindex: "-1" }, nameOf(node), make("span.quiet", typeName(node)), make("span.number", grouped(counts[node])))));
  results.firstChild?.removeAttribute("tabindex"); // Tab passes the list in one step, and the arrows walk it.
  const whole = types.length === data.total;
  byId("status").textContent =
    !found.length ? (whole ? "Nothing matches." : "Nothing in this page matches. Rare tokens are left out.")
      : !text ? "The commonest" : `${grouped(found.length)} found${found.length > RESULTS ? `, ${RESULTS} shown` : ""}`;
}

function show() {
  const atom = current();
  view.replaceChildren(...(atom < 0 ? summary() : atomView(atom)).flat().filter(Boolean));
  document.title = (atom < 0 ? "" : `${isNode(atom) ? contents[atom] : typeName(atom)} · `) + data.title;
  for (const result of results.children) result.ariaCurrent = result.hash === location.hash ? "page" : null;
  scrollTo(0, 0);
}

addEventListener("hashchange", () => {
  show();
  view.focus({ preventScroll: true });
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const inList = results.contains(event.target);
  let next;
  if (event.key === "/" && event.target !== query) query.select(), (next = query);
  else if (event.key === "ArrowDown") next = event.target === query ? results.firstChild : inList && event.target.nextSibling;
  else if (event.key === "ArrowUp" && inList) next = event.target.previousSibling ?? query;
  else if (event.key === "Escape" && inList) next = query;
  if (next) event.preventDefault(), next.focus();
});
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  results.firstChild?.click();
};
query.oninput = kind.onchange = () => {
  search();
  byId("found").scrollTo(0, 0);
  scrollTo(0, 0); // On a phone the results are at the top of the page.
};

byId("title").append(visible(data.title, true));
for (const type of new Set(nodes.map((node) => types[node]))) kind.append(make("option", { value: `${type}` }, data.types[type][0]));
search();
show();
