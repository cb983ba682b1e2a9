/* A series over builds: its repetitions, medians, levels and steps. */
import { comparisonAddress, go, stepAddress } from "./address.js";
import { chart } from "./chart.js";
import { extent } from "./collections.js";
import { buildName } from "./data.js";
import { legend, themeColour } from "./elements.js";
import { readable, readableChange } from "./numbers.js";

/** @typedef {import("./series.js").Series} Series */
/** @typedef {import("./series.js").Point} Point */
/** @typedef {import("./chart.js").Area} Area */

const MOST_REPETITIONS = 10;
const LABEL_LINES = 3;
const LABEL_HEIGHT = 14;

/** @param {Data.Step} step */
export function stepState(step) {
  return step.undone_build_id ? `undone by ${buildName(step.undone_build_id)}` : step.state;
}

/** @param {Point[]} points @param {number} from @param {number} to @returns {[number, number]} */
function valueRange(points, from, to) {
  const within = points.filter((_, x) => x >= from && x <= to);
  const [low, high] = extent((within.length ? within : points).flatMap(point =>
    [point.value, ...point.repetitions, ...point.level === null ? [] : [point.level]]));
  const margin = (high - low || Math.abs(high) / 10 || 1) / 8;
  return [low - margin, high + 2 * margin];
}

/**
 * Each label goes on the first line that has room. Without one, only the tooltip has it.
 * @param {CanvasRenderingContext2D} pen @param {Area} area @param {Dygraph} graph
 * @param {Point[]} points
 */
function drawSteps(pen, area, graph, points) {
  const lineEnds = Array(LABEL_LINES).fill(-Infinity), edge = area.x + area.w;
  pen.font = "600 12px system-ui, sans-serif";
  points.forEach(({ step }, x) => {
    const left = Math.max(graph.toDomXCoord(x - 1), area.x);
    const right = Math.min(graph.toDomXCoord(x), edge);
    if (!step || right < left)
      return;
    pen.fillStyle = themeColour(`${step.direction}-fill`);
    pen.globalCompositeOperation = "destination-over";
    pen.fillRect(left, area.y, Math.max(right - left, 2), area.h);
    pen.globalCompositeOperation = "source-over";

    const label = readableChange(step.percent), { width } = pen.measureText(label);
    const start = Math.max(Math.min((left + right - width) / 2, edge - width), area.x);
    const line = lineEnds.findIndex(end => end < start);
    if (line < 0)
      return;
    lineEnds[line] = start + width + 4;
    pen.fillStyle = themeColour(step.direction);
    pen.fillText(label, start, area.y + (line + 1) * LABEL_HEIGHT);
  });
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Area} area @param {Dygraph} graph
 * @param {Point[]} points
 */
function drawRepetitions(pen, area, graph, points) {
  const radius = graph.toDomXCoord(1) - graph.toDomXCoord(0) < 10 ? 1.5 : 3.5;
  pen.fillStyle = themeColour("hue0");
  pen.globalAlpha = 0.4;
  points.forEach(({ repetitions }, place) => {
    const x = graph.toDomXCoord(place);
    for (const value of x >= area.x ? repetitions : []) {
      pen.beginPath();
      pen.arc(x, graph.toDomYCoord(value), radius, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  pen.globalAlpha = 1;
}

/** @param {Point} point @param {string} unit */
function describePoint({ runs, mean, repetitions, step }, unit) {
  const shown = repetitions.slice(0, MOST_REPETITIONS).map(value => readable(value, unit));
  const lines = [];
  if (runs > 1)
    lines.push(`mean: ${readable(mean, unit)}`);
  if (shown.length)
    lines.push(`repetitions: ${shown.join(", ")}${repetitions.length > shown.length ? ", …" : ""}`);
  if (step)
    lines.push(`${step.direction}: ${readableChange(step.percent)}, ${stepState(step)}`);
  return lines;
}

/** @param {number} setup @param {Point} point */
export function pointComparison(setup, { base_build_id: base, build_id: build }) {
  return base === null ? null : comparisonAddress(setup, base, build);
}

/** @param {Series} series @param {[number, number]} [zoom] */
export function historyChart({ setup_id: setup, metric, unit, points, steps }, zoom) {
  const curves = [{ name: "median", colour: "hue0" },
    { name: "level", colour: "quiet", options: { stepPlot: true, strokePattern: [5, 4] } }];
  // The series of a function has a value for each build, and none for each run.
  const hasRepetitions = points.some(point => point.repetitions.length);
  const dots = hasRepetitions ? [{ name: "repetition", colour: "hue0", shape: "dot" }] : [];
  return [legend([...dots, ...curves.slice(0, steps.length ? 2 : 1)]), chart({
    title: metric, key: "zoom", unit, curves, zoom,
    rows: points.map((point, x) => [x, point.value, point.level]),
    range: (from, to) => valueRange(points, from, to),
    xNames: points.map(point => buildName(point.build_id)),
    name: x => `build ${buildName(points[x].build_id)}`,
    more: x => describePoint(points[x], unit),
    choose: x => {
      const { step } = points[x];
      const href = step ? stepAddress(step.event_id) : pointComparison(setup, points[x]);
      if (href)
        go(href);
    },
    underlay: (pen, area, graph) => {
      drawSteps(pen, area, graph, points);
      drawRepetitions(pen, area, graph, points);
    },
  })];
}
