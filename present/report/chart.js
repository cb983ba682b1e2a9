/* Charts, on dygraphs, with tooltips and keys. */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {(number | null)[][]} rows each an x, and a y for each curve. A line passes over
 *   null, and breaks at NaN
 * @property {{name: string, colour: string, options?: object}[]} curves
 * @property {string} unit of y
 * @property {(x: number) => string} xName for the tooltip
 * @property {string} [xUnit]
 * @property {string[]} [xNames] what the whole values of x stand for
 * @property {[number, number]} [range] of y; else from zero
 * @property {(row: number) => string[]} [more] further lines for the tooltip
 * @property {(row: number) => void} [choose] on a click or Enter
 * @property {(canvas: CanvasRenderingContext2D, area: Area, graph: Dygraph) => void} [underlay]
 */

/** @typedef {{x: number, y: number, w: number, h: number}} Area */

/**
 * Round values from low to high, at most about `count`.
 * @param {number} low @param {number} high @param {number} count
 */
function roundTicks(low, high, count, leastStep = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10);
  const first = Math.ceil(low / step), length = Math.floor(high / step) - first + 1;
  return { step, values: Array.from({ length: length || 0 }, (_, i) => (first + i) * step) };
}

/**
 * Ticks in one unit, with the decimals that tell them apart.
 * @param {number} low @param {number} high @param {number} count @param {string} unit
 */
function labelledTicks(low, high, count, unit) {
  const { step, values } = roundTicks(low, high, count, unit === "count" ? 1 : 0);
  const [divisor, suffix] = readableUnit(Math.max(Math.abs(low), Math.abs(high)), unit);
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(step / divisor) - 1e-9), 0), 12);
  return values.map(v => ({ v, label: (v / divisor).toFixed(decimals) + suffix }));
}

/**
 * dygraphs takes labels as markup.
 * @param {{v: number, label: string}[]} ticks
 */
function escapedTicks(ticks) {
  return ticks.map(({ v, label }) =>
    ({ v, label: label.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`) }));
}

/** @param {Chart} about */
function chartAxes({ unit, xUnit = "count", xNames }) {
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
    y: { ticker: yTicker, axisLabelWidth: 70 },
  };
}

/** @param {Chart} about @param {number} row */
function chartTooltip(about, row) {
  const [x, ...values] = about.rows[row];
  const lines = about.curves.flatMap((curve, i) =>
    Number.isFinite(values[i]) ? `${curve.name}: ${readable(values[i], about.unit)}` : []);
  return [about.xName(Number(x)), ...lines, ...about.more ? about.more(row) : []];
}

/** @param {Chart} about @param {HTMLElement} box @param {Dygraph} graph */
function steerByKeys(about, box, graph) {
  const last = about.rows.length - 1;
  let row = -1;
  box.addEventListener("blur", hideTooltip);
  box.addEventListener("keydown", event => {
    const stride = event.shiftKey ? Math.ceil(last / 20) : 1;
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: row - stride, ArrowRight: row + stride, Home: 0, End: last };
    if (event.key === "Enter" && about.choose && row >= 0)
      about.choose(row);
    if (!(event.key in moves) || event.altKey)
      return;
    event.preventDefault();
    row = Math.min(Math.max(moves[event.key], 0), last);
    const x = Number(about.rows[row][0]), [from, to] = graph.xAxisRange();
    if (x < from || x > to)
      graph.resetZoom();
    graph.setSelection(row);
    const { left, top } = box.getBoundingClientRect();
    showTooltip(chartTooltip(about, row), left + graph.toDomXCoord(x), top);
  });
}

/** @param {Chart} about */
function chart(about) {
  const box = element("div", {
    class: "chart", tabindex: "0", role: "application",
    "aria-label": `${about.title}; the arrow keys read its values`,
  });
  const frame = element("div", { class: "chart-frame" }, box);
  let pointed = -1;

  /** @type {(event: MouseEvent, x: number, points: object[], row: number) => void} */
  const point = (event, _x, _points, row) => {
    pointed = row;
    showTooltip(chartTooltip(about, row), event.clientX, event.clientY);
  };
  drawings.push(() => {
    const graph = new Dygraph(box, about.rows, {
      labels: ["x", ...about.curves.map((_, i) => `y${i}`)],
      series: Object.fromEntries(about.curves.map((curve, i) =>
        [`y${i}`, { color: themeColour(curve.colour), ...curve.options }])),
      axes: chartAxes(about),
      ...about.range ? { valueRange: about.range } : { includeZero: true },
      ...about.rows.length === 1 && {
        dateWindow: [Number(about.rows[0][0]) - 1, Number(about.rows[0][0]) + 1] },
      axisLineColor: themeColour("quiet"),
      gridLineColor: themeColour("line"),
      gridLineWidth: 1,
      strokeWidth: 1.5,
      connectSeparatedPoints: true,
      drawPoints: about.rows.length === 1,
      pointSize: 3,
      legend: "never",
      zoomCallback: () => showAll.hidden = !graph.isZoomed(),
      xRangePad: about.xNames ? 40 : 8,
      underlayCallback: about.underlay,
      highlightCallback: point,
      unhighlightCallback: hideTooltip,
      clickCallback: () => about.choose && pointed >= 0 && about.choose(pointed),
    });
    const showAll = button("Show all", () => graph.resetZoom());
    showAll.hidden = true;
    frame.append(showAll);
    steerByKeys(about, box, graph);
    return () => graph.destroy();
  });
  return frame;
}

/**
 * Rows for a chart, from curves that each have points of their own.
 * @param {[number, number | null][][]} curves
 */
function joinCurves(curves) {
  /** @type {Map<number, (number | null)[]>} */
  const rows = new Map();
  curves.forEach((points, index) => {
    for (const [x, y] of points)
      entry(rows, x, () => [x, ...curves.map(() => null)])[index + 1] = y;
  });
  return [...rows.values()].sort((a, b) => Number(a[0]) - Number(b[0]));
}

/**
 * A figure of `plot`, from its points.
 * @param {Result} points
 */
function figureCharts(points) {
  return [...groupBy(points.rows, row => row.plot)].flatMap(([title, rows]) => {
    const named = groupBy(rows, row => row.curve), { x_unit: xUnit, y_unit: unit } = rows[0];
    const curves = [...named.keys()].map((name, i) =>
      ({ name, colour: `hue${i % HUES}`, options: { stepPlot: xUnit === "ns" } }));
    return [element("h3", {}, title), legend(curves), chart({
      title, curves, unit, xUnit,
      rows: joinCurves([...named.values()].map(curve =>
        curve.map(row => [row.x, row.y === null ? NaN : row.y]))),
      xName: x => xUnit === "ns" ? `at ${readable(x, "ns")}` : `frame ${x}`,
    })];
  });
}

/** @param {number[]} values */
function extent(values) {
  return [Math.min, Math.max].map(pick => values.reduce((a, b) => pick(a, b)));
}

/** @param {number[]} values */
function sparkline(values) {
  const [low, high] = extent(values);
  const [svg, line] = ["svg", "polyline"].map(tag =>
    document.createElementNS("http://www.w3.org/2000/svg", tag));
  line.setAttribute("points", values.map((value, i) => [
    120 * i / Math.max(values.length - 1, 1),
    high > low ? 20 - 18 * ((value - low) / (high - low)) : 11]).join(" "));
  svg.setAttribute("class", "sparkline");
  svg.setAttribute("aria-hidden", "true");
  svg.append(line);
  return svg;
}
