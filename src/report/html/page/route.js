// All state lives in the address, so every view has a link and the back button works.
//
// `path` and `fn` are the scope. Like the filters, they hold in every view. `file` is only the file
// that the Source view shows while no mutant is chosen.

const FILTERS = ["verdict", "family", "search", "test", "alone"];

function currentRoute() {
  const route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // The terminal prints only the start of an id.
  const mutant = route.mutant && mutants.find(({ id }) => id.startsWith(route.mutant));
  if (mutant) route.mutant = mutant.id;
  // A bare link to a mutant shows it in its file.
  return { view: mutant ? "source" : "mutants", ...route };
}

let route = currentRoute();

function address(parts) {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

const amended = (change) => address({ ...route, ...change });

/** Another place, under the same filters. */
const elsewhere = (place) =>
  address({ ...Object.fromEntries(FILTERS.map((name) => [name, route[name]])), ...place });

/** Draws at once, since the next key may come before the `hashchange` event. */
function go(target) {
  location.assign(target);
  draw();
}

/** For typing and stepping, which would flood the history. */
function amend(change) {
  location.replace(amended(change));
  draw();
}
