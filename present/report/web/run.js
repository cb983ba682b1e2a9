/* One run, and one of its frames. */
import { frameAddress, go, numberSetting, runAddress } from "./address.js";
import { answerSection, cellColumn, linked, setupDetails, setupName } from "./columns.js";
import { buildName, buildOf, load, loadIfAny, loadMeasurements, setupOf } from "./data.js";
import { badge, command, commandsSection, element, heading, link, note, remarks, section }
  from "./elements.js";
import { figureSection } from "./figures.js";
import { metricPage, seriesOfSetup } from "./series.js";
import { tableSection } from "./table.js";
import { timelineSection } from "./timeline.js";

/** @typedef {Data.Parts["run"]} Part */

const FRAMES_AROUND = 20;

/**
 * Its `part` is null if that did not fit into a file.
 * @param {number} id
 */
async function loadRun(id) {
  const part = await loadIfAny("run", id);
  const listed = part ? { setup_id: part.setup }
    : (await load("runs", 0)).runs.rows.find(run => run.id === id);
  if (!listed)
    throw new Error(`There is no run ${id} here.`);
  const [{ runs }, measurements] = await Promise.all([
    load("setup", listed.setup_id), loadMeasurements(listed.setup_id, { run: id })]);
  const [run] = runs.rows.filter(each => each.id === id);
  return { ...run, part, setup: setupOf(listed.setup_id),
    measurements: { ...measurements, rows: measurements.rows.filter(row => row.run_id === id) } };
}

/** @param {number} id @param {Part} part @param {[number, number]} [zoom] */
function framesSection(id, part, zoom) {
  return figureSection("Frames", part.frames, "A replay's first frame is left out. A long run is " +
    "thinned, keeping its spikes. Click a frame to open it.",
  { choose: frame => go(frameAddress(id, frame)), zoom });
}

/** @param {number} id @param {Part} part */
function detailSections(id, part) {
  const hasPasses = part.passes && part.passes.rows.some(pass => pass.label);
  return [
    ...remarks(part.missing),
    part.owners && timelineSection(part),
    answerSection("Engines", part.engines),
    answerSection("Processes", part.processes),
    framesSection(id, part),
    answerSection("Slowest frames", part.slowest_frames, (column, name) =>
      name === "frame" ? linked(column, row => frameAddress(id, Number(row.frame))) : column),
    answerSection("Costliest calls", part.calls),
    hasPasses && answerSection("Passes", part.passes),
    answerSection("Costliest GPU work", part.work),
    figureSection("Samples", part.samples, "Times count from the first sample."),
  ];
}

export async function runView() {
  const { id, part, setup, measurements, ...run } = await loadRun(numberSetting("id"));
  const series = await seriesOfSetup(setup.id), build = buildOf(run.build_id);
  return [
    heading(`Run ${id}: ${setupName(setup)}`, `build ${build.build}`, ...setupDetails(setup),
      run.captured_at, badge(run.status)),
    ...part ? detailSections(id, part) : [note(
      "The details of this run did not fit into the report. This gives them: ",
      command("report", id, "-o", "run.html"))],
    tableSection("Measurements", measurements.rows, [
      linked(cellColumn(measurements, "metric"), row => metricPage(series, build, row.metric)),
      cellColumn(measurements, "value")], { shown: 30 }),
    part && answerSection("Captures, tags and diagnostics", part.facts),
  ];
}

/** @param {{id: number, build_id: number}} run */
function runMention({ id, build_id: build }) {
  return link(runAddress(id), `run ${id} of ${buildName(build)}`);
}

/**
 * The chart of a long run lacks most frames, and so is shown whole.
 * @param {Part} part @param {number} frame @returns {[number, number] | undefined}
 */
function zoomAround({ frames }, frame) {
  const isWhole = frames && frames.rows.every((point, i) => point.x === frames.rows[0].x + i);
  return isWhole ? [frame - FRAMES_AROUND, frame + FRAMES_AROUND] : undefined;
}

export async function frameView() {
  const [id, frame, baseId] = ["run", "frame", "base"].map(numberSetting);
  const [run, base] = await Promise.all([loadRun(id), baseId ? loadRun(baseId) : null]);
  const detail = run.has_calls || run.has_work ? await loadIfAny("frame", id, frame, baseId) : null;
  const isPaired = base && run.has_calls;
  const title = isPaired ? "What grew most" : "Costliest";
  const below = isPaired ? [note("These are single runs, so one large call may be noise.")] : [];
  const calls = base ? command("frame", baseId, frame, id) : command("frame", id, frame);
  return [
    heading(`Frame ${frame}: ${setupName(run.setup)}`, runMention(run),
      base && element("span", {}, "its base is ", runMention(base))),
    detail && (answerSection(title, detail.costliest, undefined, { shown: 20, below }) ||
      section(title, ...remarks(detail.costliest))),
    run.part && framesSection(id, run.part, zoomAround(run.part, frame)),
    commandsSection(command("frames", id, "--frames", frame),
      Boolean(run.has_calls) && calls,
      Boolean(run.has_work) && command("work", id, "--frames", frame, "--by", "item")),
  ];
}
