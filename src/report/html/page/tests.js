// What each test kills.

function remarkOn({ kills, alone }) {
  if (!run.knowsAllKillers || alone) return false;
  return kills ? make("span.badge.unreached", null, "none of its own") : make("span.badge.missed", null, "kills nothing");
}

function testsView() {
  const words = searchWords();
  const shown = tests.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  // With all killers known the weak tests are the news; without, a zero means little.
  shown.sort((a, b) => (run.knowsAllKillers ? a.alone - b.alone || a.kills - b.kills : b.kills - a.kills));
  const most = shown.reduce((most, test) => Math.max(most, test.kills), 1);
  const numbers = (...values) => values.map((value) => make("span.number", null, value));
  const row = (test) => [
    make(
      "a.row.test",
      { href: address({ view: "mutants", test: test.name }), title: test.name },
      make("span.clipped", null, remarkOn(test), " ", testName(test.name)),
      make("span.bar", null, test.kills > 0 && make("span.detected", { style: `width: ${(100 * test.kills) / most}%` })),
      numbers(test.kills, run.knowsAllKillers ? test.alone : "–"),
    ),
  ];
  const hint = run.knowsAllKillers
    ? "“Alone” counts the mutants that no other test kills."
    : "A mutant counts only for the first test that killed it. A whole run with --kill-matrix shows which tests add nothing.";
  const heading = make("div.row.test.heading", null, make("span", null, "Test"), numbers("", "Kills", "Alone"));
  const table = make("div", null, make("p.hint", null, hint), heading, paged(shown, row).element);
  return { element: shown.length ? table : nothing("No test matches."), holds: plural(shown.length, "test"), order: [] };
}
