// Scores by folder, file and function. A branch is made when it is first opened.

const nodeKey = ({ path, fn }) => JSON.stringify([path ?? "", fn ?? ""]);
const openers = new Map();

function folderNodes(prefix, some) {
  const groups = Map.groupBy(some, (file) => file.path.slice(prefix.length).split("/")[0]);
  return [...groups].map(([name, members]) => {
    const path = prefix + name;
    const inside = members.flatMap((file) => file.mutants);
    const isFile = members[0].path === path;
    const children = () => (isFile ? functionNodes(members[0]) : folderNodes(`${path}/`, members));
    const place = { view: isFile ? "source" : "mutants", path };
    // Branches start open while that keeps the tree short.
    const open = isFile ? run.files.length <= 3 : groups.size === 1 || run.files.length <= 60;
    return { name: isFile ? name : `${name}/`, inside, place, children, open };
  });
}

function functionNodes(file) {
  const groups = Map.groupBy(file.mutants, (mutant) => mutant.function);
  return [...groups]
    .filter(([name]) => name)
    .map(([name, inside]) => ({ name, inside, place: { view: "source", path: file.path, fn: name } }));
}

function branch({ name, inside, place, children, open }, depth) {
  const counts = tally(inside);
  const below = make("div", { hidden: "" });
  const expand = (wanted) => {
    if (wanted && !below.firstChild) {
      below.append(paged(children(), (child) => [branch(child, depth + 1)]).element);
    }
    below.hidden = !wanted;
    toggle.setAttribute("aria-expanded", wanted);
  };
  const toggle = children
    ? make("button", { type: "button", "aria-label": `Contents of ${name}`, click: () => expand(below.hidden) })
    : make("span");
  if (children) {
    openers.set(place.path, () => expand(true));
    expand(open);
  }
  const target = () => elsewhere({ ...place, view: route.view === "tests" ? "tests" : place.view });
  const label = link("a", target, { title: name, "data-node": nodeKey(place) }, wrappable(name));
  const cells = [toggle, label, bar(counts), make("span.number", null, percent(counts))];
  const row = make(children ? "div.node" : "div.node.function", { style: `--depth: ${depth}` }, cells);
  return make("div", null, row, below);
}

function buildTree() {
  // Unreached mutants are all known at once, so they weigh too much among those judged so far.
  if (!run.complete) byId("tree").append(make("p.hint", null, "These scores count only what was judged, and can be too low."));
  byId("tree").append(paged(folderNodes("", run.files), (node) => [branch(node, 0)]).element);
}

function updateTree() {
  const steps = route.path?.split("/") ?? [];
  steps.forEach((_, last) => openers.get(steps.slice(0, last + 1).join("/"))?.());
  markCurrent(byId("tree"), "data-node", nodeKey(route))?.scrollIntoView({ block: "nearest" });
}
