/* What needs attention: the open regressions, and the matrix of devices by workloads. */

/**
 * The step that a row of the regressions or the matrix tells of.
 * @param {number | null} event
 * @param {string} metric
 */
function stepOf(event, metric) {
  const steps = (warehouse.events.get(event) || []).filter(step => step.metric === metric);
  return steps.sort((a, b) => a.rank - b.rank)[0];
}

/** @param {Row} regression */
function bugCell({ bug }) {
  return /^https?:\/\//.test(bug) ? element("a", { href: bug, rel: "noreferrer" }, bug) : bug;
}

/** @param {Row[]} rows each an open regression, with the columns of its step */
function regressionsSection(rows) {
  if (!rows.length)
    return section("Open regressions",
      warehouse.series.size ? note("There are none.") : noHistory());
  const used = (/** @type {string} */ name) => rows.some(row => row[name] !== null);
  const varies = (/** @type {string} */ name) =>
    new Set(rows.map(row => row[name]).filter(Boolean)).size > 1;
  return section("Open regressions", listing(rows, [
    column("id"), column("workload"), column("device"),
    ...["workload_version", "variant", "mode", "branch"].filter(varies).map(name => column(name)),
    { ...linkColumn("build", stepAddress, "builds"),
      text: row => `${row.previous_build}\u00a0→\u00a0${row.build}` },
    ...["between"].filter(used).map(name => column(name, { title: "untested between" })),
    linkColumn("metric", historyAddress),
    column("history", { value: () => null, text: () => "", show: row =>
      sparkline((warehouse.series.get(seriesKey(row)) || []).map(point => point.value)) }),
    changeColumn("percent", () => "worse"),
    ...used("culprit") ? [linkColumn("culprit", row => row.culprit && stepAddress(row))] : [],
    ...["state", "note"].filter(used).map(name => column(name)),
    ...used("bug") ? [column("bug", { show: bugCell })] : [],
  ], 25), ...warehouse.regressions.notes.map(text => note(text)));
}

/**
 * Where a cell leads: to the history that regressed, the one that tells most, or else a run.
 * @param {Row} cell
 */
function cellAddress(cell) {
  const setups = Object.values(warehouse.setups)
    .filter(setup => setup.device === cell.device && setup.workload === cell.workload);
  const [series] = setups.flatMap(setup => seriesOf(setup.id))
    .filter(point => point.branch === cell.branch);
  const shown = stepOf(cell.event_id, cell.metric) || series;
  return shown ? historyAddress(shown) : "#runs";
}

/** @param {Row} cell */
function matrixCell(cell) {
  const tone = cell.state === "ok" ? cell.failed_runs ? "doubt" : "better" : toneOf(cell.state);
  const change = cell.state === "regressed" && cell.percent !== null;
  const details = [change && cell.metric, counted(cell.runs, "run"),
    cell.failed_runs && `${cell.failed_runs} failed`];
  return element("a", { class: `cell ${tone}`, href: cellAddress(cell) },
    element("strong", {}, cell.state, change && ` ${readableChange(cell.percent)}`),
    element("small", {}, details.filter(Boolean).join(" · ")));
}

function matrixSection() {
  const { rows } = warehouse.matrix;
  const devices = [...new Set(rows.map(cell => cell.device))].sort(collator.compare);
  const lines = [...groupBy(rows, cell => cell.workload)].map(([workload, cells]) =>
    element("tr", {}, element("th", { scope: "row" }, workload), ...devices.map(device =>
      element("td", {}, ...cells.filter(cell => cell.device === device).map(matrixCell)))));
  return rows.length > 0 && section(`Build ${rows[0].build} on ${rows[0].branch}`,
    element("div", { class: "scroll" }, element("table", { class: "matrix" },
      element("thead", {}, element("tr", {}, element("td"),
        ...devices.map(device => element("th", { scope: "col" }, device)))),
      element("tbody", {}, ...lines))));
}

/** @param {Row} regression */
function newestSection(regression) {
  const key = seriesKey(regression), points = withRepetitions(warehouse.series.get(key) || []);
  const setup = warehouse.setups[regression.setup_id];
  return section(`Newest regression: ${regression.metric} of ${setupName(setup)}`,
    ...historyChart(points, warehouse.steps.get(key) || []));
}

function tracesSection() {
  const traced = warehouse.runs.filter(run => run.traces);
  return traced.length > 0 && section("Timelines", runListing(traced, 5));
}

function overviewView() {
  const setups = Object.values(warehouse.setups);
  const open = warehouse.regressions.rows
    .map(row => ({ ...row, ...stepOf(row.shown_id, row.metric) }))
    .filter(row => row.setup_id);
  const troubled = warehouse.matrix.rows.filter(cell => !cell.runs).length;
  /** @type {(count: number, noun: string, tone?: string) => [string, string, string]} */
  const tile = (count, noun, tone = "") =>
    [String(count), counted(count, noun).replace(/^\d+ /, ""), count ? tone : ""];
  return [
    heading("Overview"),
    tiles([tile(open.length, "open regression", "worse"),
      [String(troubled), "failed or missing", troubled ? "worse" : ""],
      tile(new Set(setups.map(setup => setup.device)).size, "device"),
      tile(new Set(setups.map(setup => setup.workload)).size, "workload"),
      tile(new Set(warehouse.runs.map(run => run.build_id)).size, "build"),
      tile(warehouse.runs.length, "run")]),
    regressionsSection(open),
    element("div", { class: "beside" }, matrixSection(), open.length > 0 && newestSection(open[0])),
    tracesSection(),
    !warehouse.series.size && section("Runs", runListing(warehouse.runs, FIRST_ROWS)),
  ];
}
