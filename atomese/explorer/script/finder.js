// The search box and its list of results.

const FIRST_RESULTS = 60;
const query = byId("query"), kind = byId("kind"), finding = byId("found");

const resultLinks = () => [...finding.querySelectorAll("#results a")];

/** Draw a result: a node, or a piece of text with its count. */
function result(entry) {
  const row = (address, name, kind, amount) =>
    make("a", address, { tabindex: "-1" }, name, make("span.quiet", visible(kind, true)), make("span.number", amount));
  if (typeof entry !== "number") {
    const { typed, text, count } = entry;
    const kind = texts.length > 1 ? `in the text, by ${text.level.noun}s` : "in the text";
    return row({ href: addressOfText(typed, text.number) }, visible(typed, typed === typed.trim()), kind, grouped(count));
  }
  const ofClass = data.grammar?.classes.find(({ node }) => node === entry);
  if (ofClass) return row(linkTo(entry), nameOf(entry), "word class", plural(ofClass.size, "word"));
  const amount = counts[entry] ? grouped(counts[entry]) : !levelOf(entry) && plural(incoming[entry], "link");
  return row(linkTo(entry), nameOf(entry), kindOf(entry), amount);
}

/** Count what was typed in each text, unless a node of that name has the same count already. */
function piecesOfText(typed, type, exact) {
  const searched = texts.filter((text) => type === null || data.types[type].level === text.number);
  const counted = searched.map((text) => ({ typed: text.level.characters ? typed : typed.trim(), text, count: text.find(typed).count }));
  return counted.filter(({ text, count }) => count && !exact.some((node) => levelOf(node) === text.level && counts[node] === count));
}

/** Return what to say about a search, what to list, and whether the first of that is the answer. */
function answer(typed, type) {
  const among = candidates(type), { found, exact } = matches(typed, among);
  if (!typed) return { status: found.length ? "The commonest" : "There is nothing to search.", found, answers: true };
  const pieces = piecesOfText(typed, type, exact);
  if (exact.length || pieces.length) {
    const named = exact.filter((node) => !isScaffolding(node));
    const all = [...named, ...pieces, ...found.slice(named.length)];
    return { status: `${grouped(all.length)} found`, found: all, answers: true };
  }
  const unfiltered = type !== null && answer(typed, null);
  if (unfiltered?.answers) {
    const showAll = button("Search all types", () => {
      kind.value = "";
      search();
      query.focus();
    });
    const hidden = `The filter “${plainName(data.types[type])}” hides it.`;
    return { status: [visible(hidden, true), " ", showAll], found: found.length ? found : unfiltered.found.slice(0, NEAREST) };
  }
  // Names in a graph are seldom typed whole.
  if (found.length && !hasCounts) return { status: `${grouped(found.length)} found`, found, answers: true };
  if (found.length) return { status: `${whyMissing(type)} Its letters are in these ${grouped(found.length)}:`, found };
  const near = nearest(typed.trim() || typed, among);
  return { status: `${whyMissing(type)}${near.length ? " The nearest are:" : ""}`, found: near };
}

function search() {
  const text = query.value.replaceAll("␣", " ");
  const { status, found, answers } = answer(text, kind.value ? Number(kind.value) : null);
  finding.classList.toggle("missed", !answers);
  const list = make("div"), more = unfolding(list, found, result, FIRST_RESULTS);
  list.firstChild?.removeAttribute("tabindex"); // Tab passes the list in one step, and the arrows walk it.
  fill(byId("status"), status);
  fill(byId("results"), list, more);
  // On a phone the results are a strip at the top of the page.
  for (const scrolled of [finding, byId("results"), window]) scrolled.scrollTo(0, 0);
}

/** Return what a key moves the focus to, if anything. */
function nextFocus({ key, target }) {
  const stops = [query, ...resultLinks(), ...finding.querySelectorAll("#results button:not([hidden])")];
  const at = stops.indexOf(target);
  if (key === "/") return at !== 0 && query;
  if (key === "ArrowDown") return at >= 0 && stops[at + 1];
  if (key === "ArrowUp") return at > 0 && stops[at - 1];
  return key === "Escape" && at > 0 && query;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const next = nextFocus(event);
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (event.key === "/") query.select();
});
byId("finder").onsubmit = (event) => {
  event.preventDefault();
  if (!finding.matches(".missed")) resultLinks()[0]?.click(); // What is only near is no answer.
};
query.oninput = kind.onchange = search;

for (const type of new Set(nodes.map((node) => types[node]))) {
  kind.append(make("option", { value: `${type}` }, plainName(data.types[type])));
}
