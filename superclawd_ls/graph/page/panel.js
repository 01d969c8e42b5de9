// The side panel. Memory text is never parsed as HTML.

const ROWS_AT_ONCE = 100;
const editor = globalThis.acquireVsCodeApi?.(); // only inside VS Code
const LINK_NAMES = {
  similarity: "similar",
  "same-code": "same code",
  sequential: "written together",
};

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** Not "hooks" beside "React hooks". */
function withoutPieces(entities) {
  const padded = entities.map((entity) => ` ${entity.text.toLowerCase()} `);
  return entities.filter(
    (_, at) => !padded.some((other) => other !== padded[at] && other.includes(padded[at])),
  );
}

/** An imported text has its outer headings first, as in "Shop > Style: Use tabs". */
function opensWithTitle({ text, title }) {
  const [line, start] = [text.replace(/\s+/g, " "), title.replace(/…$/, "")];
  return line.startsWith(start) || line.includes(` > ${start}`);
}

/** Each method gives the panel's content. `open` goes to a topic, an entity or a memory. */
class Panel {
  constructor(open) {
    this.open = open;
  }

  overview(topics) {
    if (!topics.length) return [element("p", "note", "There are no memories here.")];
    const hint = "To find topics, run: superclawd build-graph --clustering";
    return [
      element("h3", "", "Topics"),
      ...topics
        .flatMap((topic) => [topic, ...topic.subtopics])
        .map((topic) => this.topicRow(topic)),
      ...(topics[0].id ? [] : [element("p", "note", hint)]),
    ];
  }

  list(heading, note, memories) {
    return [element("h2", "", heading), element("p", "note", note), ...this.rows(memories)];
  }

  memory(memory) {
    const chips = withoutPieces(memory.entities).map((entity) =>
      button("chip", () => this.open({ entity }), entity.text),
    );
    const neighbours = new Map();
    for (const link of [...memory.links].sort((a, b) => b.score - a.score)) {
      neighbours.set(link.to, [...(neighbours.get(link.to) ?? []), link]);
    }
    const rows = [...neighbours].map(([other, links]) => {
      const types = links.map((link) => `${LINK_NAMES[link.type]} ${link.score.toFixed(2)}`);
      const shared = links[0].shared.map((entity) => entity.text).join(", ");
      return this.memoryRow(other, [...types, shared].filter(Boolean).join(" · "));
    });
    const edit = () => editor.postMessage({ id: memory.id, title: memory.title });
    return [
      ...(opensWithTitle(memory) ? [] : [element("h2", "", ...spans(memory.title))]),
      element("div", "text", ...formatted(memory.text)),
      ...memory.places.map((place) => element("p", "note", place)),
      element("p", "note", `${memory.facts} · ${memory.id}`),
      ...(editor ? [button("row back", edit, "Open in the editor")] : []),
      ...[memory.topic, memory.subtopic].filter(Boolean).map((topic) => this.topicRow(topic)),
      ...(chips.length ? [element("h3", "", "Entities"), element("div", "chips", ...chips)] : []),
      ...(rows.length ? [element("h3", "", "Related"), ...rows] : []),
    ];
  }

  rows(memories) {
    const rows = memories.slice(0, ROWS_AT_ONCE).map((memory) => this.memoryRow(memory));
    const rest = memories.slice(ROWS_AT_ONCE);
    if (!rest.length) return rows;
    const more = button("row back", () => more.replaceWith(...this.rows(rest)), "Show more");
    return [...rows, more];
  }

  topicRow(topic) {
    const count = element("span", "count", topic.members.length.toLocaleString("en"));
    const label = element("span", "label", topic.name);
    return button(
      topic.parent ? "row subtopic" : "row topic",
      () => this.open({ topic }),
      this.dot(topic),
      label,
      count,
    );
  }

  memoryRow(memory, detail = "") {
    const label = element("span", "label", ...spans(memory.title), element("small", "", detail));
    return button("row memory", () => this.open({ memory }), this.dot(memory.topic), label);
  }

  dot(topic) {
    const dot = element("span", "dot");
    dot.style.background = `light-dark(${colourOf(topic, false)}, ${colourOf(topic, true)})`;
    return dot;
  }
}
