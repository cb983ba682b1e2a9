/* A series over builds, and the list of all series. */

const LEADING_METRICS = ["cpu_cost_ns", "gpu_cost_ns", "fps", "frame_time_median_ns"];

/** @param {Row} row with setup_id, branch and metric */
function historyAddress(row) {
  return address("history", { setup: row.setup_id, branch: row.branch, metric: row.metric });
}

/** @param {number} setup @param {number} base @param {number} build */
function comparisonAddress(setup, base, build) {
  return address("compare", { setup, base, build });
}

/** @param {Row} step */
function stepAddress(step) {
  return comparisonAddress(step.setup_id, step.previous_build_id, step.build_id);
}

/** @param {Row} point */
function pointAddress(point) {
  return point.base_build_id &&
    comparisonAddress(point.setup_id, point.base_build_id, point.build_id);
}

/** @param {Row} step */
function stepState(step) {
  return step.undone_build_id ? `undone by ${buildName(step.undone_build_id)}` : String(step.state);
}

/**
 * The first point of each series of a setup, the most telling first.
 * @param {number} setup
 */
function seriesOf(setup) {
  const rank = (/** @type {Row} */ point) =>
    [...LEADING_METRICS, point.metric].indexOf(point.metric) + (point.branch === "main" ? 0 : 10);
  return [...warehouse.series.values()].map(points => points[0])
    .filter(point => point.setup_id === setup).sort((a, b) => rank(a) - rank(b));
}

/**
 * Columns for the parts of a setup; those beyond two only if they tell rows apart.
 * @param {Row[]} rows each with setup_id
 */
function setupColumns(rows) {
  return ["workload", "device", "workload_version", "variant", "mode"].map(name => {
    const text = (/** @type {Row} */ row) => String(warehouse.setups[row.setup_id][name]);
    return column(name, { value: text, text });
  }).filter((part, i) => i < 2 || new Set(rows.map(part.text)).size > 1);
}

/** @param {string} name of a column of builds' ids @param {string} title */
function buildColumn(name, title) {
  const text = (/** @type {Row} */ row) => buildName(row[name]);
  return column(name, { title, value: text, text });
}

/** @param {string} name of a column of percentages @param {(row: Row) => string} toneWord */
function changeColumn(name, toneWord) {
  return column(name, { title: "change", show: (row, text) => badge(text, toneWord(row)) });
}

/** @param {Row[]} points */
function seriesRow(points) {
  const steps = warehouse.steps.get(seriesKey(points[0])) || [];
  const step = steps[steps.length - 1] || { percent: null, direction: "" };
  return { ...points[points.length - 1], points, builds: points.length, steps: steps.length,
    percent: step.percent, direction: step.direction };
}

function seriesView() {
  const rows = [...warehouse.series.values()].map(seriesRow).sort((a, b) => b.steps - a.steps);
  return [heading("Histories", "One metric of one setup, along one branch"),
    section("Series", !rows.length ? noHistory() : listing(rows, [
      ...setupColumns(rows), column("branch"), linkColumn("metric", historyAddress),
      column("builds"),
      column("history", { value: () => null, text: () => "",
        show: row => sparkline(row.points.map((/** @type {Row} */ point) => point.value)) }),
      column("value", { title: "latest" }), column("steps"),
      column("percent", { title: "last step",
        show: (row, text) => row.steps ? badge(text, row.direction) : text }),
    ], 50))];
}

function noHistory() {
  return note("No run has a build with a place, so there is no history. Name builds with ",
    command("ingest", "--build", "NAME", "PATH"), ".");
}

/**
 * The level that each build is at, from the steps around it.
 * @param {Row[]} points
 * @param {Row[]} steps
 */
function levelsOf(points, steps) {
  let level = steps.length ? steps[0].base_value : null;
  return points.map(point => {
    const step = steps.find(each => each.build_id === point.build_id);
    return level = step ? step.value : level;
  });
}

/** @param {number[]} values @param {string} unit */
function repetitionsLine(values, unit) {
  const shown = values.slice(0, 10).map(value => readable(value, unit));
  return `repetitions: ${shown.join(", ")}${values.length > shown.length ? ", …" : ""}`;
}

