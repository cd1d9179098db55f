// The mutants in scope: the most urgent first, and the misses of one cause together.

/** The piece of `text` around a word of the search. */
function excerpt(text, word) {
  const AROUND = 40;
  const start = text.toLowerCase().indexOf(word);
  const [from, end] = [Math.max(0, start - AROUND), start + word.length];
  const [before, after] = [text.slice(from, start), text.slice(end, end + AROUND)];
  return [from > 0 && "…", before, make("mark", null, text.slice(start, end)), after, end + AROUND < text.length && "…"];
}

/** Shows why the search found a mutant, where its row would not. */
function unlistedMatches(mutant) {
  return searchWords()
    .filter((word) => !listedText(mutant).includes(word))
    .map((word) => {
      const [label, text] = unlistedTexts(mutant).find(([, text]) => text.toLowerCase().includes(word));
      return make("span.match.faint", null, `${label}: `, excerpt(text, word));
    });
}

function listRow(mutant, previous) {
  const remark = remarkOf(mutant);
  const row = link(
    "a.row",
    () => amended({ mutant: mutant.id }),
    { "data-mutant": mutant.id },
    badge(mutant),
    make("code.faint.number", null, `${mutant.line}:${mutant.column}`),
    make("code", null, remark && make("span.faint", null, `(${remark}) `), mutant.text, unlistedMatches(mutant)),
  );
  if (previous?.file === mutant.file && previous.function === mutant.function) return [row];
  const name = mutant.function && make("code", null, wrappable(mutant.function));
  return [make("h2.group", null, name, make("span.faint", null, wrappable(mutant.file.path))), row];
}

function listView() {
  const order = filtered().sort((a, b) => a.urgency - b.urgency || (a.cause ?? 0) - (b.cause ?? 0));
  const { element, reveal } = paged(order, listRow);
  return {
    element: order.length ? element : nothing("No mutant matches."),
    holds: plural(order.length, "mutant"),
    order,
    select: (mutant) => reveal(order.indexOf(mutant)),
  };
}
