// Which nodes match what was typed, and else why none does and what comes nearest.

const NEAREST = 8, LONGEST_COMPARED = 40;

/** Fold away what a reader would not take for a difference, such as case and curly quotes. */
const fold = (text) =>
  text.toLowerCase().normalize().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').replaceAll("ς", "σ").replaceAll(" · ", " ");
const tight = (text) => text.replace(/\s+/g, "");
const isUncased = (text) => /\p{Lo}/u.test(text);

const keys = [], joinedKeys = []; // Filled in as nodes are first searched, so that the page opens quickly.
const keyOf = (node) => (keys[node] ??= fold(contents[node]));
const isRunOfWords = (node) => typeOf(node).runs && !levelOf(node).numeric;
/** A run of words is named with spaces, but may be written without, as in Chinese or "said,". */
const joinedKeyOf = (node) => (isRunOfWords(node) ? (joinedKeys[node] ??= tight(keyOf(node))) : keyOf(node));

/** Return the nodes of one type, or of all. Each position of a text repeats its token's name. */
const candidates = (type) => nodes.filter((node) => (type === null ? typeOf(node).name !== "TokenInstance" : types[node] === type));

/** Return the nodes whose names hold a text, best first, and whether one of them is that text. */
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
  return { found: [].concat(...order), exact: equal.length + uncounted.length > 0 };
}

/** Return the least cost at which a row of items can be parted, where `cost` prices one part. */
function cheapestParting(items, cost) {
  const least = [0];
  for (let end = 1; end <= items.length; end++) {
    least[end] = Infinity;
    for (let start = Math.max(end - LONGEST_COMPARED, 0); start < end; start++) {
      least[end] = Math.min(least[end], least[start] + cost(items.slice(start, end)));
    }
  }
  return least[items.length];
}

/** Return how many symbols of a level a text has, at the least. An unknown stretch is one. */
function lengthIn(text, level) {
  if (level.characters) return [...text].length;
  const names = new Set(nodes.filter((node) => levelOf(node) === level && !typeOf(node).runs).map(keyOf));
  const known = (name) => (names.has(name) ? 1 : Infinity);
  const symbolsIn = (stretch) => {
    const mayHoldSeveral = !level.numeric && (level.unspaced || /\p{P}/u.test(stretch));
    const length = mayHoldSeveral ? cheapestParting(stretch, known) : 1;
    return length === Infinity ? 1 : length;
  };
  return cheapestParting(fold(text).split(/\s+/), (part) => (part.length > 1 ? known(part.join(" ")) : symbolsIn(part[0])));
}

/** Say why nothing of some types has a name: the page may lack it, or the space may. */
function absence(ofTypes, subject, minCount) {
  const leftOut = ofTypes.map((type) => type.leftOut).filter((count) => count !== null);
  const most = leftOut.sort((a, b) => b - a)[0];
  if (most) return `${subject} was seen at most ${plural(most, "time")}, or never. This page lists only the commoner ones.`;
  if (leftOut.length) return `${subject} is not in this page, which leaves out the nodes with the fewest links.`;
  if (minCount > 1) return `${subject} was never seen, or was deleted with all that was seen fewer than ${minCount} times.`;
  return `${subject} ${minCount ? "was never seen" : "does not exist here"}.`;
}

/** Say why no node is named like a text, and whether that is because the text is too long. */
function whyMissing(text, type) {
  const chosen = data.types[type];
  const levels = data.levels.filter((level, i) => level.order && (!chosen || chosen.level === i));
  if (!levels.length) return { reasons: [absence(chosen ? [chosen] : data.types, "That name", 0)], tooLong: false };
  const lengths = levels.map((level) => lengthIn(text, level));
  const reasons = levels.map((level, i) => {
    const { noun, order, characters } = level, length = lengths[i];
    if (length > order) {
      const asOne = level.unspaced ? `That is not one of the ${noun}s in this page. It takes` : "That has";
      return `${asOne} ${plural(length, noun)}, and ${order > 1 ? `only runs of up to ${order}` : `only single ${noun}s`} were counted.`;
    }
    const isRun = length > 1, isEither = isRun && level.unspaced;
    const fits = (each) => data.levels[each.level] === level && (characters || isEither || each.runs === isRun);
    const subject = isEither ? `That ${noun}, or run of ${noun}s,` : isRun ? `That run of ${noun}s` : `That ${noun}`;
    return absence(data.types.filter(fits), subject, isRun ? level.minCount : 1);
  });
  if (data.countedInPart) reasons.push("Only the start of the text was counted.");
  return { reasons, tooLong: levels.every((level, i) => lengths[i] > level.order) };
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
function nearest(text, among, piecesOnly) {
  const key = fold(text), usable = among.filter((node) => !isScaffolding(node) && keyOf(node).trim());
  const pieces = piecesOf(key, usable), alike = piecesOnly && pieces.length ? [] : spelledLike(key, usable);
  const ordered = isUncased(key) ? [pieces, alike] : [alike.slice(0, NEAREST / 2), pieces, alike];
  return [...new Set(ordered.flat())].slice(0, NEAREST);
}
