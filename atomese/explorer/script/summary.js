// The view on which the page opens.

/** Pick a node that is worth a first look: a common word that is not a short one, or a hub. */
function suggestion() {
  const detailed = nodes.filter((node) => data.details[node] && !typeOf(node).routine && !isScaffolding(node));
  const isWordLike = (node) => /^(\p{L}{4,}|\p{Lo}{2,})$/u.test(contents[node]);
  const standsAlone = ([, , [commonest]]) => !/\p{Cased}/u.test(contents[commonest]);
  const isTelling = (node) =>
    isWordLike(node) && data.details[node].neighbours?.every((side) => !levelOf(node).characters || standsAlone(side));
  const isSubject = (node) => !typeOf(node).name.includes("Predicate");
  return detailed.find(isTelling) ?? detailed.find(isSubject) ?? detailed[0];
}

function thingsToTry() {
  const node = suggestion(), isText = data.levels.length > 0;
  if (node === undefined) return null;
  const shown = data.details[node].neighbours ? "what stands before and after it" : "what it is linked to";
  return card("What to try", make("ul",
    make("li", "Open ", token(node), ` to see ${shown}.`),
    make("li", `Type ${texts.length ? "any word or phrase" : isText ? "a piece of the text" : "a name"} into the search box.`),
    data.samples.length > 0 && make("li", "Select a box in the sample below, by touch or with the arrow keys, to see its values."),
    data.grammar && make("li", "Open one of the word classes below, to see which words the grammar treats alike.")));
}

function holdings() {
  const kept = data.types.map(() => 0);
  for (const type of types) kept[type]++;
  const row = ([i, { name, about, total }]) =>
    make("tr", make("td", visible(name), about && make("div.quiet", visible(about, true))),
      make("td.number", grouped(total)), make("td.number", grouped(kept[i])));
  return make("details", { open: !data.levels.length && "open" }, make("summary", "What is stored, and what this page leaves out"),
    make("p", "Everything is stored as atoms. An atom is a node, which has a name, or a link, which holds other atoms."),
    data.omissions.map((text) => make("p", text)),
    table("table.links", ["Type", "Atoms", "Here"], [...data.types.entries()], row, 20));
}

function summaryView() {
  return [
    make("div", make("h1", visible(data.title, true)), make("p.lead", visible(data.lead.join(" "), true))),
    thingsToTry(),
    data.samples.length > 0 && samplesCard(),
    data.grammar && grammarCards(),
    data.facts.length > 0 && card("How it was made", factTable(data.facts)),
    holdings(),
  ];
}
