/* A zoomable timeline of the GPU. A redraw costs what is in view, and paints a pixel once. */
import { keepRange, rangeSetting } from "./address.js";
import { groupBy } from "./collections.js";
import {
  HUES, button, drawWhenShown, element, hideTooltip, hideTooltipOnLeaving, legend, note, obeyKeys,
  remarks, section, showTooltip, themeColour,
} from "./elements.js";
import { readable } from "./numbers.js";
import { labelledTicks } from "./ticks.js";
import { PHASES, RUNNING, describeSpan, spanAt, timelineLanes } from "./timeline_model.js";

/** @typedef {import("./timeline_model.js").Lane} Lane */
/** @typedef {import("./timeline_model.js").Span} Span */

const ZOOM_KEY = "timeline.zoom";
const WIDEST_LABELS = 210;
const LETTER_WIDTH = 7;
/** A finger that moves fewer pixels than this taps. */
const TAP_SLACK = 6;
const AXIS_HEIGHT = 24;
const LANE_HEIGHT = 22;
const FREQUENCY_HEIGHT = 64;
const SHORTEST_VIEW_NS = 100;

class Timeline {
  /** @param {Data.Timeline} data */
  constructor(data) {
    const { lanes, end } = timelineLanes(data), zoomed = rangeSetting(ZOOM_KEY);
    this.lanes = lanes;
    this.end = end;
    this.frequencies = [...groupBy(data.frequencies.rows, row =>
      `${row.metric === "gpu_freq_mhz" ? "GPU" : "requested"} frequency ${row.source}`.trim())];
    this.lanesTop = AXIS_HEIGHT + this.frequencies.length * FREQUENCY_HEIGHT;
    this.height = this.lanesTop + lanes.length * LANE_HEIGHT;
    this.trustedFrom = data.trusted_from;
    this.labelWidth = WIDEST_LABELS;
    this.from = this.trustedFrom < end ? this.trustedFrom : 0;
    this.to = end;
    /**
     * What the keys have chosen.
     * @type {{lane: number, span?: Span}}
     */
    this.chosen = { lane: -1 };
    this.pendingFrame = 0;
    this.pendingAddress = 0;
    this.canvas = element("canvas", { class: "timeline", tabindex: "0", role: "application",
      "aria-label": "Timeline of the GPU" });
    this.canvas.style.height = `${this.height}px`;
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    if (zoomed)
      this.limitTo(...zoomed);
    this.listen();
  }

