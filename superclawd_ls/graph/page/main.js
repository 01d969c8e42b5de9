// What is open, and the controls that change it.

const byId = (id) => document.getElementById(id);
const graph = readGraph();
const trail = []; // what was opened, the latest last; empty for the overview
const panel = new Panel(visit);
const map = new MemoryMap(byId("map"), graph, {
  onPick: (memory) => (memory ? visit({ memory }) : trail.at(-1)?.memory && goBack()),
  onPoint: showTip,
});

function visit(place) {
  if (place.memory && trail.at(-1)?.memory) trail.pop();
  trail.push(place);
  show();
}

function goBack() {
  trail.pop();
  show();
}

function show() {
  const place = trail.at(-1);
  const back = place ? [button("row back", goBack, "← Back")] : [];
  byId("search").value = trail[0]?.query ?? "";
  byId("panel").replaceChildren(...back, ...(place ? enter(place) : overview()));
  byId("panel").scrollTop = 0;
}

function overview() {
  map.highlight(null);
  map.fit();
  return panel.overview(graph.topics);
}

function enter({ memory, topic, entity, query }) {
  if (memory) {
    map.highlight([memory, ...memory.links.map((link) => link.to)], memory);
    if (!map.isInView(memory, 0)) map.moveTo(memory.x, memory.y);
    return panel.memory(memory);
  }
  const members =
    topic?.members ??
    (entity
      ? graph.memories.filter((each) => each.entities.includes(entity))
      : search(graph.memories, query));
  map.highlight(members);
  map.fit(members);
  const amount = counted(members.length, "memory", "memories");
  if (topic)
    return panel.list(
      topic.name,
      amount,
      [...members].sort((a, b) => b.links.length - a.links.length),
    );
  if (!entity) return panel.list(`“${query}”`, amount, members);
  const [first, last] = [entity.firstSeen, entity.lastSeen].map((time) => time.slice(0, 10));
  const seen = first === last ? first : `${first} to ${last}`;
  return panel.list(entity.text, `${entity.kind} · central to ${amount} · ${seen}`, members);
}

function showTip(memory, left, top) {
  const tip = byId("tip");
  tip.hidden = !memory;
  map.canvas.classList.toggle("pointing", Boolean(memory));
  if (!memory) return;
  tip.textContent = plain(memory.title);
  tip.style.left = "0"; // so that it is measured at its natural width
  tip.style.left = `${Math.max(0, Math.min(left + 12, map.width - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(top + 16, map.height - tip.offsetHeight - 8)}px`;
}

const KEYS = {
  "/": () => byId("search").focus(),
  "+": () => map.zoom(1.5),
  "=": () => map.zoom(1.5),
  "-": () => map.zoom(1 / 1.5),
  0: () => map.fit(),
  Escape: goBack,
};

document.addEventListener("keydown", (event) => {
  if (event.target === byId("search") || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("search").addEventListener("input", ({ target }) => {
  trail.splice(0, Infinity, ...(target.value.trim() ? [{ query: target.value }] : []));
  show();
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("panel").querySelector(".memory")?.click();
});
byId("zoom-in").addEventListener("click", KEYS["+"]);
byId("zoom-out").addEventListener("click", KEYS["-"]);
byId("fit").addEventListener("click", KEYS[0]);
byId("theme").addEventListener("click", () => {
  document.body.dataset.theme = isDark() ? "light" : "dark";
});
// The theme changes with the button, with the system, and in VS Code with a class on the body.
new MutationObserver(() => map.redraw()).observe(document.body, { attributes: true });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => map.redraw());

byId("totals").textContent = [
  counted(graph.memories.length, "memory", "memories"),
  counted(graph.links, "link"),
  counted(graph.topics.filter((topic) => topic.id).length, "topic"),
].join(" · ");
show();
