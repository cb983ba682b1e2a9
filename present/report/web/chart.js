/* Charts, on dygraphs, which the mouse, a finger and the keys can read and zoom. */
import { keepRange, rangeSetting } from "./address.js";
import { extent } from "./collections.js";
import { button, drawWhenShown, element, hideTooltipOnLeaving, obeyKeys, showTooltip, themeColour }
  from "./elements.js";
import { readable } from "./numbers.js";
import { labelledTicks } from "./ticks.js";

/** How far to each side of the pointer, in pixels, a spike may be that it means. */
const REACH = 8;

// The page has its own legends. This one's markup has inline styles, which a server forbids.
Dygraph.PLUGINS.splice(Dygraph.PLUGINS.indexOf(Dygraph.Plugins.Legend), 1);

/** @typedef {[number, number]} Range */
/** @typedef {(pen: CanvasRenderingContext2D, area: Area, graph: Dygraph) => void} Underlay */
/** @typedef {ReturnType<Dygraph["getArea"]>} Area */

/**
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} key of its zoom in the address
 * @property {(number | null)[][]} rows each an x, and a y for each curve. A line passes over
 *   null, and breaks at NaN
 * @property {{name: string, colour: string, options?: object}[]} curves
 * @property {string} unit of y
 * @property {(row: number) => string} name for the tooltip
 * @property {string} [xUnit]
 * @property {string[]} [xNames] what the whole values of x stand for
 * @property {Range} [zoom] unless the address has one
 * @property {(from: number, to: number) => Range} [range] of y for those of x; else from zero
 * @property {(row: number) => string[]} [more] further lines for the tooltip
 * @property {(row: number) => void} [choose] on a click, a second tap or Enter
 * @property {Underlay} [underlay]
 */

/**
 * dygraphs takes labels as markup.
 * @param {{v: number, label: string}[]} ticks
 */
