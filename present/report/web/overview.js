/* What needs attention: the open regressions, and the matrix of devices by workloads. */
import { address, historyAddress, numberSetting, setting, stepAddress } from "./address.js";
import { bisectionsSection } from "./bisection.js";
import { collator, distinct, groupBy } from "./collections.js";
import {
  cellColumn, changeColumn, linked, setupName, shaderPage, textColumn, twoBuilds,
} from "./columns.js";
import { isLive, load, setupOf, warehouse } from "./data.js";
import {
  element, heading, link, note, outsideLink, remarks, section, tiles, toneOf,
} from "./elements.js";
import { noHistory } from "./history.js";
import { historyChart } from "./history_chart.js";
import { counted, nounFor, readableChange } from "./numbers.js";
import { buildChooser, runsSection } from "./runs.js";
import { findSeries, loadSeries, sparklineColumn } from "./series.js";
import { tableSection } from "./table.js";

/** @typedef {import("./table.js").Column<Data.Cause>} Column */

/** Culprits take a server time to find. */
const FIRST_CAUSES = 25;

/**
 * Lets a line break after each dot.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=\.)/).flatMap(piece => [piece, element("wbr")]);
}

/** @param {Data.Table<Data.Cause>} causes @returns {Column[]} */
function blameColumns(causes) {
  /** @type {Column[]} */
  const columns = [
    linked(cellColumn(causes, "culprit"), cause => cause.culprit && stepAddress(cause.shown_id)),
    { ...textColumn("shader", cause => cause.shader),
      show: ({ shader }) => shader ? link(shaderPage(shader), "source") : "–" },
    cellColumn(causes, "state"),
    { ...cellColumn(causes, "note"),
      show: (_, text) => element("span", { class: "clamped", title: text }, text) },
    { ...cellColumn(causes, "bug"),
      show: (_, text) => element("span", { class: "clamped" }, outsideLink(text)) },
  ];
  return columns.filter(column => causes.rows.some(cause => column.value(cause) !== null));
}

/**
 * @param {Data.Table<Data.Cause>} causes
 * @param {(cause: Data.Cause) => Data.SeriesName} seriesOf
 */
function regressionsSection(causes, seriesOf) {
  const labels = ["workload", "device", "variant", "branch", "between"];
  const more = causes.omitted > 0 && note(`${counted(causes.omitted, "older event")} not shown. `,
    link(address("overview", { all: 1 }), "Show all"));
  return tableSection("Open regressions", causes.rows, [
    { ...cellColumn(causes, "id"), show: (_, ids) => element("span", { class: "clamped" },
      ...ids.split(" ").flatMap(id => [link(stepAddress(Number(id)), id), " "])) },
    ...labels.filter(name => !causes.hidden.includes(name)).map(name => cellColumn(causes, name)),
    linked(textColumn("builds", cause => twoBuilds(cause.previous_build, cause.build)),
      cause => stepAddress(cause.shown_id)),
    { ...cellColumn(causes, "metric"),
      show: (cause, metric) => link(historyAddress(seriesOf(cause)), ...breakable(metric)) },
    sparklineColumn(seriesOf), changeColumn(), ...blameColumns(causes),
  ], { shown: FIRST_CAUSES, cards: true, below: [more, ...remarks(causes)] });
}

/** @param {Data.MatrixCell} cell */
function matrixCell(cell) {
  const isRegressed = cell.state === "regressed";
  const okTone = cell.failed_runs ? "doubt" : "better";
  const href = isRegressed ? stepAddress(Number(cell.event_id))
    : address("history", { setup: cell.setup_id, branch: cell.branch });
  const details = [isRegressed && cell.metric, counted(cell.runs, "run"),
    cell.failed_runs && `${cell.failed_runs} failed`];
  return element("a", { class: `cell ${cell.state === "ok" ? okTone : toneOf(cell.state)}`, href },
    element("strong", {}, cell.state,
      isRegressed && cell.percent !== null && ` ${readableChange(cell.percent)}`),
    element("small", {}, details.filter(Boolean).join(" · ")));
}

/**
 * Devices whose builds have other names are each at their own.
 * @param {Data.MatrixCell[]} cells
 */
function matrixSection(cells) {
  if (!cells.length)
    return null;
  const builds = new Map(cells.map(cell => [cell.device, `${cell.build} on ${cell.branch}`]));
  const devices = [...builds.keys()].sort(collator.compare);
  const [first, ...others] = new Set(builds.values());
  const lines = [...groupBy(cells, cell => cell.workload)].map(([workload, own]) =>
    element("tr", {}, element("th", { scope: "row" }, workload), ...devices.map(device =>
      element("td", {}, ...own.filter(cell => cell.device === device).map(matrixCell)))));
  return section(others.length ? "Each device's newest build" : `Build ${first}`,
    buildChooser("overview"),
    element("div", { class: "scroll" }, element("table", { class: "matrix" },
      element("thead", {}, element("tr", {}, element("td"), ...devices.map(device =>
        element("th", { scope: "col" }, device,
          others.length > 0 && element("small", {}, builds.get(device)))))),
      element("tbody", {}, ...lines))));
}

/** @param {Data.SeriesName} name */
async function newestSection(name) {
  // Until it is fitted, a series may be of builds that have gone.
  if (!await findSeries(name))
    return null;
  return section(`Newest regression: ${name.metric} of ${setupName(setupOf(name.setup_id))}`,
    ...historyChart(await loadSeries(name)));
}

/** @param {number} open @param {Data.MatrixCell[]} cells */
function countTiles(open, cells) {
  const setups = [...warehouse.setups.values()], troubled = cells.filter(cell => !cell.runs).length;
  /** @type {(count: number, noun: string, tone?: string) => [string, string, string]} */
  const tile = (count, noun, tone = "") => [String(count), nounFor(count, noun), count ? tone : ""];
  return tiles([tile(open, "open regression", "worse"),
    [String(troubled), "failed or missing", troubled ? "worse" : ""],
    tile(distinct(setups, setup => setup.device).length, "device"),
    tile(distinct(setups, setup => setup.workload).length, "workload"),
    tile(warehouse.builds.size, "build")]);
}

export async function overviewView() {
  const [{ causes, open_steps: steps }, { cells }, { runs }, { bisections }] = await Promise.all([
    load("regressions", isLive && !setting("all") ? FIRST_CAUSES : 0),
    load("matrix", numberSetting("build")), load("runs", 0), load("bisections")]);
  const stepsOfEvent = groupBy(steps.rows, step => step.event_id);
  /** @param {Data.Cause} cause */
  const seriesOf = cause => (stepsOfEvent.get(cause.shown_id) || [])[0];
  const hasHistory = causes.rows.length > 0 || cells.rows.some(cell => cell.build !== "unknown");
  return [
    heading("Overview"),
    countTiles(stepsOfEvent.size, cells.rows),
    regressionsSection(causes, seriesOf) ||
      section("Open regressions", hasHistory ? note("There are none.") : noHistory()),
    element("div", { class: "beside" }, matrixSection(cells.rows),
      causes.rows.length > 0 && await newestSection(seriesOf(causes.rows[0]))),
    bisectionsSection(bisections.rows),
    runsSection("Timelines", runs.rows.filter(run => run.traces), { shown: 5 }),
    !hasHistory && runsSection("Runs", runs.rows),
  ];
}
