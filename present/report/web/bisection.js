/* A bisection: its conclusion, and the replays that led there. */
import { address, comparisonAddress, go, numberSetting, runAddress } from "./address.js";
import { chart } from "./chart.js";
import { distinct, extent } from "./collections.js";
import {
  cellColumn, linked, numberColumn, setupColumns, setupDetails, setupName, shaderPage, textColumn,
  twoBuilds,
} from "./columns.js";
import { load, setupOf } from "./data.js";
import { facts, heading, link, note, section } from "./elements.js";
import { counted } from "./numbers.js";
import { tableSection } from "./table.js";

/** @param {Data.Bisection} bisection */
function endsOf(bisection) {
  return twoBuilds(bisection.good_build, bisection.bad_build);
}

/** @param {Data.Bisection[]} bisections */
export function bisectionsSection(bisections) {
  return tableSection("Bisections", bisections, [
    linked(textColumn("ends", endsOf), ({ id }) => address("bisection", { id })),
    ...setupColumns(bisections), textColumn("metric", each => each.metric),
    textColumn("outcome", each => each.outcome), textColumn("first bad", each => each.build),
    numberColumn("change", each => each.percent, ":change"),
    textColumn("finished at", each => each.finished_at),
  ], { shown: 5 });
}

/**
 * A dot for each replay, over the commits that were tried.
 * @param {Data.Replay[]} all
 */
function replaysChart(all) {
  const replays = all.filter(replay => replay.percent !== null).sort((a, b) => a.place - b.place);
  if (!replays.length)
    return null;
  const commits = distinct(replays, replay => replay.build);
  const [low, high] = extent(replays.map(replay => Number(replay.percent)));
  const margin = (high - low || 1) / 8;
  return section("Commits that were tried", chart({
    title: "Replays", key: "zoom", unit: "%", xNames: commits,
    curves: [{ name: "against the good end", colour: "hue0",
      options: { strokeWidth: 0, drawPoints: true } }],
    rows: replays.map(replay => [commits.indexOf(replay.build), replay.percent]),
    range: () => [low - margin, high + margin],
    name: row => `${replays[row].build}, replay ${replays[row].turn}`,
    choose: row => go(runAddress(replays[row].run_id)),
  }), note("Each dot is one replay, against the good end. Click it to open its run."));
}

/** @param {Data.Bisection} bisection */
function comparisonLink({ setup_id: setup, previous_build_id: base, build_id: id, ...names }) {
  return base !== null && id !== null &&
    link(comparisonAddress(setup, base, id), `Compare ${names.previous_build} with ${names.build}`);
}

export async function bisectionView() {
  const id = numberSetting("id");
  const [{ bisections }, { replays }] =
    await Promise.all([load("bisections"), load("bisection", id)]);
  const bisection = bisections.rows.find(each => each.id === id);
  if (!bisection)
    throw new Error(`There is no bisection ${id} here.`);
  const setup = setupOf(bisection.setup_id), { shader } = bisection;
  return [
    heading(`Bisection of ${endsOf(bisection)}: ${setupName(setup)}`, ...setupDetails(setup),
      counted(bisection.commits, "commit"), counted(replays.rows.length, "replay"),
      bisection.finished_at),
    section("Outcome", facts([["Conclusion", bisection.conclusion], ["Followed", bisection.metric],
      ["Shader", shader && link(shaderPage(shader), shader)],
      ["Details", comparisonLink(bisection)]])),
    replaysChart(replays.rows),
    tableSection("Replays", replays.rows, [
      cellColumn(replays, "turn"), textColumn("commit", replay => replay.build),
      numberColumn("against the good end", replay => replay.percent, ":change"),
      linked(numberColumn("run", replay => replay.run_id), replay => runAddress(replay.run_id)),
    ], { shown: 30 }),
  ];
}
