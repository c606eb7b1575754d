// What stands around a piece of text: its neighbours and its quotations.

const SHOWN_SPELLINGS = 6;

const figure = (value, label) => make("div", make("b", value), make("span.quiet", label));

const freedomFigures = ({ noun }, [after, before]) => [
  figure(grouped(before[0]), `different ${noun}s before it (backward freedom)`),
  figure(grouped(after[0]), `different ${noun}s after it (forward freedom)`),
];

/** Show one side. Neighbours from the counts are nodes and have an MI, and those from the text are names. */
function side(way, heading, level, [freedom, , others, amounts, mi]) {
  const row = (i) => make("tr", make("td", mi ? token(others[i]) : symbolLink(others[i], level)),
    make("td.share", make("i", { style: `width:${(100 * amounts[i]) / (Number(amounts[0]) || 1)}%` })),
    make("td.number", grouped(amounts[i])), mi && make("td.number", mi[i]?.toFixed(2).replace("-", "−") ?? "–"));
  const extent = freedom > others.length && make("span.quiet", ` the commonest ${others.length} of ${grouped(freedom)}`);
  const headings = [level.noun, "", "times", ...(mi ? ["MI"] : [])];
  const rows = others.length ? table("table", headings, [...others.keys()], row, 10) : quiet("None was seen.");
  return make(`section.${way}`, make("h2", heading, extent), rows);
}

function neighbourCards(level, [after, before]) {
  const isCounted = Boolean(after[4]);
  return [
    make("div.pair", side("backward", "Before it", level, before), side("forward", "After it", level, after)),
    quiet(isCounted ? "MI is the mutual information in bits. It is above 0 where two meet more often than by chance. " : `These are read from ${THE_TEXT}. `,
      `The branching entropy says how hard a neighbour is to guess: ${before[1].toFixed(2)} bits before it, and ${after[1].toFixed(2)} after it.`),
  ];
}

function quotesCard(found) {
  if (!found.count) return card("In the text", quiet(`It does not stand by itself in ${THE_TEXT}.`));
  const quote = (span) => {
    const [name, left, middle, right] = found.quote(span);
    return make("div.quote", { dir: direction(middle + right), tabindex: "-1" },
      make("span", visible(left, true)), make("mark", visible(middle, true)), visible(right, true),
      make("span.quiet", visible(name, true)));
  };
  const spellings = found.spellings();
  const written = spellings.slice(0, SHOWN_SPELLINGS).map(([name, amount]) => `“${name}” ${plural(amount, "time")}`);
  if (spellings.length > SHOWN_SPELLINGS) written.push(`and in ${plural(spellings.length - SHOWN_SPELLINGS, "other way")}`);
  const list = make("div"), more = unfolding(list, found.spans, quote, FIRST_ROWS);
  return card("In the text", spellings.length > 1 && make("p.spellings", visible(`It is written ${written.join(", ")}.`, true)), list, more);
}

/** The view of a piece of text that need not be any node's name. */
function textView({ typed, text }) {
  const found = text.find(typed), sides = [found.side(true), found.side(false)];
  return [
    make("div", quiet("a piece of the text, in any case"), make("h1", visible(typed, typed === typed.trim())),
      make("div.figures", figure(grouped(found.count), `${found.count === 1 ? "time" : "times"} in ${THE_TEXT}`), freedomFigures(text.level, sides))),
    neighbourCards(text.level, sides),
    quotesCard(found),
  ];
}
