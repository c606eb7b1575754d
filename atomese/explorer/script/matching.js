// Which nodes match what was typed, and else why none does and what comes nearest.

const NEAREST = 8, LONGEST_COMPARED = 40;

const tight = (text) => text.replace(/\s+/g, "");
const isUncased = (text) => /\p{Lo}/u.test(text);

const keys = [], joinedKeys = []; // Filled in as nodes are first searched, so that the page opens quickly.
const keyOf = (node) => (keys[node] ??= fold(contents[node]).replaceAll(" · ", " "));
const isRunOfWords = (node) => typeOf(node).runs && !levelOf(node).numeric;
/** A run of words is named with spaces, but may be written without, as in Chinese or "said,". */
const joinedKeyOf = (node) => (isRunOfWords(node) ? (joinedKeys[node] ??= tight(keyOf(node))) : keyOf(node));

/** Return the nodes of one type, or of all the types that mean something to a reader. */
const candidates = (type) => nodes.filter((node) => (type === null ? !typeOf(node).inner : types[node] === type));

/** Return the nodes whose names hold a text, best first, and those of them that are that text. */
function matches(text, among) {
  const key = fold(text), trimmed = key.trim().replace(/\s+/g, " ") || key, joined = tight(key), uncased = isUncased(key);
  const EQUAL_RANKS = 4, ranks = Array.from({ length: 7 }, () => []), scaffolding = ranks.map(() => []);
  const rankOf = (node) => {
    if (!text || contents[node] === text) return 0;
    const name = keyOf(node);
    if (name === key) return 1;
    if (name === trimmed) return 2;
    if (joined && (isRunOfWords(node) || uncased) && joinedKeyOf(node) === joined) return 3;
    if (name.includes(trimmed)) return name.startsWith(trimmed) ? 4 : 5;
    return uncased && joinedKeyOf(node).includes(joined) ? 6 : -1;
  };
  for (const node of among) (isScaffolding(node) ? scaffolding : ranks)[rankOf(node)]?.push(node);
  const [equal, uncounted] = [ranks, scaffolding].map((each) => [].concat(...each.slice(0, EQUAL_RANKS)));
  // What was never counted comes last, unless it alone has the very name.
  const order = equal.length ? [...ranks, ...scaffolding] : [uncounted, ...ranks, ...scaffolding.slice(EQUAL_RANKS)];
  return { found: [].concat(...order), exact: [...equal, ...uncounted] };
}

/** Say why nothing answers to what was typed. A text settles that, and counts alone may not. */
function whyMissing(type) {
  const chosen = data.types[type];
  const levels = data.levels.filter((level, i) => !chosen || chosen.level === i);
  if (texts.some((text) => levels.includes(text.level))) return `That does not occur in ${THE_TEXT}.`;
  const counted = levels.filter((level) => level.order);
  const leftOut = (chosen ? [chosen] : data.types).map((each) => each.leftOut).filter((count) => count !== null);
  if (!counted.length) {
    return `That name ${leftOut.length ? "is not in this page, which leaves out the nodes with the fewest links" : "does not exist here"}.`;
  }
  const reach = ({ order, noun, minCount }) =>
    (order > 1 ? `runs of up to ${order} ${noun}s` : `single ${noun}s`) + (minCount > 1 ? ` that were seen ${minCount} times or more` : "");
  const most = leftOut.sort((a, b) => b - a)[0];
  return `That is not among the counts, which cover ${counted.map(reach).join(" and ")}. ` +
    (most ? `The page leaves out some that were seen ${plural(most, "time")} or less, and it` : "The page") + " holds no text to search.";
}

function editDistance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}

/** Return the nodes that are pieces of a text, longest first. Spaces and marks bound a word. */
function piecesOf(key, among) {
  const padded = (text) => ` ${text.replace(/[^\P{P}'-]/gu, " $& ").trim().replace(/\s+/g, " ")} `;
  const joined = tight(key), words = padded(key), uncased = isUncased(key);
  const isPiece = (node) => {
    const level = levelOf(node), name = keyOf(node);
    if (!level || level.characters) return key.includes(name);
    if (!level.numeric && (level.unspaced || uncased)) return joined.includes(joinedKeyOf(node));
    return words.includes(` ${name} `);
  };
  return among.filter(isPiece).sort((a, b) => keyOf(b).length - keyOf(a).length);
}

/** Return the nodes that are a few slips of the pen from a text, the fewest first. */
function spelledLike(key, among) {
  if (key.length > LONGEST_COMPARED) return [];
  const slack = Math.min(Math.ceil(key.length / 3), key.length - 1, 4);
  const isWorthComparing = (name) => {
    if (Math.abs(name.length - key.length) > slack) return false;
    let foreign = 0;
    for (const character of name) foreign += !key.includes(character);
    return foreign <= slack;
  };
  return among.filter((node) => isWorthComparing(keyOf(node))).map((node) => [node, editDistance(key, keyOf(node))])
    .filter(([, distance]) => distance <= slack).sort((a, b) => a[1] - b[1]).map(([node]) => node);
}

/** Return the nodes that come nearest to a text that names none. */
function nearest(text, among) {
  const key = fold(text), usable = among.filter((node) => !isScaffolding(node) && keyOf(node).trim());
  const pieces = piecesOf(key, usable), alike = spelledLike(key, usable);
  const ordered = isUncased(key) ? [pieces, alike] : [alike.slice(0, NEAREST / 2), pieces, alike];
  return [...new Set(ordered.flat())].slice(0, NEAREST);
}
