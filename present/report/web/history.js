/* One series, and the list of all. */
import { historyAddress, numberSetting, setting, stepAddress } from "./address.js";
import { distinct } from "./collections.js";
import {
  buildsOfStep, changeColumn, levelColumns, linked, numberColumn, runLinks, setupColumns,
  setupDetails, setupName, shaderPage, textColumn,
} from "./columns.js";
import { buildName, load, setupOf } from "./data.js";
import { chooser, command, element, heading, link, note, section } from "./elements.js";
import { historyChart, pointComparison, stepState } from "./history_chart.js";
import { runsSection } from "./runs.js";
import { loadSeries, seriesOfSetup, sparklineColumn } from "./series.js";
import { tableSection } from "./table.js";

/** @typedef {import("./series.js").Series} Series */

export function noHistory() {
  return note("No run has a build with a place, so there is no history. Name builds with ",
    command("ingest", "--build", "NAME", "PATH"), ".");
}

export async function seriesView() {
  const { rows } = (await load("series")).series;
  return [heading("Histories", "One metric of one setup, along one branch"),
    tableSection("Series", rows, [
      ...setupColumns(rows), textColumn("branch", row => row.branch),
      linked(textColumn("metric", row => row.metric), row => historyAddress(row)),
      sparklineColumn(row => row), numberColumn("steps", row => row.steps),
      changeColumn("last step"),
    ], { shown: 50 }) || section("Series", noHistory())];
}

/**
 * Whose calls a series is of, if it is not of a run's total.
 * @param {Series} series
 */
export function callsNote({ function: name, program, shader }) {
  return name && note(`The time of ${name}`, Boolean(program) && ` with program ${program}`,
    shader && element("span", {}, ", shader ", link(shaderPage(shader), shader)),
    ", judged against the rest of the same runs, so that a slow machine does not move it.");
}

/** @param {Series} series */
export function seriesTitle({ metric, better }) {
  return better === "neither" ? metric : `${metric} (${better} is better)`;
}

/** @param {Series} series */
function stepsSection({ steps }) {
  return tableSection("Steps", steps, [
    linked(textColumn("builds", buildsOfStep), (/** @type {Data.Step} */ step) =>
      stepAddress(step.event_id)),
    ...levelColumns(), changeColumn(), textColumn("direction", step => step.direction),
    textColumn("state", stepState),
  ], { below: [note("A level stands for all the builds between two steps.")] });
}

/** @param {Series} series */
function buildsSection({ setup_id: setup, unit, points }) {
  const rows = points.map((point, place) => ({ ...point, place })).reverse();
  return tableSection("Builds", rows, [
    { title: "build", value: row => String(row.place), text: row => buildName(row.build_id) },
    numberColumn("median", row => row.value, unit), numberColumn("mean", row => row.mean, unit),
    { title: "runs", value: () => null, text: row => row.own.map(run => run.id).join(" "),
      show: row => runLinks(row.own) },
    linked(textColumn("compare", row =>
      row.base_build_id === null ? null : `with ${buildName(row.base_build_id)}`),
    row => pointComparison(setup, row)),
  ], { below: [note("The chart draws the median of a build's runs. A comparison tests their " +
    "mean, which is geometric.")] });
}

/** Without a metric, it shows the most telling one. */
export async function historyView() {
  const setup = setupOf(numberSetting("setup")), branch = setting("branch");
  const siblings = await seriesOfSetup(setup.id);
  const first = siblings.find(each => each.branch === branch);
  const title = heading(setupName(setup), ...setupDetails(setup), `branch ${branch}`);
  if (!first) {
    const { runs } = await load("setup", setup.id);
    return [title, runsSection("Runs", runs.rows.reverse().map(run =>
      ({ ...run, setup_id: setup.id, fps: null, traces: 0 })))];
  }

  const series = await loadSeries({ ...first, metric: setting("metric") || first.metric });
  const hasBranches = distinct(siblings, each => each.branch).length > 1;
  const choices = siblings.map(each => ({
    text: each.metric + (hasBranches ? ` on ${each.branch}` : "") +
      (each.steps.length ? " (has steps)" : ""),
    href: historyAddress(each),
    chosen: each.series_id === series.series_id,
  }));
  return [title,
    section(seriesTitle(series), chooser("Metric", choices), ...historyChart(series),
      callsNote(series),
      note("Click a build to see its step, or to compare it with the one before. Drag to zoom.")),
    stepsSection(series), buildsSection(series)];
}
