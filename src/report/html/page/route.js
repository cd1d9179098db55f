// All state lives in the address, so every view has a link and the back button works.

const FILTERS = ["verdict", "family", "search"];

function currentRoute() {
  const route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // The terminal prints only the start of an id.
  const mutant = route.mutant && mutants.find(({ id }) => id.startsWith(route.mutant));
  if (mutant) route.mutant = mutant.id;
  // A bare link to a mutant shows it in its file.
  if (mutant && !route.view) return { ...route, view: "source", path: mutant.file.path };
  return { view: "mutants", ...route };
}

let route = currentRoute();

function address(parts) {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
}

const amended = (change) => address({ ...route, ...change });

/** Another place, under the same filters. */
const elsewhere = (place) =>
  address({ ...Object.fromEntries(FILTERS.map((name) => [name, route[name]])), ...place });

/** For typing and stepping, which would flood the history. */
function amend(change) {
  location.replace(amended(change));
  // The next key may come before the `hashchange` event.
  route = currentRoute();
}

const searchWords = () => (route.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);

function searchedText(mutant) {
  const killers = mutant.killers.map((test) => tests[test].name);
  const parts = [mutant.id, nameOf(mutant), mutant.function, mutant.evidence, killers, mutant.blocked];
  return (mutant.searched ??= parts.join(" ").toLowerCase());
}

function filtered(some) {
  const wanted = route.verdict?.split(",");
  const words = searchWords();
  return some.filter(
    (mutant) =>
      (!wanted || wanted.includes(mutant.verdict) || (mutant.blocked && wanted.includes("blocked"))) &&
      (!route.family || mutant.family === route.family) &&
      words.every((word) => searchedText(mutant).includes(word)),
  );
}

function inScope() {
  const { path, fn } = route;
  const test = run.tests.indexOf(route.test);
  return mutants.filter(
    ({ file, killers, function: name }) =>
      (!path || file.path === path || file.path.startsWith(`${path}/`)) &&
      (!fn || name === fn) &&
      (!route.test || killers.includes(test)),
  );
}
