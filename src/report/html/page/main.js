// Draws the route, and turns keys into routes.

let view;
let viewKey;
let drawnAt;

function draw() {
  if (location.hash === drawnAt) return;
  drawnAt = location.hash;
  route = currentRoute();
  const mutant = mutantsById.get(route.mutant);
  // Choosing a mutant keeps the view, and with it the focus and the scroll position.
  const file = route.view === "source" && sourceFile();
  const key = JSON.stringify([file?.path, ...["view", "path", "fn", ...FILTERS].map((name) => route[name])]);
  if (key !== viewKey) {
    view?.close?.();
    view = route.view === "source" ? sourceView(file) : route.view === "tests" ? testsView() : listView();
    viewKey = key;
    byId("scope").replaceChildren(...scopeLine(view.holds));
    byId("view").replaceChildren(view.element);
    byId("view").scrollTop = 0;
    updateHeader();
    updateTree();
  }
  document.body.classList.toggle("has-mutant", Boolean(mutant));
  view.select?.(mutant);
  markCurrent(byId("view"), "data-mutant", mutant?.id)?.scrollIntoView({ block: "nearest" });
  byId("detail").replaceChildren(...(mutant ? mutantDetail(mutant) : runDetail()).filter(Boolean));
  byId("detail").scrollTop = 0;
}

function step(forward, wanted = () => true) {
  const order = forward ? view.order : view.order.toReversed();
  const next = order.slice(order.findIndex(({ id }) => id === route.mutant) + 1).find(wanted);
  if (next) amend({ mutant: next.id });
}

const ACTIONS = new Map([
  ["j", () => step(true)],
  ["k", () => step(false)],
  ["n", () => step(true, needsLook)],
  ["p", () => step(false, needsLook)],
  ["t", toggleTheme],
  ["/", () => byId("search").select()],
  ["Escape", closeDetail],
  ...Object.keys(VIEWS).map((name, index) => [`${index + 1}`, () => go(tabAddress(name))]),
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // The list of families keeps the focus after a choice, and would take a letter for another choice.
  if (event.target.id === "search") {
    if (["Escape", "Enter"].includes(event.key)) event.target.blur();
  } else if (ACTIONS.has(event.key)) {
    event.preventDefault();
    ACTIONS.get(event.key)();
  }
}

restoreTheme();
buildHeader();
buildTree();
draw();
// After a click on a link, `hashchange` may come later than the next input, and `popstate` comes at once.
addEventListener("popstate", draw);
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
