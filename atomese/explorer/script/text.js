// The text that the page holds, in which any word or phrase can be found.

// In the copy that is searched, a word ends with white space or else with CUT, and a passage that
// does not run on into the next ends with BREAK.
const CUT = "\x01", BREAK = "\x00";
const QUOTED_LENGTH = 60;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Fold away what a reader would not take for a difference, such as case and curly quotes. */
const fold = (text) =>
  text.toLowerCase().normalize("NFD").replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').replaceAll("ς", "σ");
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Return the index of the last of some ascending numbers that is at most a value. */
function lastUpTo(ascending, value) {
  let low = 0, high = ascending.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

/** One level's text. A passage is a string of characters, or a list of words with their spaces. */
class LevelText {
  constructor({ level, labels, passages, runsOn }) {
    Object.assign(this, { number: level, level: data.levels[level], labels, passages, runsOn });
  }

  /** Join the passages, as written and folded. That waits for the first search, so the page opens quickly. */
  prepare() {
    if (this.folded !== undefined) return;
    const keys = new Map(), written = [], folded = [];
    const most = this.passages.reduce((sum, passage) => sum + passage.length + 1, 1);
    const writtenStarts = new Int32Array(most), foldedStarts = new Int32Array(most);
    const add = (symbol, key) => {
      const at = written.length;
      writtenStarts[at + 1] = writtenStarts[at] + symbol.length;
      foldedStarts[at + 1] = foldedStarts[at] + key.length;
      written.push(symbol);
      folded.push(key);
    };
    this.passageStarts = this.passages.map((passage, number) => {
      const start = writtenStarts[written.length];
      for (const symbol of passage) {
        if (!keys.has(symbol)) keys.set(symbol, fold(symbol) + (this.level.characters || /\s$/.test(symbol) ? "" : CUT));
        add(symbol, keys.get(symbol));
      }
      const end = this.runsOn[number] ? "\n" : BREAK;
      add(end, end);
      return start;
    });
    this.writtenStarts = writtenStarts.subarray(0, written.length + 1);
    this.foldedStarts = foldedStarts.subarray(0, written.length + 1);
    this.written = written.join("");
    this.folded = folded.join("");
  }

  /** Return the pattern of a text as a reader means it: wrapped anywhere, and cut in any way. */
  patternOfTyped(typed) {
    const { characters, unspaced, numeric } = this.level;
    const key = fold(typed);
    if (characters) {
      const wrapped = (character) => literal(character) + (UNSPACED.test(character) ? "\\n??" : "");
      return key.split(/(?<=\S)\s+(?=\S)/).map((part) => [...part].map(wrapped).join("")).join("\\s+");
    }
    const runsTogether = (character) => !numeric && (unspaced || UNSPACED.test(character));
    const isOptional = (character) => runsTogether(character) || (!numeric && /[\p{P}\p{S}]/u.test(character));
    const steps = [...key.matchAll(/(\s*)(\S)/gu)].map(([, space, character]) => ({ space, character }));
    if (!steps.length) return null;
    const body = steps.map(({ space, character }, i) => {
      if (!i) return literal(character);
      const mayDiffer = isOptional(character) || isOptional(steps[i - 1].character);
      const gap = mayDiffer ? `[${CUT}\\s]*` : space ? `[${CUT}\\s]+` : `${CUT}?`;
      return gap + literal(character);
    });
    const opening = runsTogether(steps[0].character) ? "" : `(?<![^${CUT}${BREAK}\\s])`;
    const closing = runsTogether(steps.at(-1).character) ? "(?!\\p{M})" : `(?=[${CUT}\\s])`;
    return opening + body.join("") + closing;
  }

  /** Return the pattern of a node's name: these very symbols, and no others. */
  patternOfName(name) {
    if (this.level.characters) return literal(fold(name));
    const words = fold(name).split(/ · |\s+/).filter(Boolean).map(literal);
    return words.length ? `(?<![^${CUT}${BREAK}\\s])${words.join(`[${CUT}\\s]+`)}(?=[${CUT}\\s])` : null;
  }

  /** Turn a place in the folded text into the place in the text as written. */
  placeOf(offset) {
    const symbol = lastUpTo(this.foldedStarts, offset), inside = offset - this.foldedStarts[symbol];
    const start = this.writtenStarts[symbol];
    let place = start;
    while (place < this.writtenStarts[symbol + 1] && fold(this.written.slice(start, place)).length < inside) place++;
    return place;
  }

  /** List the start and the end of each match, those that overlap included. */
  spansOf(pattern) {
    this.prepare();
    const spans = [], search = new RegExp(pattern ?? "[]", "gu");
    const isWhole = (offset) => !this.level.characters || this.foldedStarts[lastUpTo(this.foldedStarts, offset)] === offset;
    for (let match; (match = search.exec(this.folded)); ) {
      const end = match.index + match[0].length;
      if (isWhole(match.index) && isWhole(end)) spans.push([match.index, end]);
      search.lastIndex = match.index + (this.folded.codePointAt(match.index) > 0xffff ? 2 : 1);
    }
    return spans;
  }

  find(typed) {
    return new Occurrences(this, this.spansOf(this.patternOfTyped(typed)), false);
  }

  /** Find a node's name. Where capitals were counted apart, they must agree. */
  findName(name) {
    const { cased } = this.level, tight = (text) => text.normalize().replace(/ · |\s+/g, "");
    const agrees = ([start, end]) => tight(this.written.slice(this.placeOf(start), this.placeOf(end))) === tight(name);
    const spans = this.spansOf(this.patternOfName(name));
    return new Occurrences(this, cased ? spans.filter(agrees) : spans, cased);
  }
}

/** Return some names with how often each comes, the commonest first. */
function tally(names) {
  const amounts = new Map();
  for (const name of names) amounts.set(name, (amounts.get(name) ?? 0) + 1);
  return [...amounts].sort((a, b) => b[1] - a[1]);
}

/** The places at which something stands in one level's text. */
class Occurrences {
  constructor(text, spans, cased) {
    Object.assign(this, { text, spans, cased, count: spans.length });
  }

  /** Return the label of one place, and the text before, at and after it. */
  quote([start, end]) {
    const { text } = this, from = text.placeOf(start), to = text.placeOf(end);
    const flat = (part) => part.replace(/\s*\n\s*/g, " ").replace(/^\p{Cs}|\p{Cs}$/gu, "");
    const before = text.written.slice(Math.max(from - QUOTED_LENGTH, 0), from).split(BREAK).at(-1);
    const after = text.written.slice(to, to + QUOTED_LENGTH).split(BREAK)[0];
    return [text.labels[lastUpTo(text.passageStarts, from)], ...[before, text.written.slice(from, to), after].map(flat)];
  }

  spellings() {
    const { text } = this;
    return tally(this.spans.map(([start, end]) => text.written.slice(text.placeOf(start), text.placeOf(end)).replace(/\s+/g, " ")));
  }

  /** Return the symbol beside a place, or the rest of the word that the place is in, if there is one. */
  neighbour(place, isForward) {
    const { written, writtenStarts, level } = this.text;
    while (isForward ? place < written.length : place > 0) {
      const symbol = lastUpTo(writtenStarts, isForward ? place : place - 1);
      const far = writtenStarts[isForward ? symbol + 1 : symbol];
      const name = isForward ? written.slice(place, far) : written.slice(far, place);
      if (name === BREAK) return null;
      if (level.characters) return name === "\n" ? " " : name;
      if (name.trim()) return name.trim();
      place = far;
    }
    return null;
  }

  /** Count what stands on one side, in the form in which the page's data gives a node's neighbours. */
  side(isForward) {
    const names = this.spans.map((span) => this.neighbour(this.text.placeOf(span[isForward ? 1 : 0]), isForward));
    const found = names.filter((name) => name !== null).map((name) => (this.cased ? name : name.toLowerCase()));
    const rows = tally(found), amounts = rows.map(([, amount]) => amount);
    const entropy = amounts.reduce((sum, amount) => sum + (amount / found.length) * Math.log2(found.length / amount), 0);
    return [rows.length, entropy, rows.map(([name]) => name), amounts, null];
  }
}

const texts = data.texts.map((each) => new LevelText(each));
const textOf = (node) => texts.find((text) => text.level === levelOf(node));
const THE_TEXT = data.textIsWhole ? "the text" : "the start of the text, which this page holds";