function escapedTicks(ticks) {
  return ticks.map(({ v, label }) =>
    ({ v, label: label.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`) }));
}

/** @param {Subject} subject */
function axesOf({ unit, xUnit = "count", xNames }) {
  const longest = (xNames || []).reduce((most, name) => Math.max(most, name.length), 0);
  const labelWidth = xNames ? Math.min(8 * longest + 16, 140) : 80;
  /** @typedef {(low: number, high: number, pixels: number) => object[]} Ticker */
  /** @type {Ticker} */
  const xTicker = (low, high, pixels) => escapedTicks(
    labelledTicks(low, high, pixels / labelWidth, xUnit)
      .map(tick => xNames ? { v: tick.v, label: xNames[tick.v] || "" } : tick));
  /** @type {Ticker} */
  const yTicker = (low, high, pixels) => escapedTicks(labelledTicks(low, high, pixels / 40, unit));
  return {
    x: { ticker: xTicker, axisLabelWidth: labelWidth, drawGrid: false },
    y: { ticker: yTicker, axisLabelWidth: 62 },
  };
}

/** @param {Subject} subject */
function lookOf(subject) {
  return {
    labels: ["x", ...subject.curves.map((_, i) => `y${i}`)],
    series: Object.fromEntries(subject.curves.map((curve, i) =>
      [`y${i}`, { color: themeColour(curve.colour), ...curve.options }])),
    axes: axesOf(subject),
    includeZero: true,
    axisLineColor: themeColour("quiet"),
    gridLineColor: themeColour("line"),
    gridLineWidth: 1,
    strokeWidth: 1.5,
    connectSeparatedPoints: true,
    drawPoints: subject.rows.length === 1,
    pointSize: 3,
    xRangePad: subject.xNames ? 24 : 8,
    underlayCallback: subject.underlay,
  };
}

class Chart {
  /** @param {Subject} subject @param {HTMLElement} box */
  constructor(subject, box) {
    const { mousedown, dblclick } = Dygraph.defaultInteractionModel;
    this.subject = subject;
    this.box = box;
    this.xs = subject.rows.map(row => Number(row[0]));
    /** The row that is being read, and the one that a click now would choose. */
    this.row = this.choosable = -1;
    this.zoomed = rangeSetting(subject.key) || subject.zoom || null;
    this.showAll = button("Show all", () => this.zoomTo(null));
    this.showAll.hidden = !this.zoomed;
    /** @type {Dygraph} */
    this.graph = new Dygraph(box, subject.rows, {
      ...lookOf(subject),
      ...this.ranges(),
      // Without dygraphs' own gestures, a swipe scrolls the page and a tap acts as the mouse does.
      interactionModel: { mousedown, dblclick, willDestroyContextMyself: true },
      zoomCallback: () => this.zoomTo(this.graph.isZoomed("x") ? this.graph.xAxisRange() : null),
      clickCallback: () => this.row === this.choosable && this.choose(),
    });
    this.listen();
  }

  /** @returns {Range} */
  get whole() {
    const { xs } = this;
    return xs.length > 1 ? [xs[0], xs[xs.length - 1]] : [xs[0] - 1, xs[0] + 1];
  }

  ranges() {
    const { range } = this.subject, shown = this.zoomed || this.whole;
    return { dateWindow: this.zoomed || (this.xs.length > 1 ? null : shown),
      valueRange: range ? range(...shown) : null };
  }

  /** @param {Range | null} range */
  zoomTo(range) {
    const [first, last] = this.whole;
    this.zoomed = range && (range[0] > first || range[1] < last) ? range : null;
    this.showAll.hidden = !this.zoomed;
    keepRange(this.subject.key, this.zoomed || (this.subject.zoom ? this.whole : null));
    this.graph.updateOptions(this.ranges());
  }

  /**
   * Around the row that is being read.
   * @param {number} factor above 1 to see more
   */
  zoomBy(factor) {
    const [from, to] = this.zoomed || this.whole;
    const around = this.row < 0 ? (from + to) / 2 : this.xs[this.row];
    this.zoomTo([around - (around - from) * factor, around + (to - around) * factor]);
  }

  /**
   * Many rows share a few pixels, so the nearest in x is seldom the one that is meant. Each is
   * taken for a bar from its neighbours' middle to its value, and the nearest bar wins.
   * @param {number} x @param {number} y in the chart's pixels
   */
  rowAt(x, y) {
    const { graph } = this, { x: left, w: width } = graph.getArea();
    const points = this.subject.rows.flatMap(([at, ...values], row) =>
      values.filter(Number.isFinite).map(value =>
        ({ row, x: graph.toDomXCoord(Number(at)), y: graph.toDomYCoord(Number(value)) })))
      .filter(point => point.x >= left - 1 && point.x <= left + width + 1);
    const [nearest] = extent([Infinity, ...points.map(point => Math.abs(point.x - x))]);
    const near = points.filter(point => Math.abs(point.x - x) <= Math.max(nearest, REACH));
    const middle = near.map(point => point.y).sort((a, b) => a - b)[near.length >> 1];
    /** @param {{x: number, y: number}} point */
    const distance = point => Math.abs(point.x - x) + Math.abs(point.y - y) / 100 +
      Math.max(Math.min(point.y, middle) - y, y - Math.max(point.y, middle), 0);
    return near.length ? near.sort((a, b) => distance(a) - distance(b))[0].row : -1;
  }

  /** @param {number} row @param {number} x @param {number} y of the tooltip, in the window */
  read(row, x, y) {
    const { rows, curves, unit, name, more } = this.subject;
    this.row = row;
    if (row < 0)
      return;
    const lines = curves.flatMap((curve, i) => Number.isFinite(rows[row][i + 1])
      ? `${curve.name}: ${readable(rows[row][i + 1], unit)}` : []);
    this.graph.setSelection(row);
    showTooltip([name(row), ...lines, ...more ? more(row) : []], x, y);
  }

  /**
   * A zoomed chart moves along.
   * @param {number} wanted
   */
  stepTo(wanted) {
    const row = Math.min(Math.max(wanted, 0), this.xs.length - 1), x = this.xs[row];
    const [from, to] = this.zoomed || this.whole;
    const beyond = Math.max(x - to, 0) + Math.min(x - from, 0);
    if (beyond)
      this.zoomTo([from + beyond, to + beyond]);
    const { left, top } = this.box.getBoundingClientRect();
    this.read(row, left + this.graph.toDomXCoord(x), top);
  }

  /**
   * Starts at the first row in view.
   * @param {number} rows
   */
  stepBy(rows) {
    const [from, to] = this.zoomed || this.whole, x = this.xs[this.row];
    this.stepTo(x >= from && x <= to ? this.row + rows : this.xs.findIndex(each => each >= from));
  }

  choose() {
    if (this.subject.choose && this.row >= 0)
      this.subject.choose(this.row);
  }

  listen() {
    const { box } = this, longStride = Math.ceil(this.xs.length / 20);
    obeyKeys(box, {
      ArrowLeft: event => this.stepBy(event.shiftKey ? -longStride : -1),
      ArrowRight: event => this.stepBy(event.shiftKey ? longStride : 1),
      Home: () => this.stepTo(0), End: () => this.stepTo(Infinity), Enter: () => this.choose(),
      "+": () => this.zoomBy(0.5), "=": () => this.zoomBy(0.5), "-": () => this.zoomBy(2),
      0: () => this.zoomTo(null),
    });
    hideTooltipOnLeaving(box);
    // A finger reads a row only after it has come down, so its first tap chooses nothing.
    box.onpointerdown = () => this.choosable = this.row;
    box.onmousemove = ({ clientX, clientY }) => {
      const { left, top } = box.getBoundingClientRect();
      this.read(this.rowAt(clientX - left, clientY - top), clientX, clientY);
    };
  }
}

/** @param {Subject} subject */
export function chart(subject) {
  const box = element("div", { class: "chart", tabindex: "0", role: "application",
    "aria-label": `${subject.title}; the arrow keys read its values` });
  const frame = element("div", { class: "chart-frame" }, box);
  drawWhenShown(frame, () => {
    const { graph, showAll } = new Chart(subject, box);
    frame.append(showAll);
    return () => {
      graph.destroy();
      showAll.remove();
    };
  });
  return frame;
}
