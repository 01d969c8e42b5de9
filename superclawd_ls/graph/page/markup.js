// The Markdown that lessons use most. Only these few elements are made, and none has an attribute.

const FENCED = /^ *```.*\n([\s\S]*?)(?:\n *``` *$\n?|(?![\s\S]))/m;
const SPAN = /(`[^`\n]+`|\*\*[^*\s](?:[^*\n]*[^*\s])?\*\*|^#{1,6} .+)/m;
const WRAPPED = /\n(?<=^[^#|].{60,}\n)(?![\s#|>]|[-*+] |\d+\. |$)/gm; // a line's end within a paragraph

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Splitting by a pattern with one group leaves what it matched at the odd places. */
function formatted(text) {
  return text
    .split(FENCED)
    .flatMap((piece, at) =>
      at % 2 ? element("pre", "", piece) : spans(piece.replace(WRAPPED, " ")),
    );
}

function spans(text) {
  return text.split(SPAN).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece[0] === "`") return element("code", "", piece.slice(1, -1));
    return element(
      "strong",
      "",
      ...spans(piece[0] === "#" ? piece.replace(/^#+ /, "") : piece.slice(2, -2)),
    );
  });
}

function plain(text) {
  return spans(text)
    .map((piece) => piece.textContent ?? piece)
    .join("");
}

function shortened(text, limit) {
  const letters = [...text];
  if (letters.length <= limit) return text;
  const start = letters.slice(0, limit).join("");
  const space = start.lastIndexOf(" ");
  return `${(space > limit / 2 ? start.slice(0, space) : start).replace(/[ ,;:]+$/, "")}…`;
}