  /** Returns how to stop. */
  start() {
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.canvas);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(this.pendingFrame);
      clearTimeout(this.pendingAddress);
    };
  }

  get nsPerPixel() {
    return (this.to - this.from) / Math.max(this.canvas.clientWidth - this.labelWidth, 1);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + Math.max(x - this.labelWidth, 0) * this.nsPerPixel;
  }

  /** @param {number} from @param {number} to */
  limitTo(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW_NS), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - length);
    this.to = this.from + length;
  }

  /**
   * The address follows once the view rests.
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    this.limitTo(from, to);
    cancelAnimationFrame(this.pendingFrame);
    this.pendingFrame = requestAnimationFrame(() => this.draw());
    clearTimeout(this.pendingAddress);
    this.pendingAddress = setTimeout(() =>
      keepRange(ZOOM_KEY, [Math.round(this.from), Math.round(this.to)]), 200);
  }

  /** @param {number} factor above 1 to see more @param {number} [around] */
  zoom(factor, around) {
    const { span } = this.chosen;
    if (around === undefined)
      around = span && span.start >= this.from && span.start <= this.to
        ? span.start : (this.from + this.to) / 2;
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  /** @param {number} ns */
  pan(ns) {
    this.show(this.from + ns, this.to + ns);
  }

  /** @param {number} step */
  chooseLane(step) {
    this.chosen = { lane: Math.min(Math.max(this.chosen.lane + step, 0), this.lanes.length - 1) };
    hideTooltip();
    this.pan(0);
  }

  /** @param {number} step */
  chooseSpan(step) {
    const index = Math.max(this.chosen.lane, 0), { spans } = this.lanes[index];
    const span = this.chosen.span ? spans[spans.indexOf(this.chosen.span) + step]
      : spans.find(each => each.start >= this.from);
    if (!span)
      return;
    this.chosen = { lane: index, span };
    this.pan(span.start < this.from || span.start > this.to
      ? span.start - (this.from + this.to) / 2 : 0);
    const { left, top } = this.canvas.getBoundingClientRect();
    showTooltip(describeSpan(span),
      left + this.labelWidth + (span.start - this.from) / this.nsPerPixel,
      top + this.lanesTop + (index + 0.5) * LANE_HEIGHT);
  }

  /** @param {number} x @param {number} y */
  describe(x, y) {
    const time = this.timeAt(x), down = (y - this.lanesTop) / LANE_HEIGHT;
    const within = this.lanes[Math.floor(down)];
    const frequency = this.frequencies[Math.floor((y - AXIS_HEIGHT) / FREQUENCY_HEIGHT)];
    if (x < this.labelWidth)
      return within ? [within.name] : frequency && [frequency[0]];
    if (frequency) {
      const sample = frequency[1].filter(each => each.time_ns <= time).pop();
      return sample && [`${frequency[0]}: ${readable(sample.value, "MHz")}`];
    }
    const span = within && spanAt(within, time, this.nsPerPixel, down % 1 > 0.72);
    return span && describeSpan(span);
  }

  listen() {
    const { canvas } = this, quarter = () => (this.to - this.from) / 4;
    obeyKeys(canvas, {
      "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
      0: () => this.show(0, this.end),
      ArrowLeft: () => this.pan(-quarter()), ArrowRight: () => this.pan(quarter()),
      ArrowUp: () => this.chooseLane(-1), ArrowDown: () => this.chooseLane(1),
      n: () => this.chooseSpan(1), p: () => this.chooseSpan(-1),
    });
    canvas.addEventListener("wheel", event => {
      if (event.offsetX < this.labelWidth)
        return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 400), this.timeAt(event.offsetX));
      this.pan(event.deltaX * this.nsPerPixel);
    }, { passive: false });
    canvas.addEventListener("dblclick", event => this.zoom(0.25, this.timeAt(event.offsetX)));
    hideTooltipOnLeaving(canvas);
    this.followPointer();
  }

  /** @param {PointerEvent} event */
  read(event) {
    const lines = this.describe(event.offsetX, event.offsetY);
    if (lines)
      showTooltip(lines, event.clientX, event.clientY);
    else
      hideTooltip();
  }

  /** The mouse reads what it is over, and a finger what it taps. Either drags. */
  followPointer() {
    const { canvas } = this;
    let firstX = 0, lastX = 0;
    canvas.addEventListener("pointerdown", event => {
      canvas.setPointerCapture(event.pointerId);
      firstX = lastX = event.clientX;
    });
    canvas.addEventListener("pointermove", event => {
      if (canvas.hasPointerCapture(event.pointerId)) {
        hideTooltip();
        this.pan((lastX - event.clientX) * this.nsPerPixel);
        lastX = event.clientX;
      } else {
        this.read(event);
      }
    });
    canvas.addEventListener("pointerup", event => {
      if (Math.abs(event.clientX - firstX) < TAP_SLACK)
        this.read(event);
    });
  }

  /** @param {string} text @param {number} x @param {number} y @param {boolean} bold */
  write(text, x, y, bold = false) {
    this.pen.font = `${bold ? "600 " : ""}12px system-ui, sans-serif`;
    this.pen.fillStyle = themeColour(bold ? "text" : "quiet");
    const room = Math.floor(this.labelWidth / LETTER_WIDTH), tail = Math.floor(room / 3);
    const shortened = `${text.slice(0, room - tail - 1)}…${text.slice(-tail)}`;
    this.pen.fillText(text.length > room ? shortened : text, x, y);
  }

  /** @param {(time: number) => number} xOf */
  drawAxis(xOf) {
    const count = (this.canvas.clientWidth - this.labelWidth) / 120;
    for (const { v, label } of labelledTicks(this.from, this.to, count, "ns")) {
      this.pen.fillStyle = themeColour("line");
      this.pen.fillRect(Math.round(xOf(v)), 4, 1, this.height);
      this.write(label, xOf(v) + 4, 14);
    }
  }

  /**
   * @param {string} name @param {Data.Frequency[]} samples @param {number} top
   * @param {(time: number) => number} xOf
   */
  drawFrequency(name, samples, top, xOf) {
    const { pen } = this, right = this.canvas.clientWidth;
    const highest = samples.reduce((most, sample) => Math.max(most, sample.value), 1);
    this.write(name, 6, top + 24, true);
    this.write(`0 to ${readable(highest, "MHz")}`, 6, top + 40);
    pen.beginPath();
    samples.forEach((sample, i) => {
      const end = i + 1 < samples.length ? xOf(samples[i + 1].time_ns) : right;
      const y = top + 4 + (FREQUENCY_HEIGHT - 10) * (1 - sample.value / highest);
      if (end >= this.labelWidth && sample.time_ns <= this.to) {
        pen.lineTo(Math.max(xOf(sample.time_ns), this.labelWidth), y);
        pen.lineTo(Math.min(end, right), y);
      }
    });
    pen.strokeStyle = themeColour("hue0");
    pen.stroke();
  }

  /**
   * @param {Lane} drawn @param {number} top @param {(time: number) => number} xOf
   * @param {string[]} colours of the hues
   */
  drawLane(drawn, top, xOf, colours) {
    const { pen } = this;
    this.write(drawn.name, drawn.heads ? 6 : 18, top + 14, drawn.heads);
    PHASES.forEach((look, phase) => {
      const ownColour = look.colour && themeColour(look.colour);
      let painted = this.labelWidth;
      pen.globalAlpha = look.alpha;
      drawn.phases[phase].each(this.from, this.to, span => {
        const start = Math.floor(xOf(Math.max(span.start, this.from)));
        const left = Math.max(start, painted);
        const right = Math.max(Math.round(xOf(Math.min(span.end, this.to))), start + 1);
        if (right <= left)
          return;
        const gap = phase === RUNNING && right - left > 4 ? 1 : 0;
        pen.fillStyle = ownColour || colours[span.hue];
        pen.fillRect(left, top + look.top, right - left - gap, look.height);
        painted = right;
      });
    });
    pen.globalAlpha = 1;
  }

  draw() {
    this.labelWidth = Math.min(WIDEST_LABELS, Math.round(this.canvas.clientWidth / 3));
    const { canvas, pen, from, nsPerPixel, chosen: { lane: chosenLane, span } } = this;
    const width = canvas.clientWidth;
    const xOf = (/** @type {number} */ time) => this.labelWidth + (time - from) / nsPerPixel;
    const topOf = (/** @type {number} */ index) => this.lanesTop + index * LANE_HEIGHT;
    const colours = [...Array(HUES).keys()].map(hue => themeColour(`hue${hue}`));
    canvas.width = width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = themeColour("hover");
    this.lanes.forEach((each, i) =>
      each.heads && pen.fillRect(0, topOf(i), width, LANE_HEIGHT - 3));
    if (this.trustedFrom > from) {
      pen.fillStyle = themeColour("doubt-fill");
      pen.fillRect(this.labelWidth, 0, xOf(Math.min(this.trustedFrom, this.to)) - this.labelWidth,
        this.height);
    }
    this.drawAxis(xOf);
    this.frequencies.forEach(([name, samples], i) =>
      this.drawFrequency(name, samples, AXIS_HEIGHT + i * FREQUENCY_HEIGHT, xOf));
    this.lanes.forEach((each, i) => this.drawLane(each, topOf(i), xOf, colours));
    pen.strokeStyle = themeColour("text");
    if (chosenLane >= 0)
      pen.strokeRect(0.5, topOf(chosenLane) + 0.5, this.labelWidth - 6, LANE_HEIGHT - 3);
    if (span && span.end >= from) {
      const left = xOf(Math.max(span.start, from));
      pen.strokeRect(left, topOf(chosenLane) + 0.5, xOf(span.end) - left, LANE_HEIGHT - 3);
    }
  }
}

/** @param {Data.Timeline} data */
export function timelineSection(data) {
  const timeline = new Timeline(data);
  const shown = PHASES.filter((_, i) => timeline.lanes.some(each => each.phases[i].all.length));
  drawWhenShown(timeline.canvas, () => timeline.start());
  return section("Timeline",
    element("div", { class: "controls" },
      button("Zoom in", () => timeline.zoom(0.5)), button("Zoom out", () => timeline.zoom(2)),
      button("Show all", () => timeline.show(0, timeline.end)),
      legend(shown.map(({ name, shape, colour = "quiet" }) => ({ name, shape, colour })))),
    timeline.canvas,
    note(data.phases.length ? "A request's colour is its context. " : "",
      data.items.length ? "The colour of work is its kind and shader. " : "",
      "Scroll to zoom and drag to move; or use + and −, ← and →, " +
      "↑ and ↓ to choose a row, and n and p to step through it."),
    timeline.trustedFrom > 0 && note("The time before ", readable(timeline.trustedFrom, "ns"),
      " shows signs of lost events. It is shaded, and the figures below leave it out."),
    ...remarks(data.sites), ...remarks(data.owners));
}
