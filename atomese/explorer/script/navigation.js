// Following links, and going back to a view exactly as it was left.

const KEPT_VIEWS = 100;
const view = byId("view");
const left = new Map(); // For each recent entry of the browser's history, how to bring its view back.
let entry; // The id of the entry that is on show.

/** Keep the very elements that are on show, since they know which rows are unfolded. */
function leave(focused) {
  const parents = [view, byId("status"), byId("results")].map((parent) => [parent, [...parent.childNodes]]);
  const scrolled = [document.scrollingElement, finding, byId("results"), ...view.querySelectorAll(".parse")];
  const places = scrolled.map((element) => [element, element.scrollLeft, element.scrollTop]);
  const typed = query.value, type = kind.value;
  left.delete(entry);
  left.set(entry, () => {
    for (const [parent, children] of parents) parent.replaceChildren(...children);
    query.value = typed;
    kind.value = type;
    focused?.focus({ preventScroll: true });
    for (const [element, x, y] of places) element.scrollTo(x, y);
  });
  if (left.size > KEPT_VIEWS) left.delete(left.keys().next().value);
}

function arrive() {
  const atom = current();
  if (!history.state) history.replaceState({ id: Math.random() }, "");
  entry = history.state.id;
  if (left.has(entry)) left.get(entry)();
  else {
    fill(view, atom < 0 ? summaryView() : atomView(atom));
    scrollTo(0, 0);
    if (left.size) view.focus({ preventScroll: true });
  }
  document.title = (atom < 0 ? "" : `${isNode(atom) ? contents[atom] : typeOf(atom).name} · `) + data.title;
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
  history.pushState(null, "", link.hash);
  arrive();
});
addEventListener("popstate", () => {
  leave(document.activeElement);
  arrive();
});

history.scrollRestoration = "manual";
byId("title").append(visible(data.title, true));
search();
arrive();
