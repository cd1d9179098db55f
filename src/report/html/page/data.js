// The run, with the links between its parts that the views need.

const run = JSON.parse(document.getElementById("data").textContent);
const verdicts = new Map(run.verdicts.map(([name, kind, meaning]) => [name, { kind, meaning }]));
const files = new Map(run.files.map((file) => [file.path, file]));
const mutants = run.files.flatMap((file) => file.mutants);
const mutantsById = new Map(mutants.map((mutant) => [mutant.id, mutant]));

/** 0 for what most needs a look. */
function urgency({ kind, alerts, known, blocked }) {
  if (kind === "error" || alerts) return 0;
  if (kind === "missed") return known ? 2 : 1;
  if (blocked) return 3;
  return kind === "detected" ? 4 : 5;
}

const needsLook = (mutant) => mutant.urgency <= 2;

/** A set has a bit for each test, four to a hex digit. */
const testsIn = (set) => run.bits.filter((_, bit) => parseInt(set[bit >> 2] ?? "0", 16) & (1 << (bit & 3)));
const sets = new Map(Object.entries(run.sets).map(([number, set]) => [Number(number), testsIn(set)]));

for (const file of run.files) {
  for (const mutant of file.mutants) {
    Object.assign(mutant, { file, line: mutant.span[0], kind: verdicts.get(mutant.verdict).kind });
    const runners = sets.get(mutant.set);
    if (runners) Object.assign(mutant, { runners, runnerCount: runners.length });
    mutant.urgency = urgency(mutant);
  }
  file.mutants.sort((a, b) => a.line - b.line || a.column - b.column);
}

const causes = Map.groupBy(mutants, (mutant) => mutant.cause);
causes.delete(undefined);

const nameOf = (mutant) => `${mutant.file.path}:${mutant.line}:${mutant.column}: ${mutant.text}`;

function tally(some) {
  const counts = { detected: 0, missed: 0, unreached: 0, unscored: 0, error: 0 };
  for (const { verdict, kind } of some) counts[verdict === "unreached" ? verdict : kind] += 1;
  return { ...counts, scored: counts.detected + counts.missed + counts.unreached };
}

/** Rounded down, so that only a part without a miss shows 100. */
const percent = ({ detected, scored }) => (scored ? `${Math.floor((100 * detected) / scored)}%` : "–");
