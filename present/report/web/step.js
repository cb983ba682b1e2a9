/* The evidence for an event: its step, over all the builds on each side, and what else moved. */
import { comparisonAddress, historyAddress, numberSetting } from "./address.js";
import { bisectionsSection } from "./bisection.js";
import { extent } from "./collections.js";
import {
  buildsOfStep, cellColumn, changeColumn, levelColumns, linked, numberColumn, setupColumns,
  setupDetails, setupName, shaderPage, textColumn, twoBuilds,
} from "./columns.js";
import { buildName, load, setupOf } from "./data.js";
import {
  command, commandsSection, facts, heading, link, note, outsideLink, section, tiles, toneOf,
} from "./elements.js";
import { callsNote, seriesTitle } from "./history.js";
import { historyChart } from "./history_chart.js";
import { counted, readable, readableChange } from "./numbers.js";
import { loadSeries, sparklineColumn } from "./series.js";
import { tableSection } from "./table.js";

/** @typedef {import("./series.js").Series} Series */
/** @typedef {Data.Parts["event"]} Part */

const BUILDS_AROUND = 50;

/** @param {Data.Move} move @returns {[string, string, string?][]} */
function stepFigures({ unit, base_value: before, value, percent, direction, clarity, p_value: p }) {
  /** @type {[string, string, string?][]} */
  const figures = [[readableChange(percent), direction, toneOf(direction)],
    [readable(before, unit), "old level"], [readable(value, unit), "new level"]];
  if (clarity)
    figures.push([readable(clarity, "times"), "the noise of a build"]);
  if (p)
    figures.push([readable(p, ":p_value"), "chance in noise alone"]);
  return figures;
}

/** @param {Data.Event} event @param {Part["picture"]} picture */
function pictureFact({ first_frame: first }, picture) {
  if (!picture)
    return null;
  const [{ judged, varying, changed }] = picture.rows;
  return `${changed} of ${counted(judged, "frame")} look different, from frame ${first}` +
    (varying ? `; ${varying} more vary from run to run, and are not judged` : "");
}

/** @param {Part} part */
function causeSection({ event: { rows: [event] }, moves: { rows: [move] }, picture }) {
  const comparison = comparisonAddress(move.setup_id, move.previous_build_id, move.build_id);
  return section("Cause", facts([
    ["Culprit", event.culprit],
    ["Shader", event.shader && link(shaderPage(event.shader), event.shader)],
    ["Size", move.share_pct !== null && `${readable(move.share_pct, "%")} of what all calls took`],
    ["Evidence", event.evidence],
    ["Picture", pictureFact(event, picture)],
    ["Untested between", event.between],
    ["State", event.undone_by ? `${event.state}, undone by ${event.undone_by}` : event.state],
    ["Note", event.note],
    ["Bug", event.bug && outsideLink(event.bug)],
    ["Details", link(comparison, `Compare ${event.previous_build} with ${event.build} alone`)],
  ]), note("A step rests on all the builds on each side of it. Two builds alone show the calls " +
    "and frames, but may be too few to be sure."));
}

/**
 * Where in a series the old level starts, where the new one does, and where that has ended.
 * @param {Series} series @param {Data.Move} move
 */
function placesOf({ points }, move) {
  const at = points.findIndex(point => point.build_id === move.build_id);
  const edges = [0, ...points.flatMap((point, x) => point.step ? [x] : []), points.length];
  return { first: Math.max(0, ...edges.filter(x => x < at)), at,
    end: Math.min(...edges.filter(x => x > at)) };
}

/**
 * A long series opens at the step.
 * @param {Series} series @param {Data.Move} move @returns {[number, number] | undefined}
 */
function zoomOf(series, move) {
  const { length } = series.points, { at } = placesOf(series, move);
  if (length <= 2 * BUILDS_AROUND)
    return undefined;
  return [Math.max(at - BUILDS_AROUND, 0), Math.min(at + BUILDS_AROUND, length - 1)];
}

/** @param {Series} series @param {Data.Move} move */
function sidesSection(series, move) {
  const { points, unit } = series, { first, at, end } = placesOf(series, move);
  const sides = [{ name: "before", own: points.slice(first, at), level: move.base_value },
    { name: "after", own: points.slice(at, end), level: move.value }]
    .filter(side => side.own.length);
  return tableSection("The two sides", sides, [
    textColumn("side", side => side.name),
    textColumn("from", side => buildName(side.own[0].build_id)),
    textColumn("to", side => buildName(side.own[side.own.length - 1].build_id)),
    numberColumn("builds", side => side.own.length),
    numberColumn("runs", side => side.own.reduce((runs, point) => runs + point.runs, 0)),
    numberColumn("level", side => side.level, unit),
    numberColumn("lowest median", side => extent(side.own.map(point => point.value))[0], unit),
    numberColumn("highest median", side => extent(side.own.map(point => point.value))[1], unit),
  ]);
}

/** @param {Data.Table<Data.Move>} moves */
function movesSection(moves) {
  return tableSection("All that moved", moves.rows, [
    ...setupColumns(moves.rows), linked(cellColumn(moves, "metric"), move => historyAddress(move)),
    sparklineColumn(move => move), textColumn("builds", buildsOfStep), ...levelColumns(),
    changeColumn(),
  ], { shown: 25 });
}

export async function stepView() {
  const [part, { bisections }] =
    await Promise.all([load("event", numberSetting("event")), load("bisections")]);
  const [event] = part.event.rows, [move] = part.moves.rows, setup = setupOf(move.setup_id);
  const series = await loadSeries(move), isShift = event.scope === "device";
  const itsBisections = bisections.rows.filter(each => each.setup_id === setup.id &&
    each.good_build === event.previous_build && each.bad_build === event.build);
  return [
    heading(`Step at ${event.build}: ${isShift ? `all of ${event.device}` : setupName(setup)}`,
      `event ${event.id}`, twoBuilds(event.previous_build, event.build),
      ...isShift ? [`the figures are those of ${setup.workload}`] : setupDetails(setup),
      `branch ${event.branch}`),
    !part.picture && tiles(stepFigures(move)),
    causeSection(part),
    section(seriesTitle(series), ...historyChart(series, zoomOf(series, move)), callsNote(series)),
    !part.picture && sidesSection(series, move),
    movesSection(part.moves),
    bisectionsSection(itsBisections),
    commandsSection(command("triage", event.id, "investigating", "--note", "TEXT"),
      !isShift && command("bisect", "CONFIG", "--event", event.id)),
  ];
}