/** @param {Row[]} points each with its `repetitions` @param {Row[]} steps */
function historyChart(points, steps) {
  const { metric } = points[0], unit = unitOf(metric), levels = levelsOf(points, steps);
  const [low, high] = extent(points.flatMap(point => [point.value, ...point.repetitions])
    .concat(levels.filter(level => level !== null)));
  const margin = (high - low || Math.abs(high) / 10 || 1) / 8;
  const stepAt = points.map(point => steps.find(step => step.build_id === point.build_id));

  /** @type {Chart["underlay"]} */
  const underlay = (pen, area, graph) => points.forEach((point, i) => {
    const x = graph.toDomXCoord(i), before = Math.max(graph.toDomXCoord(i - 1), area.x);
    const step = stepAt[i];
    if (x < area.x)
      return;
    pen.save();
    if (step) {
      pen.fillStyle = themeColour(`${step.direction}-fill`);
      pen.globalCompositeOperation = "destination-over";
      pen.fillRect(before, area.y, Math.max(x - before, 2), area.h);
      pen.globalCompositeOperation = "source-over";
      pen.fillStyle = themeColour(step.direction);
      pen.font = "600 12px system-ui, sans-serif";
      pen.textAlign = "center";
      pen.fillText(readableChange(step.percent), (before + x) / 2, area.y + 16);
    }
    pen.fillStyle = themeColour("hue0");
    pen.globalAlpha = 0.4;
    for (const value of point.repetitions) {
      pen.beginPath();
      pen.arc(x, graph.toDomYCoord(value), points.length > 100 ? 1.5 : 3.5, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.restore();
  });
  const curves = [{ name: "median", colour: "hue0" },
    { name: "level", colour: "quiet", options: { stepPlot: true, strokePattern: [5, 4] } }];
  // The series of a function has a value for each build, and none for each run.
  const hasRepetitions = points.some(point => point.repetitions.length);
  const dots = hasRepetitions ? [{ name: "repetition", colour: "hue0", shape: "dot" }] : [];
  const key = [...dots, ...curves];
  return [legend(steps.length ? key : key.slice(0, -1)), chart({
    title: metric, unit, curves, underlay,
    rows: points.map((point, i) => [i, point.value, levels[i]]),
    range: [low - margin, high + margin],
    xNames: points.map(point => buildName(point.build_id)),
    xName: x => `build ${buildName(points[x].build_id)}`,
    more: i => [
      ...hasRepetitions ? [repetitionsLine(points[i].repetitions, unit)] : [],
      ...stepAt.slice(i, i + 1).flatMap(step =>
        step ? `${step.direction}: ${readableChange(step.percent)}, ${stepState(step)}` : [])],
    choose: i => location.hash = pointAddress(points[i]) || location.hash,
  })];
}

/** @param {Row} shown a point of the series that is shown */
function seriesChooser(shown) {
  const siblings = seriesOf(shown.setup_id);
  const branches = new Set(siblings.map(point => point.branch));
  const chooser = element("select", { id: "metric" }, ...siblings.map(point => element("option",
    { value: historyAddress(point), ...seriesKey(point) === seriesKey(shown) && { selected: "" } },
    point.metric, branches.size > 1 && ` on ${point.branch}`,
    warehouse.steps.has(seriesKey(point)) && " (has steps)")));
  chooser.addEventListener("change", () => location.hash = chooser.value);
  return element("label", { class: "controls" }, "Metric", chooser);
}

/** @param {Row[]} runs */
function runLinks(runs) {
  return element("span", {}, ...runs.flatMap(run => [
    link(address("run", { id: run.id }), String(run.id)),
    run.status === "complete" ? " " : ` (${run.status}) `]));
}

/**
 * A setup's runs by their builds' ids, oldest first.
 * @param {number} setup
 */
function runsByBuild(setup) {
  const runs = warehouse.runs.filter(run => run.setup_id === setup).reverse();
  return groupBy(runs, run => run.build_id);
}

/**
 * The points of a series, each with its place, its `own` runs and the values of those that count.
 * @param {Row[]} points
 */
function withRepetitions(points) {
  const runs = runsByBuild(points[0].setup_id);
  return points.map((point, place) => {
    const own = runs.get(point.build_id) || [];
    const repetitions = own.filter(run => run.status === "complete")
      .map(run => measurement(run.id, point.metric)).filter(value => value !== null);
    return { ...point, place, own, repetitions };
  });
}

/** @param {URLSearchParams} parameters */
function historyView(parameters) {
  const { setup: id, branch, metric } = Object.fromEntries(parameters);
  const key = seriesKey({ setup_id: id, branch, metric }), found = warehouse.series.get(key);
  if (!found)
    return null;
  const setup = warehouse.setups[id], steps = warehouse.steps.get(key) || [];
  const points = withRepetitions(found), { better } = warehouse.metrics[metric];
  return [
    heading(setupName(setup), [...setupDetails(setup), `branch ${branch}`].join(" · ")),
    section(better === "neither" ? metric : `${metric} (${better} is better)`,
      seriesChooser(found[0]), ...historyChart(points, steps),
      note("Click a build, or choose it with the arrow keys and Enter, to compare it with the " +
        "one before. Drag to zoom.")),
    steps.length > 0 && section("Steps", listing(steps, [
      buildColumn("previous_build_id", "last before"), buildColumn("build_id", "first after"),
      column("base_value", { title: "old level" }), column("value", { title: "new level" }),
      changeColumn("percent", step => step.direction), column("direction"),
      column("state", { value: stepState, text: stepState }),
      { ...linkColumn("event_id", stepAddress, "compare"), value: () => null,
        text: step => `${buildName(step.previous_build_id)} → ${buildName(step.build_id)}` },
    ])),
    section("Builds", listing([...points].reverse(), [
      { ...buildColumn("build_id", "build"), value: point => String(point.place) },
      column("value", { title: "median" }), column("runs", { title: "repetitions" }),
      column("own", { title: "runs", value: () => null, text: () => "",
        show: point => runLinks(point.own) }),
      { ...linkColumn("base_build_id", pointAddress, "compare"), value: () => null,
        text: point => point.base_build_id ? `with ${buildName(point.base_build_id)}` : "" },
    ])),
  ];
}
