// A file with its mutants in place. Lines are made a block at a time, as they come into sight.

const BLOCK = 100;
const LINE_HEIGHT = 20;
const SYNTAX = ["", ".comment", ".literal", ".keyword"];
const TOKENS = new RegExp(
  [
    /(\/\/.*|\/\*[^]*?\*\/)/,
    /(\b[bc]?r(?<hashes>#*)"[^]*?"\k<hashes>|"(?:\\[^]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\])'|\b\d\w*)/,
    /\b(?:as|async|await|break|const|continue|crate|dyn|else|enum|extern|false|fn|for|if|impl|in|let)\b/,
    /\b(?:loop|match|mod|move|mut|pub|ref|return|self|static|struct|super|trait|true|type|unsafe|use|where|while)\b/,
  ].map((part) => part.source).join("|"),
  "g",
);

/** Each line of a file, with an index into `SYNTAX` for each of its characters. */
function colouredLines(source) {
  const syntax = new Uint8Array(source.length);
  for (const { 0: token, 1: comment, 2: literal, index } of source.matchAll(TOKENS)) {
    syntax.fill(comment ? 1 : literal ? 2 : 3, index, index + token.length);
  }
  let next = 0;
  return source.replace(/\n$/, "").split("\n").map((text) => {
    const start = next;
    next += text.length + 1;
    return { text, syntax: syntax.subarray(start, next - 1) };
  });
}

/** The characters of a line that a mutant replaces. */
function extent({ span: [first, from, last, to] }, number, text) {
  if (number < first || number > last) return [0, 0];
  return [number === first ? from - 1 : Math.max(0, text.search(/\S/)), number === last ? to - 1 : text.length];
}

function code({ text, syntax }, number, here, chosen) {
  const marks = new Array(text.length).fill("");
  for (const mutant of here.filter(needsLook)) {
    marks.fill(`.marked.${toneOf(mutant)}`, ...extent(mutant, number, text));
  }
  const [from, to] = chosen ? extent(chosen, number, text) : [0, 0];
  const classes = (at) => SYNTAX[syntax[at]] + marks[at] + (at >= from && at < to ? ".chosen" : "");
  const pieces = [];
  for (let start = 0, end = 1; start < text.length; end += 1) {
    if (end < text.length && classes(end) === classes(start)) continue;
    pieces.push(make(`span${classes(start)}`, null, text.slice(start, end)));
    start = end;
  }
  return make("span.code", null, pieces);
}

function pin(mutant) {
  const title = `${mutant.verdict}: ${mutant.text}`;
  const label = needsLook(mutant) ? `→ ${mutant.replacement || "deleted"}` : mutant.kind === "detected" ? "✓" : "–";
  const attributes = { "data-mutant": mutant.id, title, "aria-label": title };
  return link(`a.badge.pin.${toneOf(mutant)}`, () => amended({ mutant: mutant.id }), attributes, label);
}

function sourceFile() {
  const chosen = mutantsById.get(route.mutant)?.file ?? files.get(route.file) ?? files.get(route.path);
  return chosen ?? filtered()[0]?.file;
}

function sourceView(file) {
  if (!file) return { element: nothing("No mutant matches."), holds: "", order: [] };
  const lines = (file.lines ??= colouredLines(file.source));
  const order = filtered().filter((mutant) => mutant.file === file);
  const byLine = Map.groupBy(order, (mutant) => Math.min(mutant.line, lines.length));
  const unchecked = run.unchecked.filter(([path]) => path === file.path);
  let chosen;

  function line(number) {
    const here = byLine.get(number) ?? [];
    const worst = here.toSorted((a, b) => a.urgency - b.urgency)[0];
    const reason = unchecked.find(([, first, last]) => number >= first && number <= last)?.[3];
    return make(
      `div.line${worst ? `.mutated.${toneOf(worst)}` : ""}${reason ? ".unchecked" : ""}`,
      // A line that wraps goes on under its own indentation.
      { "data-line": number, style: `--hang: ${Math.min(24, lines[number - 1].text.search(/[^ ]|$/) + 4)}` },
      make("span", reason ? { title: `Changed, but not judged: ${reason}` } : null, number),
      make("span", null, code(lines[number - 1], number, here, chosen), here.map(pin)),
    );
  }

  const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK) }, (_, index) => {
    const length = Math.min(BLOCK, lines.length - index * BLOCK);
    const numbers = Array.from({ length }, (_, offset) => index * BLOCK + offset + 1);
    return Object.assign(make("div", { style: `min-height: ${length * LINE_HEIGHT}px` }), { numbers });
  });
  const fill = (block) => block && !block.firstChild && block.append(...block.numbers.map(line));
  const near = (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && fill(target));
  const observer = new IntersectionObserver(near, { root: byId("view"), rootMargin: "600px" });
  blocks.forEach((block) => observer.observe(block));
  fill(blocks[0]);
  const element = make("div", null, blocks);

  function select(mutant) {
    const redrawn = [chosen, mutant].filter((one) => one?.file === file);
    chosen = mutant?.file === file ? mutant : undefined;
    for (const row of element.querySelectorAll(".line")) {
      const number = Number(row.dataset.line);
      if (!redrawn.some(({ span }) => number >= span[0] && number <= span[2])) continue;
      row.querySelector(".code").replaceWith(code(lines[number - 1], number, byLine.get(number) ?? [], chosen));
    }
    const target = chosen ?? (route.fn && file.mutants.find((one) => one.function === route.fn));
    if (!target) return;
    // The neighbours too, since they would move the line when they are filled.
    const block = Math.floor((target.line - 1) / BLOCK);
    [block - 1, block, block + 1].forEach((index) => fill(blocks[index]));
    const row = element.querySelector(`[data-line="${target.line}"]`);
    const [pane, box] = [byId("view").getBoundingClientRect(), row?.getBoundingClientRect()];
    if (box && (box.top < pane.top || box.bottom > pane.bottom - 60)) row.scrollIntoView({ block: "center" });
  }

  const holds = plural(order.length, "mutant") + (route.path === file.path ? "" : ` in ${file.path}`);
  return { element, holds, order, select, close: () => observer.disconnect() };
}
