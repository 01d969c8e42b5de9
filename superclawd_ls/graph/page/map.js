// The canvas: drawing, zooming, dragging and pointing. Scales are pixels for one layout unit.

const MAX_SCALE = 160;
const FIT_SCALE = 28;
const LINKS_UP_TO = 1500; // memories in view
const RIM_LABELS_FROM_SCALE = 9; // from here dots are large enough to aim at, and stay uncovered
const TITLES_FROM_SCALE = 20;
const TITLE_LENGTHS = [36, 20]; // characters; the longest that has room is drawn
const SUBTOPIC_LABELS_FROM_RADIUS = 22; // pixels
const CLICK_SLACK = 4;

class MemoryMap {
  constructor(canvas, graph, { onPick, onPoint }) {
    Object.assign(this, { canvas, graph, x: 0, y: 0, scale: 1, lit: null, chosen: null });
    this.pen = canvas.getContext("2d");
    this.listen(onPick, onPoint);
    this.measure();
    this.fit();
    new ResizeObserver(() => {
      this.measure();
      if (this.fitted) this.fit(this.fitted);
      this.redraw();
    }).observe(canvas);
  }

  /** Dim everything but `lit`, and draw the links of `chosen`. */
  highlight(lit, chosen = null) {
    Object.assign(this, { lit: lit && new Set(lit), chosen });
    this.redraw();
  }

