// The score, the filters and the tabs.

const VIEWS = { mutants: "Mutants", source: "Source", tests: "Tests" };

function toggleVerdict(name) {
  const wanted = new Set(route.verdict?.split(","));
  if (!wanted.delete(name)) wanted.add(name);
  amend({ verdict: [...wanted].join(",") });
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

function tabAddress(view) {
  const mutant = mutantsById.get(route.mutant);
  if (view !== "source") return amended({ view, test: "" });
  const file = mutant?.file ?? files.get(route.path) ?? filtered(inScope())[0]?.file;
  return amended({ view, path: file?.path, fn: file?.path === route.path && route.fn, test: "" });
}

function chip(name, tone, title, count) {
  const attributes = { type: "button", title, "data-verdict": name, click: () => toggleVerdict(name) };
  return count > 0 && make(`button.${tone}`, attributes, make("b", null, count.toLocaleString("en")), ` ${name}`);
}

function buildHeader() {
  const counts = tally(mutants);
  const detected = make("span.faint", null, `${counts.detected} of ${counts.scored} detected`);
  byId("score").append(make("strong", null, percent(counts, 1)), bar(counts), detected);
  document.title = `${percent(counts, 1)} · nsmut report`;

  const count = (holds) => mutants.filter(holds).length;
  const chips = [...verdicts].map(([name, { kind, meaning }]) =>
    chip(name, `${kind}.${name}`, meaning, count((mutant) => mutant.verdict === name)),
  );
  chips.push(chip("blocked", "error", "tried to leave the sandbox", count((mutant) => mutant.blocked)));
  byId("verdicts").append(...chips.filter(Boolean));

  const caveats = { textContent: run.caveats.join(" "), hidden: run.caveats.length === 0 };
  Object.assign(byId("caveats"), caveats, { className: run.complete ? "unscored" : "missed" });

  const families = [...new Set(mutants.map((mutant) => mutant.family))].sort();
  byId("family").append(new Option("All families", ""), ...families.map((name) => new Option(name)));
  for (const id of ["family", "search"]) {
    byId(id).addEventListener("input", ({ target }) => amend({ [id]: target.value }));
  }
  byId("theme").addEventListener("click", toggleTheme);
  for (const [view, title] of Object.entries(VIEWS)) {
    byId("tabs").append(link("a", () => tabAddress(view), { "data-view": view }, title));
  }
}

function updateHeader() {
  const wanted = route.verdict?.split(",") ?? [];
  for (const button of byId("verdicts").children) {
    button.setAttribute("aria-pressed", wanted.includes(button.dataset.verdict));
  }
  byId("family").value = route.family ?? "";
  // The address may lag behind fast typing.
  if (document.activeElement !== byId("search")) byId("search").value = route.search ?? "";
  markCurrent(byId("tabs"), "data-view", route.view);
}

/** Says what the view holds, and offers a way out of whatever narrows it. */
function scopeLine(holds) {
  const narrowing = ["path", "fn", "test", ...FILTERS].some((name) => route[name]);
  const place = [route.path, route.fn].filter(Boolean).join(" › ");
  return [
    place && make("b", null, place),
    route.test && make("b", null, `killed by ${route.test}`),
    make("span.faint", null, holds),
    narrowing && make("a", { href: "#" }, "Show all"),
  ].filter(Boolean);
}
