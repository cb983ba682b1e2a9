/* One shader or program: its source, its compiler's statistics, and its cost over builds. */
import { setting, stepAddress } from "./address.js";
import { chart } from "./chart.js";
import { groupBy } from "./collections.js";
import { answerSection, linked, setupDetails, setupName } from "./columns.js";
import { canLoad, load } from "./data.js";
import { command, commandsSection, element, heading, legend, note, remarks, section }
  from "./elements.js";
import { keyOf } from "./table.js";

/** @typedef {Data.Parts["shader"]} Part */

const MOST_CHARTS = 4;

/** @param {string} source */
function listing(source) {
  return element("pre", { class: "source", tabindex: "0" },
    ...source.trimEnd().split("\n").map(line => element("span", {}, `${line}\n`)));
}

/** @param {Part["source"]} sources */
function sourceSection(sources) {
  if (!sources)
    return section("Source", note("No stored trace has it. Sources come from ",
      command("ingest", "FILE.trace"), "."));
  return section("Source", ...sources.rows.flatMap(({ stage, shader, source }) => [
    element("h3", {}, `${stage} shader ${shader}`),
    source === null ? note("The trace does not have its source.") : listing(source)]));
}

/** @param {string} title @param {Data.ShaderCost[]} builds of one setup */
function costChart(title, builds) {
  const curves = [{ name: "CPU", colour: "hue0", times: builds.map(build => build.cpu_ns) },
    { name: "GPU", colour: "hue1", times: builds.map(build => build.gpu_ns) }]
    .filter(curve => curve.times.some(time => time !== null));
  return curves.length ? [element("h3", {}, title), legend(curves), chart({
    title, curves, unit: "ns", key: `${keyOf(title)}.zoom`,
    rows: builds.map((_, x) => [x, ...curves.map(curve => curve.times[x])]),
    xNames: builds.map(build => build.build),
    name: x => `build ${builds[x].build}`,
  })] : [];
}

/** @param {Part["cost"]} cost */
function historySection(cost) {
  const setups = [...groupBy(cost ? cost.rows : [], row =>
    [setupName(row), ...setupDetails(row), row.branch].join(" · "))];
  return setups.length > 0 && section("History",
    ...setups.slice(0, MOST_CHARTS).flatMap(([title, builds]) => costChart(title, builds)),
    note("Its whole time in a run, as the median over a build's runs.",
      setups.length > MOST_CHARTS && ` The table has all ${setups.length} setups.`));
}

/** @param {Data.Cells} step */
function stepPage({ event_id: event }) {
  return canLoad("event", Number(event)) ? stepAddress(Number(event)) : null;
}

export async function shaderView() {
  const hash = setting("hash"), part = await load("shader", hash);
  const title = heading(`Shader ${hash}`);
  if (part.missing)
    return [title, ...remarks(part.missing)];
  return [
    title,
    answerSection("Steps", part.steps, (column, name) =>
      name === "event_id" ? linked({ ...column, title: "event" }, stepPage) : column),
    answerSection("Statistics", part.statistics),
    sourceSection(part.source),
    historySection(part.cost),
    answerSection("Cost", part.cost),
    answerSection("Used in", part.use),
    commandsSection(command("shader", hash)),
  ];
}
