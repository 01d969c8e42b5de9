// The walkthrough's page. It draws the server's cards, and sends the choices to the extension.

const editor = acquireVsCodeApi();
const main = document.querySelector("main");
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

const cards = [];
const ending = element("p", "note");
let current;
let isWaiting = false;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Text stays text. Only what is in backticks is set as code. */
function prose(tag, className, text) {
  const parts = text.split(/`([^`\n]+)`/);
  return element(tag, className, ...parts.map((it, at) => (at % 2 ? element("code", "", it) : it)));
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

function draw(walkthrough) {
  const count = walkthrough.cards.length;
  cards.push(...walkthrough.cards.map((card, at) => drawCard(card, `${at + 1}/${count}`)));
  main.replaceChildren(
    element("h1", "", walkthrough.title),
    element("ul", "", ...walkthrough.totals.map((line) => element("li", "", line))),
    ...cards.map(({ view }) => view),
    ending,
    ...walkthrough.notes.map((line) => prose("p", "note", line)),
  );
  advance();
}

function drawCard({ heading, title, text, remarks, places, choices }, position) {
  const status = element("p", "status");
  status.role = "status";
  const keys = choices.map(({ key, title, call }) => ({ key, title, run: () => send(call) }));
  keys.push({ key: "s", title: "Skip", run: advance });
  const place = places.find((each) => each.place)?.place;
  if (place) {
    keys.push({ key: "o", title: "Show the code", run: () => editor.postMessage({ place }) });
  }
  const view = element(
    "section",
    "",
    element("p", "note", `${position} · ${heading}`),
    prose("h2", "", title),
    element(
      "div",
      "details",
      prose("p", "text", text),
      ...remarks.map((line) => prose("p", "remark", line)),
      element("p", "places", ...places.map(drawPlace)),
      element("p", "keys", ...keys.map(drawKey)),
    ),
    status,
  );
  const card = { view, status, keys, isDone: false };
  view.tabIndex = -1;
  view.addEventListener("focusin", () => card !== current && select(card));
  return card;
}

function drawPlace({ label, place }) {
  return place
    ? button("link", () => editor.postMessage({ place }), label)
    : element("span", "note", label);
}

function drawKey({ key, title, run }) {
  return button("key", () => isWaiting || run(), element("kbd", "", key), ` ${title}`);
}

function select(card) {
  if (isWaiting || card?.isDone) {
    return;
  }
  current?.view.classList.remove("current");
  current = card;
  const left = cards.filter(({ isDone }) => !isDone).length;
  ending.textContent = left
    ? "Nothing is saved until you accept it, and what you skip is offered again."
    : "There is nothing left to decide.";
  card?.view.classList.add("current");
  card?.view.focus({ preventScroll: true });
  (card?.view ?? ending).scrollIntoView({ block: "nearest" });
}

/** The next undecided card in this direction. From no card, it starts at that direction's start. */
function neighbour(step) {
  const ordered = step > 0 ? cards : cards.toReversed();
  return ordered.slice(ordered.indexOf(current) + 1).find(({ isDone }) => !isDone);
}

function advance() {
  select(neighbour(1));
}

function send(call) {
  isWaiting = true;
  current.status.replaceChildren(element("span", "note", "Waiting…"));
  editor.postMessage({ call });
}

/** With neither `done` nor `failure`, the person has backed out of a question. */
function conclude({ done, failure }) {
  isWaiting = false;
  const said = done ? `✓ ${done}` : failure ? `⚠ ${failure}` : "";
  current.status.replaceChildren(prose("span", "", said));
  if (done) {
    current.isDone = true;
    current.view.classList.add("done");
    advance();
  }
}

window.addEventListener("message", ({ data }) => {
  if (isWaiting) {
    conclude(data);
  } else if (data.cards) {
    draw(data);
  } else if (data.failure) {
    main.replaceChildren(element("p", "status", `⚠ ${data.failure}`));
  }
});

// Showing the code beside the page narrows it, which pushes the card's buttons down.
window.addEventListener("resize", () => current?.view.scrollIntoView({ block: "nearest" }));

window.addEventListener("keydown", (event) => {
  if (isWaiting || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key in STEPS) {
    event.preventDefault();
    select(neighbour(STEPS[event.key]) ?? current);
  } else if (!event.repeat) {
    current?.keys.find(({ key }) => key === event.key)?.run();
  }
});

editor.postMessage({ ready: true });
