// The embedded data as objects, and the search over it. See picture.py for the arrays' layout.

function readGraph() {
  const { picture, points } = JSON.parse(document.getElementById("data").textContent);
  const entities = picture.entities.map(([text, kind, frequency, , firstSeen, lastSeen]) => ({
    text,
    kind,
    frequency,
    firstSeen,
    lastSeen,
  }));
  const topics = new Map();
  for (const [id, name] of [...Object.entries(picture.topics), [0, "No topic"]]) {
    topics.set(Number(id), { id: Number(id), name, members: [], subtopics: [] });
  }
  const memories = picture.memories.map(
    ([id, title, text, facts, places, topic, subtopic, own], at) => ({
      id,
      title,
      text,
      facts,
      places,
      topic: topics.get(topic),
      subtopic: subtopic ? topics.get(subtopic) : null,
      entities: own.map((position) => entities[position]),
      x: points[2 * at],
      y: points[2 * at + 1],
      links: [],
    }),
  );
  for (const memory of memories) {
    memory.topic.members.push(memory);
    memory.subtopic?.members.push(memory);
    if (memory.subtopic) memory.subtopic.parent = memory.topic;
  }
  for (const [one, other, type, score, positions] of picture.links) {
    const shared = positions.map((position) => entities[position]);
    memories[one].links.push({ to: memories[other], type, score, shared, forward: true });
    memories[other].links.push({ to: memories[one], type, score, shared, forward: false });
  }
  const filled = [...topics.values()].filter((topic) => topic.members.length);
  filled.sort((a, b) => !a.id - !b.id || b.members.length - a.members.length);
  for (const topic of filled) {
    Object.assign(topic, circleAround(topic.members, topic.parent ? 1.1 : 1.7));
    topic.parent?.subtopics.push(topic);
  }
  return {
    memories,
    entities,
    topics: filled.filter((topic) => !topic.parent),
    links: picture.links.length,
  };
}

function boxAround(points) {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return { ...box, x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
}

function circleAround(points, margin) {
  const { x, y } = boxAround(points);
  const reach = points.reduce((most, p) => Math.max(most, Math.hypot(p.x - x, p.y - y)), 0);
  return { x, y, radius: reach + margin };
}

/** The memories that hold every word; those with the words in their title come first. */
function search(memories, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsAll = (text) => words.every((word) => text.includes(word));
  const found = memories.filter((memory) => {
    memory.searched ??= [memory.id, memory.title, memory.text, ...memory.places]
      .concat(memory.entities.map((entity) => entity.text))
      .join("\n")
      .toLowerCase();
    return holdsAll(memory.searched);
  });
  const inTitle = new Set(found.filter((memory) => holdsAll(memory.title.toLowerCase())));
  return [...inTitle, ...found.filter((memory) => !inTitle.has(memory))];
}

function isDark() {
  const scheme = getComputedStyle(document.body).colorScheme;
  return (
    scheme === "dark" || (scheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches)
  );
}

/** Hues a golden angle apart stay distinct for any number of topics. Subtopics share them. */
function colourOf(topic, dark) {
  if (topic.parent) return colourOf(topic.parent, dark);
  const lightness = (dark ? 0.76 : 0.6) + 0.05 * ((topic.id % 3) - 1);
  return `oklch(${lightness} ${topic.id ? 0.14 : 0} ${(115 + topic.id * 137.5) % 360})`;
}
