// The page's data, and questions about it. An atom is its place in the columns of `data.atoms`.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { types, contents, counts, incoming, values } = data.atoms;

const isNode = (atom) => typeof contents[atom] === "string";
const typeOf = (atom) => data.types[types[atom]];
const levelOf = (atom) => data.levels[typeOf(atom).level];
const isWhole = types.length === data.total;
const hasCounts = data.levels.some((level) => level.order);

/** Tell whether a node is there only to hold a stored text, beside others that were counted. */
const isScaffolding = (node) => hasCounts && !counts[node] && (typeOf(node).routine || Boolean(levelOf(node)));

/** Return the everyday name of a type, or else its own. */
function plainName(type) {
  const level = data.levels[type.level];
  if (!level) return type.name;
  if (level.characters) return "characters";
  if (!type.runs) return level.noun;
  return level.noun === "word" ? "phrase" : `run of ${level.noun}s`;
}

const kindOf = (node) =>
  levelOf(node)?.characters && [...contents[node]].length === 1 ? "character" : plainName(typeOf(node));

// The commonest come first. The largest counts are strings, which subtraction converts.
const nodes = [...types.keys()].filter(isNode).sort((a, b) => counts[b] - counts[a] || incoming[b] - incoming[a]);

const holders = new Map();
contents.forEach((members, link) => {
  if (isNode(link)) return;
  for (const member of new Set(members)) {
    if (!holders.has(member)) holders.set(member, []);
    holders.get(member).push(link);
  }
});
const holdersOf = (atom) => holders.get(atom) ?? [];

/** Return the atom that the address names, or -1. */
function current() {
  const atom = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : -1;
  return atom < types.length ? atom : -1;
}

/** Return the address of the view of a piece of one level's text. */
const addressOfText = (typed, level) => `#${new URLSearchParams({ text: typed, level })}`;

/** Return the piece of text that the address names, with its level's text, or null. */
function currentText() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const text = texts.find(({ number }) => `${number}` === fields.get("level"));
  return text && fields.get("text") ? { typed: fields.get("text"), text } : null;
}

let symbolNodes; // For each level, its single symbols by name.
function nodeNamed(name, level) {
  if (!symbolNodes) {
    symbolNodes = new Map(data.levels.map((each) => [each, new Map()]));
    for (const node of nodes) if (!typeOf(node).runs) symbolNodes.get(levelOf(node))?.set(contents[node], node);
  }
  return symbolNodes.get(level).get(name);
}
