// The score, the filters and the tabs.

const VIEWS = { mutants: "Mutants", source: "Source", tests: "Tests" };

function toggleVerdict(name) {
  const wanted = new Set(route.verdict?.split(","));
  if (!wanted.delete(name)) wanted.add(name);
  go(amended({ verdict: [...wanted].join(",") }));
}

/** Browsers refuse storage to a sandboxed frame, as in some CI systems. The theme then lasts until a reload. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

function restoreTheme() {
  withStorage((storage) => storage.nsmutTheme && (document.documentElement.dataset.theme = storage.nsmutTheme));
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
  withStorage((storage) => (storage.nsmutTheme = dataset.theme));
}

const tabAddress = (view) => amended({ view, file: "" });

/** The address that typing last led to. One search is one step back, however many keys it took. */
let typedTo;

function onSearch({ target: { value: search } }) {
  if (location.hash === typedTo) amend({ search });
  else go(amended({ search }));
  typedTo = location.hash;
}

function chip(name, tone, title, count) {
  const attributes = { type: "button", title, "data-verdict": name, click: () => toggleVerdict(name) };
  return count > 0 && make(`button.${tone}`, attributes, make("b", null, count.toLocaleString("en")), ` ${name}`);
}

function buildHeader() {
  byId("score").append(make("strong", null, run.percent), bar(tally(mutants)), make("span.faint", null, run.basis));
  document.title = `${run.percent} · nsmut report`;

  const count = (holds) => mutants.filter(holds).length;
  const chips = [...verdicts].map(([name, { kind, meaning }]) =>
    chip(name, `${kind}.${name}`, meaning, count((mutant) => mutant.verdict === name)),
  );
  chips.push(chip("known", "unscored", "misses that do not fail the run", count((mutant) => mutant.known)));
  chips.push(chip("blocked", "error", "tried to leave the sandbox", count((mutant) => mutant.blocked)));
  byId("verdicts").append(...chips.filter(Boolean));

  const caveats = { textContent: run.caveats.join(" "), hidden: run.caveats.length === 0 };
  Object.assign(byId("caveats"), caveats, { className: run.complete ? "unscored" : "missed" });

  const families = [...new Set(mutants.map((mutant) => mutant.family))].sort();
  byId("family").append(new Option("All families", ""), ...families.map((name) => new Option(name)));
  byId("family").addEventListener("input", ({ target }) => go(amended({ family: target.value })));
  byId("search").addEventListener("input", onSearch);
  byId("search").addEventListener("blur", () => (typedTo = undefined));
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
  // Setting the same text would move the caret.
  if (byId("search").value !== (route.search ?? "")) byId("search").value = route.search ?? "";
  markCurrent(byId("tabs"), "data-view", route.view);
}

/** Says what the view holds, and offers a way out of whatever narrows it. */
function scopeLine(holds) {
  const narrowing = ["path", "fn", ...FILTERS].some((name) => route[name]);
  const place = [route.path, route.fn].filter(Boolean).join(" › ");
  return [
    place && make("b", null, place),
    route.test && make("b", null, `killed ${route.alone ? "only " : ""}by ${route.test}`),
    make("span.faint", null, holds),
    narrowing && make("a", { href: address({ view: route.view }) }, "Show all"),
  ].filter(Boolean);
}
