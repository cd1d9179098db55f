// What each test kills of the mutants in scope. Here the search goes by the names of tests.

function killsByTest(some) {
  const tests = run.tests.map((name) => ({ name, kills: 0, alone: 0, runs: false }));
  for (const mutant of some) {
    for (const test of mutant.killers) tests[test].kills += 1;
    for (const test of mutant.runners) tests[test].runs = true;
    if (mutant.killers.length === 1) tests[mutant.killers[0]].alone += 1;
  }
  return tests;
}

function remarkOn({ kills, alone }, here) {
  if (!run.knowsAllKillers || alone) return false;
  return make(kills ? "span.badge.unreached" : "span.badge.missed", null, (kills ? "none of its own" : "kills nothing") + here);
}

/** Each test without a kill of its own can go, but not all of them. */
function coverWarning(some, tests) {
  const shared = some.filter(({ killers }) => killers.length > 0 && killers.every((test) => !tests[test].alone));
  const lost = `Deleting all of them would lose ${plural(shared.length, "kill")}, so delete one and run again.`;
  return shared.length > 0 && make("p.hint.alert", null, `Tests with no kill of their own cover for each other. ${lost}`);
}

function testsView() {
  const [words, some] = [searchWords(), filtered([])];
  const tests = killsByTest(some);
  const isNarrowed = some.length < mutants.length;
  const shown = tests.filter(
    ({ name, kills, runs }) => (!isNarrowed || kills || runs) && words.every((word) => name.toLowerCase().includes(word)),
  );
  // With all killers known the weak tests are the news; without, a zero means little.
  shown.sort((a, b) => (run.knowsAllKillers ? a.alone - b.alone || a.kills - b.kills : b.kills - a.kills));
  const most = shown.reduce((most, test) => Math.max(most, test.kills), 1);
  function row(test) {
    const kills = (alone) => amended({ view: "mutants", search: "", mutant: "", test: test.name, alone });
    const number = (count, href, title) => make(count ? "a.link.number" : "span.number", count ? { href, title } : null, count);
    return [
      make(
        "div.row.test",
        null,
        make("a", { href: kills("") }, remarkOn(test, isNarrowed ? " here" : ""), " ", testName(test.name)),
        make("span.bar", null, test.kills > 0 && make("span.detected", { style: `width: ${(100 * test.kills) / most}%` })),
        number(test.kills, kills(""), "List its kills"),
        run.knowsAllKillers ? number(test.alone, kills("1"), "List its own kills") : make("span.number", null, "–"),
      ),
    ];
  }
  const hint = run.knowsAllKillers
    ? "“Alone” counts the mutants that no other test kills."
    : "A mutant counts only for the first test that killed it. A whole run with --kill-matrix shows which tests add nothing.";
  const titles = [make("span", null, "Test"), make("span.gap"), ...["Kills", "Alone"].map((title) => make("span.number", null, title))];
  const hints = [make("p.hint", null, hint), run.knowsAllKillers && coverWarning(some, tests)];
  const table = make("div", null, hints, make("div.row.test.heading", null, titles), paged(shown, row).element);
  const holds = plural(shown.length, "test") + (isNarrowed ? ` of ${plural(some.length, "mutant")}` : "");
  return { element: shown.length ? table : nothing("No test matches."), holds, order: [] };
}
