/* A series with its points, runs and steps, and its sparkline. */
import { historyAddress } from "./address.js";
import { extent, groupBy } from "./collections.js";
import { load, loadIfAny, loadMeasurements } from "./data.js";

/**
 * @typedef {Data.Point & {own: Data.Run[], repetitions: number[], level: number | null,
 *   step: Data.Step | undefined}} Point `step` is the one that begins at it
 * @typedef {Data.Series & {setup_id: number, points: Point[], steps: Data.Step[]}} Series
 */

/**
 * Those of a setup, the most telling first.
 * @param {number} setup
 */
export async function seriesOfSetup(setup) {
  const history = await loadIfAny("history", setup);
  if (!history)
    return [];
  const points = groupBy(history.points.rows, point => point.series_id);
  const steps = groupBy(history.steps.rows, step => step.series_id);
  return history.series.rows.map(series => ({ ...series, setup_id: setup,
    points: points.get(series.series_id) || [], steps: steps.get(series.series_id) || [] }))
    .filter(series => series.points.length);
}

/** @param {Data.SeriesName} name */
export async function findSeries({ setup_id: setup, branch, metric }) {
  const all = await seriesOfSetup(setup);
  return all.find(each => each.branch === branch && each.metric === metric);
}

/** @param {Data.SeriesName} name @returns {Promise<Series>} */
export async function loadSeries(name) {
  const [series, { runs }] = await Promise.all([findSeries(name), load("setup", name.setup_id)]);
  if (!series)
    throw new Error(`There is no history of ${name.metric} on ${name.branch} here.`);
  const measurements = await loadMeasurements(name.setup_id, { series: series.series_id });
  const runsOfBuild = groupBy(runs.rows, run => run.build_id), { steps } = series;
  const values = new Map(measurements.rows.filter(row => row.metric === name.metric)
    .map(row => [row.run_id, row.value]));
  let level = steps.length ? steps[0].base_value : null;
  const points = series.points.map(point => {
    const own = runsOfBuild.get(point.build_id) || [];
    const step = steps.find(each => each.build_id === point.build_id);
    const repetitions = own.filter(run => run.status === "complete" && values.has(run.id))
      .map(run => Number(values.get(run.id)));
    level = step ? step.value : level;
    return { ...point, own, repetitions, level, step };
  });
  return { ...series, points };
}

/** @param {number[]} values */
function sparklinePoints(values) {
  const [low, high] = extent(values);
  return values.map((value, i) => [120 * i / Math.max(values.length - 1, 1),
    high > low ? 20 - 18 * ((value - low) / (high - low)) : 11]).join(" ");
}

/**
 * It is loaded when it comes into view, since a list may have thousands.
 * @param {Data.SeriesName} name
 */
function sparkline(name) {
  const [svg, line] = ["svg", "polyline"].map(tag =>
    document.createElementNS("http://www.w3.org/2000/svg", tag));
  const observer = new IntersectionObserver(async sightings => {
    if (!sightings.some(sighting => sighting.isIntersecting))
      return;
    observer.disconnect();
    const series = await findSeries(name);
    if (series)
      line.setAttribute("points", sparklinePoints(series.points.map(point => point.value)));
  });
  svg.setAttribute("class", "sparkline");
  svg.setAttribute("aria-hidden", "true");
  svg.append(line);
  observer.observe(svg);
  return svg;
}

/**
 * @template Row @param {(row: Row) => Data.SeriesName} nameOf
 * @returns {import("./table.js").Column<Row>}
 */
export function sparklineColumn(nameOf) {
  return { title: "history", value: () => null, text: () => "",
    show: row => sparkline(nameOf(row)) };
}

/**
 * The address of a metric's history on a build's branch, if it has one.
 * @param {Data.SeriesName[]} series of a setup @param {Data.Build} build @param {string} metric
 */
export function metricPage(series, { branch }, metric) {
  const found = series.find(each => each.branch === branch && each.metric === metric);
  return found ? historyAddress(found) : null;
}