  fit(memories = this.graph.memories) {
    if (!memories.length) return;
    const box = boxAround(memories);
    const across = this.width / (box.right - box.left + 4);
    const down = this.height / (box.bottom - box.top + 4);
    this.moveTo(box.x, box.y, Math.min(FIT_SCALE, 0.92 * across, 0.92 * down));
    this.fitted = memories;
  }

  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const scale = Math.max(0.1, Math.min(MAX_SCALE, this.scale * factor));
    const shift = 1 / this.scale - 1 / scale;
    this.moveTo(
      this.x + (left - this.width / 2) * shift,
      this.y + (top - this.height / 2) * shift,
      scale,
    );
  }

  moveTo(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale, fitted: null });
    this.redraw();
  }

  onScreen({ x, y }) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  isInView(point, margin = 20) {
    const [left, top] = this.onScreen(point);
    return (
      left > -margin && top > -margin && left < this.width + margin && top < this.height + margin
    );
  }

  memoryAt(left, top) {
    const x = this.x + (left - this.width / 2) / this.scale;
    const y = this.y + (top - this.height / 2) / this.scale;
    let nearest = null;
    let least = ((this.dotRadius() + 5) / this.scale) ** 2;
    for (const memory of this.graph.memories) {
      const distance = (memory.x - x) ** 2 + (memory.y - y) ** 2;
      if (distance < least) [nearest, least] = [memory, distance];
    }
    return nearest;
  }

  listen(onPick, onPoint) {
    const { canvas } = this;
    let drag = null;
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
        this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
        onPoint(null);
      },
      { passive: false },
    );
    canvas.addEventListener("pointerdown", (event) => {
      drag = { left: event.offsetX, top: event.offsetY, x: this.x, y: this.y, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      if (drag) {
        const [across, down] = [offsetX - drag.left, offsetY - drag.top];
        drag.moved ||= Math.hypot(across, down) > CLICK_SLACK;
        if (drag.moved) this.moveTo(drag.x - across / this.scale, drag.y - down / this.scale);
      }
      onPoint(drag ? null : this.memoryAt(offsetX, offsetY), offsetX, offsetY);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag && !drag.moved) onPick(this.memoryAt(event.offsetX, event.offsetY));
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => {
      drag = null;
    });
    canvas.addEventListener("pointerleave", () => onPoint(null));
  }

  measure() {
    this.width = this.canvas.clientWidth || 1;
    this.height = this.canvas.clientHeight || 1;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
  }

  dotRadius() {
    return Math.max(0.8, Math.min(0.55 * this.scale, 4 + 0.06 * this.scale, 8));
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { pen } = this;
    const { color: ink, backgroundColor: paper } = getComputedStyle(document.body);
    Object.assign(this, { ink, paper, dark: isDark() });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    const groups = this.graph.topics.map((topic) => ({
      topic,
      shown: topic.members.filter((memory) => this.isInView(memory)),
    }));
    const shown = groups.flatMap((group) => group.shown);
    for (const group of groups) this.drawTopic(group, shown.length <= LINKS_UP_TO);
    pen.globalAlpha = 1;
    if (this.chosen) this.drawChosen();
    this.drawLabels(shown);
  }

  drawTopic({ topic, shown }, withLinks) {
    const { pen, lit } = this;
    pen.fillStyle = pen.strokeStyle = colourOf(topic, this.dark);
    pen.globalAlpha = lit ? 0.04 : 0.09;
    this.drawDots([topic], topic.radius * this.scale);
    for (const inner of topic.subtopics) this.drawDots([inner], inner.radius * this.scale);
    if (withLinks) {
      pen.globalAlpha = lit ? 0.07 : 0.2;
      const sparse = this.graph.memories.length <= LINKS_UP_TO / 10;
      const isDrawn = (from, link) =>
        link.forward && (sparse || (link.to.topic === topic && link.to.subtopic === from.subtopic));
      for (const memory of shown)
        this.drawLinks(
          memory,
          memory.links.filter((link) => isDrawn(memory, link)),
          1,
        );
    }
    pen.globalAlpha = lit ? 0.2 : 1;
    this.drawDots(shown, this.dotRadius());
    pen.globalAlpha = 1;
    if (lit)
      this.drawDots(
        shown.filter((memory) => lit.has(memory)),
        Math.max(2.5, this.dotRadius()),
      );
  }

  drawChosen() {
    const { pen, chosen } = this;
    pen.strokeStyle = pen.fillStyle = this.ink;
    pen.globalAlpha = 0.55;
    this.drawLinks(chosen, chosen.links, 1.2);
    pen.globalAlpha = 1;
    this.drawDots([chosen], this.dotRadius() + 4);
    pen.fillStyle = colourOf(chosen.topic, this.dark);
    this.drawDots([chosen], this.dotRadius() + 2);
  }

  drawDots(points, radius) {
    const { pen } = this;
    for (const point of points) {
      const [left, top] = this.onScreen(point);
      if (radius < 1.5) {
        // too small to tell a square from a circle, which costs far more
        pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(left, top, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  drawLinks(from, links, width) {
    const { pen } = this;
    pen.lineWidth = width;
    pen.beginPath();
    for (const link of links) {
      pen.moveTo(...this.onScreen(from));
      pen.lineTo(...this.onScreen(link.to));
    }
    pen.stroke();
  }

  /** The most wanted first, as a label that finds no room is left out. */
  drawLabels(shown) {
    const labels = new Labels(this);
    const isLit = (memory) => !this.lit || this.lit.has(memory);
    const title = (memory) => {
      const texts = TITLE_LENGTHS.map((length) => shortened(plain(memory.title), length));
      labels.beside(this.onScreen(memory), this.dotRadius() + 3, texts);
    };
    const titled = this.scale >= TITLES_FROM_SCALE ? shown.filter(isLit) : [];
    const linked = this.chosen ? [this.chosen, ...this.chosen.links.map((link) => link.to)] : [];
    new Set(linked).forEach(title);
    const subtopics = this.graph.topics
      .flatMap((topic) => topic.subtopics)
      .filter((topic) => topic.radius * this.scale >= SUBTOPIC_LABELS_FROM_RADIUS);
    for (const topic of [...this.graph.topics, ...subtopics]) {
      if (topic.members.some(isLit)) this.nameTopic(topic, labels);
    }
    for (const memory of titled) labels.avoid(this.onScreen(memory), this.dotRadius());
    titled.filter((memory) => !linked.includes(memory)).forEach(title);
  }

  /** On the rim or in the middle, whichever suits the scale; on the other if that has no room. */
  nameTopic(topic, labels) {
    const [left, top] = this.onScreen(topic);
    const places = [
      [left, top],
      [left, top - topic.radius * this.scale],
    ];
    if (this.scale >= RIM_LABELS_FROM_SCALE) places.reverse();
    places.some((place) => labels.at(place, topic.name, topic.parent ? REGULAR : BOLD));
  }
}
