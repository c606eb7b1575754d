// The view of one atom.

const figure = (value, label) => make("div", make("b", value), make("span.quiet", label));

function side(way, heading, noun, [freedom, , atoms, amounts, mi]) {
  const row = (i) => make("tr", make("td", token(atoms[i])),
    make("td.share", make("i", { style: `width:${(100 * amounts[i]) / (Number(amounts[0]) || 1)}%` })),
    make("td.number", grouped(amounts[i])), make("td.number", mi[i]?.toFixed(2).replace("-", "−") ?? "–"));
  const extent = freedom > atoms.length && make("span.quiet", ` the commonest ${atoms.length} of ${grouped(freedom)}`);
  const rows = atoms.length ? table("table", [noun, "", "times", "MI"], [...atoms.keys()], row, 10) : quiet("None was seen.");
  return make(`section.${way}`, make("h2", heading, extent), rows);
}

function neighbourCards(noun, [after, before]) {
  return [
    make("div.pair", side("backward", "Before it", noun, before), side("forward", "After it", noun, after)),
    quiet("MI is the mutual information in bits. It is above 0 where two meet more often than by chance. ",
      `The branching entropy says how hard a neighbour is to guess: ${before[1].toFixed(2)} bits before it, and ${after[1].toFixed(2)} after it.`),
  ];
}

function quotesCard(found) {
  const quote = ([name, left, middle, right]) =>
    make("div.quote", { dir: direction(middle + right) },
      make("span", visible(left, true)), make("mark", visible(middle, true)), visible(right, true),
      make("span.quiet", visible(name, true)));
  const none = data.quoted ? "It was not found in the text that this page draws on." : "No text is stored.";
  return card("In the text", found.length ? found.map(quote) : quiet(none));
}

function incomingLinks(atom) {
  if (!incoming[atom]) return quiet("No link holds it.");
  const weight = (link) => Number(counts[link]) || holdersOf(link).reduce((sum, each) => sum + Number(counts[each]), 0);
  const links = holdersOf(atom).map((link) => [link, weight(link)]).sort((a, b) => b[1] - a[1]).map(([link]) => link);
  const row = (link) => make("tr", make("td", expression(link)), make("td.number", counts[link] && grouped(counts[link])));
  const ofType = (type) =>
    [make("h3", visible(data.types[type].name)), table("table.links", null, links.filter((link) => types[link] === type), row, 5)];
  return make("details.incoming", { open: !isNode(atom) && "open" },
    make("summary", `As stored: ${plural(incoming[atom], "link")} to it`),
    links.length < incoming[atom] && quiet(`This page has ${grouped(links.length)} of them.`),
    [...new Set(links.map((link) => types[link]))].map(ofType));
}

/** Say why a node's view lacks what others have. */
function lack(node, details) {
  if (isScaffolding(node)) return typeOf(node).routine ? "It labels a stored text, or a kind of pair." : "It was never counted by itself.";
  if (details?.why) return `Its neighbours are unknown, because ${details.why}.`;
  return !details && (levelOf(node) || !isWhole) && "It is not among the commonest, so this page leaves out its details.";
}

function atomHeading(atom, details) {
  const { name } = typeOf(atom), [after, before] = details?.neighbours ?? [];
  const classNumber = data.grammar?.classes.findIndex(({ node }) => node === atom) ?? -1;
  const kind = isNode(atom) && kindOf(atom).toLowerCase() !== name.toLowerCase() ? `${kindOf(atom)} (${name})` : name;
  return make("div", quiet(visible(kind, true)),
    make("h1", isNode(atom) ? nameOf(atom) : expression(atom)),
    make("div.figures",
      counts[atom] && figure(grouped(counts[atom]), levelOf(atom) ? (counts[atom] === 1 ? "time seen" : "times seen") : "count"),
      after && figure(grouped(before[0]), `different ${levelOf(atom).noun}s before it (backward freedom)`),
      after && figure(grouped(after[0]), `different ${levelOf(atom).noun}s after it (forward freedom)`)),
    classNumber >= 0 && make("p.classmates", "Its commonest words are ", classWords(classNumber)),
    details?.class !== undefined && make("p.classmates", "The grammar puts it in ", classLink(details.class), ": ", classWords(details.class)));
}

function atomView(atom) {
  const details = data.details[atom], why = isNode(atom) && lack(atom, details);
  const memberRow = ([position, member]) => make("tr", make("td", `${position}`), make("td", expression(member)));
  return [
    atomHeading(atom, details),
    why && quiet(why),
    details?.neighbours && neighbourCards(levelOf(atom).noun, details.neighbours),
    details?.quotes && quotesCard(details.quotes),
    isNode(atom) ? relationsCard(atom) : card("Members", table("table.facts", null, [...contents[atom].entries()], memberRow)),
    values[atom] && card("Values", factTable(values[atom])),
    incomingLinks(atom),
  ];
}
