// The view of one atom.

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

/** Say why a node's view lacks what others have. A text would have answered for it. */
function lack(node, details) {
  if (isScaffolding(node)) return typeOf(node).routine ? "It labels a stored text, or a kind of pair." : "It was never counted by itself.";
  if (textOf(node)) return null;
  if (details?.why) return `Its neighbours are unknown, because ${details.why}.`;
  return !details && (levelOf(node) || !isWhole) && "It is not among the commonest, so this page leaves out its details.";
}

function atomHeading(atom, sides) {
  const { name } = typeOf(atom), level = levelOf(atom);
  const kind = isNode(atom) && kindOf(atom).toLowerCase() !== name.toLowerCase() ? `${kindOf(atom)} (${name})` : name;
  return make("div", quiet(visible(kind, true)),
    make("h1", isNode(atom) ? nameOf(atom) : expression(atom)),
    make("div.figures",
      counts[atom] && figure(grouped(counts[atom]), level ? (counts[atom] === 1 ? "time seen" : "times seen") : "count"),
      sides && freedomFigures(level, sides)),
    level && classOfWord(atom));
}

/** Say so if a reader who counts a node's name in the text would get another number than its count. */
function otherCount(node, text) {
  const typed = contents[node].replaceAll(" · ", " "), { count } = text.find(typed);
  if (!count || count === counts[node]) return null;
  const link = make("a", { href: addressOfText(typed, text.number) }, plural(count, "time"));
  return make("p.other-count", "It stands ", link, ` in ${THE_TEXT}, if capitals, line breaks and cuts make no difference.`);
}

function atomView(atom) {
  const classNumber = data.grammar?.classes.findIndex(({ node }) => node === atom) ?? -1;
  if (classNumber >= 0) return classView(classNumber);
  const details = data.details[atom], why = isNode(atom) && lack(atom, details);
  const text = isNode(atom) && textOf(atom), found = text && text.findName(contents[atom]);
  const sides = details?.neighbours ?? (found?.count ? [found.side(true), found.side(false)] : null);
  const memberRow = ([position, member]) => make("tr", make("td", `${position}`), make("td", expression(member)));
  return [
    atomHeading(atom, sides),
    why && quiet(why),
    text && otherCount(atom, text),
    sides && neighbourCards(levelOf(atom), sides),
    found && quotesCard(found),
    isNode(atom) ? relationsCard(atom) : card("Members", table("table.facts", null, [...contents[atom].entries()], memberRow)),
    values[atom] && card("Values", factTable(values[atom])),
    incomingLinks(atom),
  ];
}
