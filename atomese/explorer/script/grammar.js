// A grammar's classes, and its parses drawn as arrows.

const FIRST_CLASS_WORDS = 12;

const classLink = (number) => {
  const { node } = data.grammar.classes[number];
  return make("a", linkTo(node), nameOf(node));
};
const isClass = (node) => Boolean(data.grammar) && typeOf(node).name === "WordClass";
const classWord = (name) => symbolLink(name, data.levels[data.grammar.level]);
const classWords = (number) => spaced(data.grammar.classes[number].words.slice(0, FIRST_CLASS_WORDS).map(classWord));

function classOfWord(node) {
  const number = data.details[node]?.class ?? -1;
  return number >= 0 && make("p.classmates", "The grammar puts it in ", classLink(number), ": ", classWords(number));
}

function classView(number) {
  const { node, size, words } = data.grammar.classes[number];
  const list = make("ul.neighbours.classmates");
  const more = unfolding(list, words, (name) => make("li", classWord(name)), MORE_ROWS);
  return [
    make("div", quiet("words that the grammar treats alike"), make("h1", nameOf(node)),
      make("div.figures", figure(grouped(size), size === 1 ? "word" : "words"))),
    card(words.length < size ? `The commonest ${grouped(words.length)}` : "Its words, the commonest first", list, more),
  ];
}

/** Draw a parse on a grid in which each word has two columns, so that an arrow joins two middles. */
function parseDrawing({ name, leftOut, words, nodes: atoms, classes, heads, cost, accepted }) {
  const heights = words.map(() => 0); // Of the arrows so far over the gap after each word.
  const links = heads.map((head, word) => ({ head, word })).filter(({ head }) => head !== null);
  const length = ({ head, word }) => Math.abs(head - word);
  const arcs = [...links].sort((a, b) => length(a) - length(b)).map(({ head, word }) => {
    const i = Math.min(head, word), j = Math.max(head, word);
    const height = Math.max(...heights.slice(i, j)) + 1;
    heights.fill(height, i, j);
    return make(`i.arc.${word < head ? "to-start" : "to-end"}`, { style: `grid-column:${2 * i + 2}/${2 * j + 2};height:${0.3 + 0.6 * height}rem` });
  });
  const root = heads.indexOf(null);
  const rootMark = make("span.root", { style: `grid-column:${2 * root + 1}/span 2;height:${1.9 + 0.6 * Math.max(...heights)}rem` }, "root");
  const columns = words.map((word, i) =>
    make("div", { style: `grid-column:${2 * i + 1}/span 2` },
      atoms[i] < 0 ? visible(word) : make("a.token", linkTo(atoms[i]), visible(word)),
      classes[i] !== null && make("small", classLink(classes[i]))));
  const described = [`root ${words[root]}`, ...links.map(({ head, word }) => `${words[head]} → ${words[word]}`)].join(", ");
  const verdict = `${accepted ? "accepted" : "not accepted"}, ${cost.toFixed(1)} bits`;
  const caption = [name, leftOut && `without its last ${plural(leftOut, "word")}`, verdict].filter(Boolean).join(" · ");
  return [
    make("h3.quiet", visible(caption, true)),
    make("div.parse", { dir: direction(words.join("")), role: "group", "aria-label": `Links: ${described}` }, arcs, rootMark, columns),
  ];
}

function grammarCards() {
  const { classes, parses } = data.grammar;
  const row = (number) =>
    make("tr", make("td", classLink(number)), make("td", classWords(number)), make("td.number", plural(classes[number].size, "word")));
  return [
    parses.length > 0 && card("Parses",
      make("p", "In a parse, an arrow leads from each word to those that depend on it. The root depends on no other word. ",
        "A sentence is accepted if the grammar has seen such arrows and such a row of classes, which does not prove it good or bad. ",
        "The bits measure its surprise at the sentence, so fewer bits mean a likelier one."),
      parses.map(parseDrawing)),
    card("Word classes",
      make("p", "A class holds words that are used in the same places. The classes were not given names, so each shows its commonest words."),
      table("table.links.classes", null, [...classes.keys()], row, 10)),
  ];
}
