/* Lists of runs. */
import { address, go, numberSetting, runAddress } from "./address.js";
import { badged, linked, numberColumn, setupColumns, textColumn } from "./columns.js";
import { buildName, isLive, load, warehouse } from "./data.js";
import { chooser, element, heading, note } from "./elements.js";
import { tableSection } from "./table.js";

/** @param {string} title @param {Data.ListedRun[]} runs @param {import("./table.js").Look} look */
export function runsSection(title, runs, look = {}) {
  /** @type {import("./table.js").Column<Data.ListedRun>[]} */
  const optional = [textColumn("captured at", run => run.captured_at),
    numberColumn("fps", run => run.fps, "fps"),
    linked(textColumn("detail", run => run.traces ? "timeline" : null),
      run => run.traces ? runAddress(run.id) : null)];
  return tableSection(title, runs, [
    linked(numberColumn("run", run => run.id), run => runAddress(run.id)), ...setupColumns(runs),
    textColumn("build", run => buildName(run.build_id)),
    badged(textColumn("status", run => run.status)),
    ...optional.filter(column => runs.some(run => column.value(run) !== null)),
  ], look);
}

/**
 * A server shows any build in a view, and a file has only one.
 * @param {string} view
 */
export function buildChooser(view) {
  const chosen = numberSetting("build");
  return isLive && chooser("Build", [{ text: "the newest", href: `#${view}`, chosen: !chosen },
    ...[...warehouse.builds.values()].map(({ id, branch, build }) => ({
      text: branch === "main" ? build : `${build} on ${branch}`,
      href: address(view, { build: id }),
      chosen: id === chosen,
    }))]);
}

/** A server lists only some runs, so a filter cannot find them all. */
function runFinder() {
  const id = element("input", { type: "number", min: "1", required: "" });
  const form = element("form", { class: "controls" }, element("label", {}, "Run ", id),
    element("button", { class: "button" }, "Open"));
  form.addEventListener("submit", event => {
    event.preventDefault();
    go(runAddress(id.valueAsNumber));
  });
  return form;
}

export async function runsView() {
  const build = numberSetting("build"), { rows } = (await load("runs", build)).runs;
  return [
    heading("Runs", isLive && !build ? `The last ${rows.length} stored` : "Last stored first"),
    isLive && element("div", { class: "toolbar" }, buildChooser("runs"), runFinder()),
    runsSection("Runs", rows, { shown: 50 }) || note("There are none.")];
}
