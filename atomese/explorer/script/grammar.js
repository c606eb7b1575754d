// A grammar's classes, and its parses drawn as arcs.

const classLink = (number) => {
  const { node } = data.grammar.classes[number];
  return make("a", linkTo(node), nameOf(node));
};
const classWords = (number) => spaced(data.grammar.classes[number].words.map(token));

/** Draw a parse on a grid in which each word has two columns, so that an arc joins two middles. */
function parseDrawing({ name, leftOut, words, nodes: atoms, classes, edges, cost, accepted }) {
  const heights = words.map(() => 0); // Of the arcs so far over the gap after each word.
  const arcs = [...edges].sort(([a, b], [c, d]) => b - a - (d - c)).map(([i, j]) => {
    const height = Math.max(...heights.slice(i, j)) + 1;
    heights.fill(height, i, j);
    return make("i.arc", { style: `grid-column:${2 * i + 2}/${2 * j + 2};height:${0.6 * height}rem` });
  });
  const columns = words.map((word, i) =>
    make("div", { style: `grid-column:${2 * i + 1}/span 2` },
      atoms[i] < 0 ? visible(word) : make("a.token", linkTo(atoms[i]), visible(word)),
      classes[i] !== null && make("small", classLink(classes[i]))));
  const described = edges.map(([i, j]) => `${words[i]} – ${words[j]}`).join(", ");
  const verdict = `${accepted ? "accepted" : "not accepted"}, ${cost.toFixed(1)} bits`;
  const caption = [name, leftOut && `without its last ${plural(leftOut, "word")}`, verdict].filter(Boolean).join(" · ");
  return [
    make("h3.quiet", visible(caption, true)),
    make("div.parse", { dir: direction(words.join("")), role: "group", "aria-label": `Links: ${described}` }, arcs, columns),
  ];
}

function grammarCards() {
  const { classes, parses } = data.grammar;
  const row = (number) =>
    make("tr", make("td", classLink(number)), make("td", classWords(number)), make("td.number", plural(classes[number].size, "word")));
  return [
    parses.length > 0 && card("Parses",
      make("p", "In a parse, an arc joins each word to the word that it depends on. ",
        "The grammar accepts a sentence if it knows every arc, and the order of the words' classes. ",
        "The bits measure its surprise at the sentence, so fewer bits mean a likelier one."),
      parses.map(parseDrawing)),
    card("Word classes",
      make("p", "A class holds words that are used in the same places. The classes were not given names, so each shows its commonest words."),
      table("table.links.classes", null, [...classes.keys()], row, 10)),
  ];
}
