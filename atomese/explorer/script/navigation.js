// Following links, and going back to a view exactly as it was left.

const KEPT_VIEWS = 100;
const view = byId("view");
const left = new Map(); // For each recent entry of the browser's history, how to bring its view back.
let entry, asked; // The id of the entry that is on show, and the search that belongs to it.

/** Keep the very elements that are on show, since they know which rows are unfolded. */
function leave(focused) {
  const parents = [view];
  // The results are kept only if they are still those of the search that led to this view.
  const isAsAsked = query.value === asked.typed && kind.value === asked.type;
  if (isAsAsked) parents.push(byId("results"));
  const children = parents.map((parent) => [parent, [...parent.childNodes]]);
  const scrolled = [document.scrollingElement, ...view.querySelectorAll(".parse"), ...(isAsAsked ? [finding, byId("results")] : [])];
  const places = scrolled.map((element) => [element, element.scrollLeft, element.scrollTop]);
  left.delete(entry);
  left.set(entry, () => {
    for (const [parent, kept] of children) parent.replaceChildren(...kept);
    focused?.focus({ preventScroll: true });
    for (const [element, x, y] of places) element.scrollTo(x, y);
  });
  if (left.size > KEPT_VIEWS) left.delete(left.keys().next().value);
}

/** Show the view that the address names, beside the search that led to it, or else one for its name. */
function arrive() {
  const atom = current(), piece = currentText();
  const name = piece?.typed ?? (atom >= 0 && isNode(atom) ? contents[atom] : "");
  if (!history.state?.id) history.replaceState({ typed: name, type: "", ...history.state, id: 1 + Math.random() }, "");
  const isSearched = entry && query.value === history.state.typed && kind.value === history.state.type;
  ({ id: entry, ...asked } = history.state);
  query.value = asked.typed;
  kind.value = asked.type;
  if (!isSearched) search();
  if (left.has(entry)) left.get(entry)();
  else {
    fill(view, piece ? textView(piece) : atom < 0 ? summaryView() : atomView(atom));
    scrollTo(0, 0);
    if (left.size) view.focus({ preventScroll: true });
  }
  const heading = name || (atom >= 0 && typeOf(atom).name);
  document.title = (heading ? `${heading} · ` : "") + data.title;
  for (const link of resultLinks()) link.ariaCurrent = link.hash === location.hash ? "page" : null;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link.hash === location.hash) {
    scrollTo(0, 0);
    view.focus({ preventScroll: true });
    return;
  }
  leave(event.isTrusted ? link : document.activeElement); // Enter in the search box clicks a result.
  const isResult = finding.contains(link) && !finding.matches(".missed");
  history.pushState(isResult ? { typed: query.value, type: kind.value } : null, "", link.hash);
  arrive();
});
addEventListener("popstate", () => {
  leave(document.activeElement);
  arrive();
});

history.scrollRestoration = "manual";
byId("title").append(visible(data.title, true));
arrive();
