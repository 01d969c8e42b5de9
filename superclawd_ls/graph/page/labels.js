// The words on the canvas, for one frame. None covers another or is cut by the edge.

const REGULAR = 400;
const BOLD = 600;
const LINE_HEIGHT = 15;

class Labels {
  constructor({ pen, width, height, ink, paper }) {
    Object.assign(this, { pen, width, height, taken: [] });
    Object.assign(pen, {
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
      lineWidth: 4,
      strokeStyle: paper,
      fillStyle: ink,
    });
  }

  avoid([left, top], radius) {
    this.taken.push({ left, top, across: radius, down: radius });
  }

  /** The first of `texts` that has room on some side of the point. */
  beside([left, top], gap, texts) {
    return [...new Set(texts)].some((text) => {
      const [across, down] = [gap + this.widthOf(text, REGULAR) / 2, gap + LINE_HEIGHT / 2];
      const sides = [
        [left, top + down],
        [left + across, top],
        [left - across, top],
        [left, top - down],
      ];
      return sides.some((centre) => this.draw(centre, text, REGULAR));
    });
  }

  /** Moved inwards if the point is in view but near the edge. */
  at([left, top], text, weight) {
    const across = this.widthOf(text, weight) / 2;
    const inside = Math.max(across, Math.min(left, this.width - across - 1));
    return left >= 0 && left <= this.width && this.draw([inside, top], text, weight);
  }

  widthOf(text, weight) {
    this.pen.font = `${weight} 12px system-ui, sans-serif`;
    return this.pen.measureText(text).width + 8;
  }

  /** Whether there was room. */
  draw([left, top], text, weight) {
    const [across, down] = [this.widthOf(text, weight) / 2, LINE_HEIGHT / 2];
    const isCut =
      left < across || top < down || left + across > this.width || top + down > this.height;
    const covers = (box) =>
      Math.abs(box.left - left) < box.across + across && Math.abs(box.top - top) < box.down + down;
    if (isCut || this.taken.some(covers)) return false;
    this.taken.push({ left, top, across, down });
    this.pen.strokeText(text, left, top);
    this.pen.fillText(text, left, top);
    return true;
  }
}
