// The search box and its list of results.

const FIRST_RESULTS = 60, LONGEST_NAME = 199; // The page clips longer names.
const query = byId("query"), kind = byId("kind"), finding = byId("found");

const resultLinks = () => [...finding.querySelectorAll("#results a")];

function result(node) {
  const amount = counts[node] ? grouped(counts[node]) : !levelOf(node) && plural(incoming[node], "link");
  return make("a", linkTo(node), { tabindex: "-1" }, nameOf(node), make("span.quiet", visible(kindOf(node), true)), make("span.number", amount));
}

/** Return what to say about a search, and the nodes to list. */
function answer(text, type) {
  const among = candidates(type), { found, exact } = matches(text, among);
  if (!text) return [found.length ? "The commonest" : "There is nothing to search.", found];
  const total = `${grouped(found.length)} found`;
  if (exact) return [total, found];
  const unfiltered = type !== null && matches(text, candidates(null));
  if (unfiltered && (unfiltered.exact || (unfiltered.found.length && !found.length))) {
    const showAll = button("Search all types", () => {
      kind.value = "";
      search();
      query.focus();
    });
    const hidden = `The filter “${plainName(data.types[type])}” hides it.`;
    return [[visible(hidden, true), " ", showAll], found.length ? found : unfiltered.found.slice(0, NEAREST)];
  }
  if (found.length && !hasCounts) return [total, found]; // Names in a graph are seldom typed whole.
  const trimmed = text.trim() || text, { reasons, tooLong } = whyMissing(trimmed, type);
  if (found.length) return [`${reasons.join(" ")} It is part of these ${grouped(found.length)}:`, found];
  const near = nearest(trimmed, among, tooLong);
  return [`${reasons.join(" ")}${near.length ? " The nearest are:" : ""}`, near];
}

function search() {
  const text = query.value.replaceAll("␣", " ").slice(0, LONGEST_NAME);
  const [status, found] = answer(text, kind.value ? Number(kind.value) : null);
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
  resultLinks()[0]?.click();
};
query.oninput = kind.onchange = search;

for (const type of new Set(nodes.map((node) => types[node]))) {
  kind.append(make("option", { value: `${type}` }, plainName(data.types[type])));
}
