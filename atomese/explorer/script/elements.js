// The small parts of which every view is made.
// Text from the space only ever enters the page as text nodes and attributes, never as markup.

const FIRST_ROWS = 8, MORE_ROWS = 100, EXPRESSION_ATOMS = 40;
const ESCAPES = { " ": "␣", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const grouped = (count) => `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
const plural = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const direction = (text) => /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(text) && "rtl";

/** Make an element from "tag.class", optional attributes, and children. False ones are skipped. */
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

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Show text with its invisible characters escaped. In running text, spaces stay spaces. */
function visible(text, running = false) {
  const parts = text.split(running ? /((?! )[\p{C}\p{Z}])/u : /([\p{C}\p{Z}])/u);
  const escape = (c) => ESCAPES[c] ?? `\\u{${c.codePointAt(0).toString(16)}}`;
  return make("bdi", parts.map((part, i) => (i % 2 ? make("span.hidden-character", escape(part)) : part)));
}

/** Show a name. A space that is a symbol shows as ␣, and one between symbols does not. */
function shownName(name, level) {
  if (!name) return make("bdi.hidden-character", "(empty)");
  return visible(name, !level?.characters && name === name.trim());
}
const nameOf = (node) => shownName(contents[node], levelOf(node));

const linkTo = (atom) => ({ href: `#${atom}`, "aria-current": atom === current() && "page" });
const token = (node) => make("a.token", linkTo(node), { title: typeOf(node).name }, nameOf(node));

/** Link a symbol to its node if the page has that, or else to its places in the text if it has one. */
function symbolLink(name, level) {
  const node = nodeNamed(name, level), text = texts.find((each) => each.level === level);
  if (node !== undefined) return token(node);
  return make(text ? "a.token" : "span.token", { href: text && addressOfText(name, text.number) }, shownName(name, level));
}

const quiet = (...text) => make("p.quiet", text);
const card = (heading, ...children) => make("section", make("h2", heading), children);
const spaced = (parts) => parts.map((part) => [part, " "]);

function button(label, action) {
  const element = make("button", { type: "button" }, label);
  element.onclick = action;
  return element;
}

/** Write an atom as nested, clickable Atomese of bounded size. */
function expression(atom, budget = { atoms: EXPRESSION_ATOMS }) {
  if (atom < 0 || budget.atoms-- <= 0) return make("span.quiet", { title: "left out" }, "…");
  if (isNode(atom)) return token(atom);
  const members = contents[atom].map((member) => [" ", expression(member, budget)]);
  return make("span.expression", "(", make("a", linkTo(atom), typeOf(atom).name), members, ")");
}

/** Put the first entries into an element, and return a button that adds more, if there are more. */
function unfolding(element, entries, draw, first) {
  let shown = first;
  element.append(...entries.slice(0, first).map(draw));
  if (entries.length <= first) return null;
  const more = button("Show more", () => {
    const added = entries.slice(shown, (shown += MORE_ROWS)).map(draw);
    element.append(...added);
    (added[0].querySelector("a") ?? added[0]).focus();
    more.hidden = shown >= entries.length;
  });
  return more;
}

function table(selector, headings, entries, row, first = FIRST_ROWS) {
  const body = make("tbody"), more = unfolding(body, entries, row, first);
  const head = headings && make("thead", make("tr", headings.map((text, i) => make(i ? "th.number" : "th", text))));
  return [make(selector, head, body), more];
}

const factTable = (rows) =>
  table("table.facts", null, rows, (row) => make("tr", row.map((cell) => make("td", visible(cell, true)))), 30);
