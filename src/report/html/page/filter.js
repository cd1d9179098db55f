// Which mutants the scope and the filters leave.

const searchWords = () => (route.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);

/** What the list shows of a mutant. */
const listedText = (mutant) =>
  [nameOf(mutant), mutant.function, mutant.verdict, remarkOf(mutant)].join(" ").toLowerCase();

const remarkOf = (mutant) => (mutant.known ? "known" : mutant.blocked && "blocked");

/** What the search looks through besides, as pairs of a label and a text. */
function unlistedTexts({ id, family, killers, evidence, blocked, alerts, advice }) {
  const labelled = (label, texts) => (texts ?? []).filter(Boolean).map((text) => [label, text]);
  return [
    ...labelled("family", [family]),
    ...labelled("note", [...(alerts ?? []), ...(advice ?? [])]),
    ...labelled("detected by", killers.map((test) => run.tests[test])),
    ...labelled("evidence", [evidence]),
    ...labelled("tried to reach", blocked),
    ...labelled("id", [id]),
  ];
}

function searchedText(mutant) {
  mutant.searched ??= [listedText(mutant), ...unlistedTexts(mutant).map(([, text]) => text)].join(" ").toLowerCase();
  return mutant.searched;
}

/** The mutants in scope that pass the filters. */
function filtered(words = searchWords()) {
  const { path, fn, family } = route;
  const wanted = route.verdict?.split(",");
  const test = run.tests.indexOf(route.test);
  return mutants.filter(
    (mutant) =>
      (!path || mutant.file.path === path || mutant.file.path.startsWith(`${path}/`)) &&
      (!fn || mutant.function === fn) &&
      (!route.test || (mutant.killers.includes(test) && (!route.alone || mutant.killers.length === 1))) &&
      (!wanted || wanted.includes(mutant.verdict) || wanted.includes(remarkOf(mutant)) ||
        (mutant.blocked && wanted.includes("blocked"))) &&
      (!family || mutant.family === family) &&
      words.every((word) => searchedText(mutant).includes(word)),
  );
}
