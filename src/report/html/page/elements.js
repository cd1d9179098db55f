// The pieces that views are made of. Text goes in as text nodes only, never as markup.

const byId = (id) => document.getElementById(id);

/** `make("a.row", { href }, "text", child)`; children that are false or missing are left out. */
function make(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

/** A link whose address follows the route, which may change while the link stays on the page. */
function link(selector, target, attributes, ...children) {
  const refresh = ({ currentTarget }) => currentTarget.setAttribute("href", target());
  const events = { pointerdown: refresh, click: refresh };
  return make(selector, { href: target(), ...events, ...attributes }, ...children);
}

/** A hand-written mutant that the wrong test killed must not look well. */
const toneOf = ({ kind, verdict, alerts }) => (alerts && kind !== "missed" ? "error" : `${kind}.${verdict}`);
const badge = (mutant) => make(`span.badge.${toneOf(mutant)}`, null, mutant.verdict);
/** Names differ at their ends, so they wrap and are never cut. */
const wrappable = (name) => name.split(/(?<=::|\/)/).flatMap((piece) => [piece, make("wbr")]);

/** A test's own name, then its target. */
function testName(name) {
  const space = name.indexOf(" ");
  const target = make("small.faint", null, name.slice(0, space + 1).trim());
  return [make("code", null, wrappable(name.slice(space + 1))), " ", target];
}
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const nothing = (message) => make("p.empty", null, message);

function bar(counts) {
  const parts = ["detected", "missed", "unreached"].filter((part) => counts[part]);
  const title = `${counts.detected} of ${counts.scored} detected`;
  const pieces = parts.map((part) => make(`span.${part}`, { style: `flex: ${counts[part]}` }));
  return make("span.bar", { role: "img", title, "aria-label": title }, pieces);
}

/** A long list, made a page at a time. `reveal(index)` makes sure that a row is there. */
function paged(items, row) {
  const PAGE = 200;
  const rows = make("div");
  const more = make("button.more", { type: "button", click: () => reveal(shown) });
  let shown = 0;
  function reveal(index) {
    const end = Math.min(items.length, (Math.floor(index / PAGE) + 1) * PAGE);
    for (; shown < end; shown += 1) rows.append(...row(items[shown], items[shown - 1]));
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown === items.length;
  }
  reveal(0);
  return { element: make("div", null, rows, more), reveal };
}

function markCurrent(parent, attribute, value) {
  for (const old of parent.querySelectorAll("[aria-current]")) old.removeAttribute("aria-current");
  const current = parent.querySelector(`[${attribute}="${CSS.escape(value ?? "\n")}"]`);
  current?.setAttribute("aria-current", "true");
  return current;
}
