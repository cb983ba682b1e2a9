/* The figures of `plot`, from their points. */
import { chart } from "./chart.js";
import { entry, groupBy } from "./collections.js";
import { HUES, element, legend, note, remarks, section } from "./elements.js";
import { readable } from "./numbers.js";
import { keyOf } from "./table.js";

/**
 * Rows for a chart, from curves that each have points of their own.
 * @param {Data.PlotPoint[][]} curves
 */
function joinCurves(curves) {
  /** @type {Map<number, (number | null)[]>} */
  const rows = new Map();
  curves.forEach((points, index) => {
    for (const { x, y } of points)
      entry(rows, x, () => [x, ...curves.map(() => null)])[index + 1] = y === null ? NaN : y;
  });
  return [...rows.values()].sort((a, b) => Number(a[0]) - Number(b[0]));
}

/** @typedef {{choose?: (x: number) => void, zoom?: [number, number]}} Options */

/** @param {string} title @param {Data.PlotPoint[]} points @param {Options} options */
function plot(title, points, { choose, zoom }) {
  const named = groupBy(points, point => point.curve), { x_unit: xUnit, y_unit: unit } = points[0];
  const curves = [...named.keys()].map((name, i) =>
    ({ name, colour: `hue${i % HUES}`, options: { stepPlot: xUnit === "ns" } }));
  const rows = joinCurves([...named.values()]);
  return [element("h3", {}, title), legend(curves), chart({
    title, curves, unit, xUnit, rows, zoom,
    key: `${keyOf(title)}.zoom`,
    name: row => xUnit === "ns" ? `at ${readable(rows[row][0], "ns")}` : `frame ${rows[row][0]}`,
    choose: choose && (row => choose(Number(rows[row][0]))),
  })];
}

/**
 * Nothing if there are no points.
 * @param {string} title @param {Data.Table<Data.PlotPoint> | undefined} points
 * @param {string} remark @param {Options} options
 */
export function figureSection(title, points, remark, options = {}) {
  if (!points || !points.rows.length)
    return null;
  const plots = [...groupBy(points.rows, point => point.plot)];
  return section(title, ...plots.flatMap(([name, own]) => plot(name, own, options)), note(remark),
    ...remarks(points));
}
