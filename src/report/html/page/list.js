// The mutants in scope, by function, the most urgent first.

function listRow(mutant, previous) {
  const remark = mutant.known ? "known" : mutant.blocked && "blocked";
  const row = link(
    "a.row",
    () => amended({ mutant: mutant.id }),
    { "data-mutant": mutant.id, title: mutant.text },
    badge(mutant),
    make("code.faint.number", null, `${mutant.line}:${mutant.column}`),
    make("code.clipped", null, remark && make("span.faint", null, `(${remark}) `), mutant.text),
  );
  if (previous?.file === mutant.file && previous.function === mutant.function) return [row];
  const name = mutant.function && make("code", null, mutant.function);
  return [make("h2.group.clipped", null, name, make("span.faint", null, mutant.file.path)), row];
}

function listView() {
  const order = filtered(inScope()).sort((a, b) => a.urgency - b.urgency);
  const { element, reveal } = paged(order, listRow);
  return {
    element: order.length ? element : nothing("No mutant matches."),
    holds: plural(order.length, "mutant"),
    order,
    select: (mutant) => reveal(order.indexOf(mutant)),
  };
}
