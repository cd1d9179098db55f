// All about one mutant, or about the run when none is chosen.

const KEYS = [
  ["j k", "next or previous mutant"],
  ["n p", "next or previous miss"],
  ["1 2 3", "mutants, source, tests"],
  ["/", "search"],
  ["t", "light or dark"],
  ["Esc", "back to this page"],
];

const part = (title, ...body) => make("section", null, make("h3", null, title), ...body);
const bullets = (items) => make("ul", null, items.map((item) => make("li", null, item)));
const pairs = (rows) => make("div.pairs", null, rows.flat().map((cell) => make("span", null, cell)));

/** A few, and a button for the rest. */
function folded(items, show) {
  const FEW = 5;
  if (items.length <= FEW + 1) return bullets(items.map(show));
  const unfold = () => all.replaceWith(bullets(items.map(show)));
  const more = make("button", { type: "button", click: unfold }, `and ${items.length - FEW} more`);
  const all = bullets([...items.slice(0, FEW).map(show), more]);
  return all;
}

function testLink(number) {
  const test = run.tests[number];
  return make("a.link", { href: address({ view: "mutants", test }), title: "List its kills" }, testName(test));
}

const mutantLink = (mutant) =>
  make("a.link", { href: amended({ mutant: mutant.id }) }, make("code", null, `${mutant.line}:${mutant.column} ${mutant.text}`));

function runBy({ runners, runnerCount }) {
  const cut = runners.length < runnerCount && make("p.faint", null, `This report names only ${runners.length} of them.`);
  return part(`Run by ${plural(runnerCount, "test")}`, folded(runners, testLink), cut);
}

function diffBlock(diff) {
  const tones = { "+": ".detected", "-": ".missed" };
  return make("pre.diff", null, diff.split("\n").map((line) => make(`div${tones[line[0]] ?? ".faint"}`, null, line)));
}

function toPaste(text) {
  const shown = make("pre", null, text);
  async function copy({ currentTarget: button }) {
    // A page served over plain HTTP has no clipboard; the selection is there for Ctrl-C.
    getSelection().selectAllChildren(shown);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  }
  return make("div.paste", null, shown, make("button", { type: "button", click: copy }, "Copy"));
}

const closeDetail = () => amend({ mutant: "", file: route.view === "source" && sourceFile()?.path });

function mutantDetail(mutant) {
  const { id, verdict, evidence, killers, runners, family, blocked, advice, suggested } = mutant;
  const alike = causes.get(mutant.cause)?.filter((other) => other !== mutant) ?? [];
  const place = `${mutant.file.path}:${mutant.line}:${mutant.column}`;
  const facts = [family, `${mutant.engine} engine`, mutant.reused && "reused", mutant.known && "known miss"];
  return [
    make("button.close", { type: "button", "aria-label": "Close", title: "Close (Esc)", click: closeDetail }, "✕"),
    make("p", null, badge(mutant), " ", make("span.faint", null, verdicts.get(verdict).meaning)),
    make("h2", null, mutant.text),
    make("p", null, make("a.link", { href: amended({ view: "source" }), title: "A link to this mutant" }, place)),
    make("p.faint", null, facts.filter(Boolean).join(" · ")),
    ...(mutant.alerts ?? []).map((alert) => make("p.alert", null, alert)),
    mutant.diff && part("Change", diffBlock(mutant.diff)),
    advice && part("To close it", advice.map((line) => make("p", null, line))),
    suggested && part(run.suggested, toPaste(suggested)),
    alike.length > 0 && part("Misses of the same cause", folded(alike, mutantLink)),
    killers.length > 0 && part("Detected by", folded(killers, testLink)),
    evidence && part(verdict === "unviable" ? "Compiler error" : "Evidence", make("pre", null, evidence)),
    blocked && part("Tried to reach", bullets(blocked.map((target) => make("code", null, target)))),
    runners.length > killers.length && runBy(mutant),
    part("Run it again", toPaste(`nsmut replay ${id}`)),
    family !== "hand_written" && part("Skip it", toPaste(`// nsmut: skip(${family}) REASON`)),
  ];
}

function runDetail() {
  const { nsmut, rustc, commit } = run.versions;
  const versions = [["nsmut", nsmut], ["rustc", rustc], ["commit", commit?.slice(0, 12)]].filter(([, value]) => value);
  const lines = ([path, first, last, reason]) =>
    [make("code", null, `${path}:${first}${last > first ? `-${last}` : ""}`), `: ${reason}`];
  const file = ([path, reason]) => [make("code", null, wrappable(path)), `: ${reason}`];
  const timings = make("div.pairs.timings", null, run.timings.flat().map((cell) => make("span", null, cell)));
  const keys = KEYS.map(([names, does]) => [names.split(" ").flatMap((name) => [make("kbd", null, name), " "]), does]);
  return [
    route.mutant && make("p.alert", null, `This run has no mutant ${route.mutant}.`),
    make("h2", null, `Score: ${run.score}`),
    make("p", null, `${run.counts}.`),
    run.unchecked.length > 0 && part("Changed lines that were not judged", bullets(run.unchecked.map(lines))),
    run.leftOut.length > 0 && part("Files without a mutant", folded(run.leftOut, file)),
    part("Keys", pairs(keys)),
    part("Timings", timings),
    part("Versions", pairs(versions)),
  ];
}
