/* Two builds of one setup. */
import { frameAddress, go, numberSetting, stepAddress } from "./address.js";
import {
  SETUP_LABELS, answerSection, linked, numberColumn, runLinks, setupDetails, setupName, textColumn,
  titleOf,
} from "./columns.js";
import { buildOf, load, loadIfAny, setupOf } from "./data.js";
import { command, commandsSection, element, heading, link, note, remarks, section }
  from "./elements.js";
import { figureSection } from "./figures.js";
import { readable, readableChange } from "./numbers.js";
import { metricPage, seriesOfSetup } from "./series.js";
import { tableSection } from "./table.js";

/** @typedef {import("./table.js").Column<Data.Cells>} Column */
/** @typedef {Data.Build & {runs: Data.SetupRun[]}} Side */
/** @typedef {{base: Side, other: Side, series: Awaited<ReturnType<seriesOfSetup>>}} Pair */

const MEDIANS = "Each time is the median over a build's runs.";

/** @param {Data.Setup} setup @param {Data.Build} side */
function selectorOf(setup, { branch, build }) {
  return [...SETUP_LABELS.map(label => [label, setup[label]]), ["branch", branch], ["build", build]]
    .filter(([, value]) => value !== "unknown").map(term => term.join("=")).join(",");
}

/**
 * For a comparison that a file has no details of.
 * @param {Pair} pair
 */
function meansSection({ base, other, series }) {
  /** @param {Side} side @param {string} metric */
  const pointOf = (side, metric) => series.filter(each => each.metric === metric)
    .flatMap(each => each.points).find(point => point.build_id === side.id);
  const rows = series.filter(each => each.branch === other.branch && !each.function)
    .flatMap(({ metric, unit }) => {
      const before = pointOf(base, metric), after = pointOf(other, metric);
      return before && after ? [{ metric, unit, before: before.mean, after: after.mean }] : [];
    });
  return tableSection("Measurements", rows, [
    linked(textColumn("metric", row => row.metric), row => metricPage(series, other, row.metric)),
    { title: `mean ${base.build}`, value: row => row.before,
      text: row => readable(row.before, row.unit) },
    { title: `mean ${other.build}`, value: row => row.after,
      text: row => readable(row.after, row.unit) },
    numberColumn("ratio", row => row.before > 0 ? row.after / row.before : null, ":ratio"),
  ], { shown: 30, below: [
    note("The details of this comparison did not fit into the report; the commands give them.")] });
}

/** @param {Column} column @returns {Column} */
function withBar(column) {
  return { ...column, title: "share", show: (row, text) => {
    const bar = element("span");
    bar.style.width = `${Math.min(Math.max(Number(column.value(row)), 0), 100)}%`;
    return element("span", {}, text, element("span", { class: "bar" }, bar));
  } };
}

/**
 * One run speaks for each side.
 * @param {Pair} pair @param {number} frame
 */
function framePage({ base, other }, frame) {
  const [before, after] =
    [base, other].map(side => side.runs.find(run => run.status === "complete"));
  return before && after ? frameAddress(after.id, frame, before.id) : null;
}

/**
 * Puts the builds' names over the columns that come in pairs.
 * @param {Pair} pair @param {string} title @param {Data.Table | undefined} table
 * @param {import("./table.js").Look} look
 */
function pairedSection(pair, title, table, look = { below: [note(MEDIANS)] }) {
  return table && answerSection(title, table, (column, name) => {
    const quantity = titleOf(name.replace(/^base_/, "")).replace(/^value$/, "mean");
    if (name.startsWith("base_"))
      return { ...column, title: `${quantity} ${pair.base.build}` };
    if (table.columns.includes(`base_${name}`))
      return { ...column, title: `${quantity} ${pair.other.build}` };
    if (name === "metric")
      return linked(column, row => metricPage(pair.series, pair.other, String(row.metric)));
    if (name === "frame")
      return linked(column, row => framePage(pair, Number(row.frame)));
    return name === "share_pct" ? withBar(column) : column;
  }, look);
}

/** @param {Pair} pair @param {Data.Parts["compare"]} part */
function detailSections(pair, part) {
  /** @param {number} frame */
  const choose = frame => go(framePage(pair, frame) || location.hash);
  return [
    ...remarks({ ...part.metrics, notes: [] }),
    part.culprits && (pairedSection(pair, "Culprits", part.culprits, { cards: true }) ||
      section("Culprits", note("There is none to name."))),
    pairedSection(pair, "Measurements", { ...part.metrics, warnings: [] }, {}),
    pairedSection(pair, "By function", part.functions),
    pairedSection(pair, "By program", part.programs),
    pairedSection(pair, "By shader", part.shaders),
    pairedSection(pair, "By pass", part.labels),
    figureSection("Frame by frame", part.curves,
      `${MEDIANS} A replay's first frame is left out. Click a frame to open it.`, { choose }),
    pairedSection(pair, "By frame", part.frames),
  ];
}

/**
 * Says so if more than these two builds bear out a step between them.
 * @param {Pair} pair
 */
function stepNotes({ base, other, series }) {
  const steps = series.flatMap(({ metric, steps: own }) => own
    .filter(step => step.previous_build_id === base.id && step.build_id === other.id)
    .map(step => link(stepAddress(step.event_id), `${metric} ${readableChange(step.percent)}`)));
  return steps.length > 0 && note("Over all the builds on each side, there is a step here: ",
    ...steps.flatMap((step, i) => [i > 0 && ", ", step]), ". This page compares only these two.");
}

export async function comparisonView() {
  const setup = setupOf(numberSetting("setup"));
  const builds = ["base", "build"].map(name => buildOf(numberSetting(name)));
  const [part, { runs }, series] = await Promise.all([
    loadIfAny("compare", setup.id, builds[0].id, builds[1].id), load("setup", setup.id),
    seriesOfSetup(setup.id)]);
  const [base, other] =
    builds.map(build => ({ ...build, runs: runs.rows.filter(run => run.build_id === build.id) }));
  const pair = { base, other, series }, selectors = builds.map(build => selectorOf(setup, build));
  const hasProfile = other.runs.some(run => run.has_calls || run.has_work);
  return [
    heading(`${base.build} → ${other.build}: ${setupName(setup)}`, ...setupDetails(setup),
      ...[base, other].map(side =>
        element("span", {}, `runs of ${side.build}: `, runLinks(side.runs)))),
    stepNotes(pair),
    ...part ? detailSections(pair, part) : [meansSection(pair)],
    commandsSection(command("compare", ...selectors),
      (hasProfile || other.runs.some(run => run.has_trace)) && command("explain", ...selectors),
      hasProfile && command("explain", ...selectors, "--by", "call")),
  ];
}
