import { make, throttled } from "./dom.js";
import { brief, counted, cut } from "./text.js";

const MOST_CHARTS = 24;
const MOST_POINTS = 2000;

/** One small chart for each metric, so that each has its own scale. */
export class Charts {
  #container;
  #charts = new Map();
  #leftOut = new Set();
  #leftOutNote = make("small", { className: "left-out" });
  #showLeftOutSoon = throttled(() => this.#showLeftOut());

  constructor(container) {
    this.#container = container;
  }

  clear() {
    this.#charts.clear();
    this.#leftOut.clear();
    this.#container.replaceChildren();
  }

  add(metrics) {
    for (const [name, value] of Object.entries(metrics)) {
      const isMetric = typeof value === "number" || value === null;
      if (isMetric && !this.#charts.has(name)) {
        if (this.#charts.size < MOST_CHARTS) this.#charts.set(name, new Chart(name, this.#container));
        else this.#leaveOut(name);
      }
      this.#charts.get(name)?.add(value);
    }
  }

  #leaveOut(name) {
    this.#leftOut.add(name);
    this.#showLeftOutSoon();
  }

  #showLeftOut() {
    if (!this.#leftOut.size) return; // The charts have been cleared meanwhile.
    const names = cut([...this.#leftOut].join(", "), 300);
    const count = counted(this.#leftOut.size, "more metric");
    this.#leftOutNote.textContent = `Only ${MOST_CHARTS} charts are drawn, so there is none for ${count}: ${names}`;
    this.#container.append(this.#leftOutNote);
  }
}

class Chart {
  #canvas = make("canvas");
  #readout = make("output");
  #warning = make("p", { className: "fault" });
  #points = [];
  #count = 0;
  #pointer = null;
  #isDrawDue = false;

  constructor(name, container) {
    const caption = make("figcaption", {}, make("small", {}, name), this.#readout);
    container.append(make("figure", {}, caption, this.#warning, this.#canvas));
    this.#canvas.onpointermove = ({ offsetX }) => this.#point(offsetX);
    this.#canvas.onpointerleave = () => this.#point(null);
    new ResizeObserver(() => this.#drawSoon()).observe(this.#canvas);
  }

  /** NaN and infinity arrive as null, and leave a gap. */
  add(value) {
    if (value === null) this.#warning.textContent ||= `NaN, infinite or None, first in report ${this.#count + 1}`;
    this.#points.push({ step: this.#count++, value: typeof value === "number" ? value : NaN });
    if (this.#points.length > MOST_POINTS) this.#thin();
    this.#drawSoon();
  }

  /** Keeps the points evenly spread over the whole run. */
  #thin() {
    const slot = (point) => Math.floor((point?.step * MOST_POINTS) / 2 / this.#count);
    this.#points = this.#points.filter((point, index, all) => slot(point) !== slot(all[index + 1]));
  }

  #point(x) {
    this.#pointer = x;
    this.#drawSoon();
  }

  #drawSoon() {
    if (!this.#isDrawDue) requestAnimationFrame(() => this.#draw());
    this.#isDrawDue = true;
  }

  #draw() {
    this.#isDrawDue = false;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.#canvas);

    const ticks = roundTicks(this.#points.map(({ value }) => value).filter(Number.isFinite));
    pen.font = `10.5px ${style.fontFamily}`;
    const left = Math.max(...ticks.map((tick) => pen.measureText(brief(tick)).width)) + 8;
    const x = ({ step }) => left + ((width - left - 5) * step) / Math.max(this.#count - 1, 1);
    const y = (value) => height - 7 - ((height - 14) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);

    Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
    for (const tick of ticks) {
      pen.fillStyle = style.getPropertyValue("--line");
      pen.fillRect(left, Math.round(y(tick)), width, 1);
      pen.fillStyle = style.getPropertyValue("--dim");
      pen.fillText(brief(tick), left - 7, y(tick));
    }

    Object.assign(pen, { strokeStyle: style.color, fillStyle: style.color, lineWidth: 2, lineJoin: "round" });
    pen.beginPath();
    this.#points.forEach((point, index) => {
      const followsGap = Number.isNaN(this.#points[index - 1]?.value);
      pen[followsGap ? "moveTo" : "lineTo"](x(point), y(point.value));
    });
    pen.stroke();

    const marked = this.#points.find((point) => x(point) >= (this.#pointer ?? Infinity)) ?? this.#points.at(-1);
    pen.beginPath();
    pen.arc(x(marked), y(marked.value), 3.5, 0, 2 * Math.PI);
    pen.fill();
    this.#readout.textContent = brief(marked.value);
  }
}

/** A few round numbers that span the values. */
function roundTicks(values) {
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const rough = Math.max(high - low || Math.abs(high) || 1, Math.abs(high) * 1e-3) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
