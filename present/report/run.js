/* One run, and the list of all. */

/** @param {Row[]} runs @param {number} shown how many at first */
function runListing(runs, shown) {
  const rows = runs.map(run => ({ ...run, fps: measurement(run.id, "fps") }));
  const runAddress = (/** @type {Row} */ run) => address("run", { id: run.id });
  const columns = [linkColumn("id", runAddress, "run"), ...setupColumns(rows),
    buildColumn("build_id", "build"), badgeColumn("status")];
  const some = (/** @type {string} */ name) => rows.some((/** @type {Row} */ run) => run[name]);
  if (some("captured_at"))
    columns.push(column("captured_at"));
  if (some("fps"))
    columns.push(column("fps", { text: run => readable(run.fps, "fps") }));
  if (some("traces"))
    columns.push({ ...linkColumn("traces", runAddress, "detail"),
      value: run => run.traces ? "" : null, text: run => run.traces ? "timeline" : "" });
  return listing(rows, columns, shown);
}

function runsView() {
  return [heading("Runs", "Newest build first"), section("Runs", runListing(warehouse.runs, 50))];
}

/** @param {string} title @param {Result} points @param {string} remark */
function figureSection(title, points, remark) {
  return points.rows.length > 0 &&
    section(title, ...figureCharts(points), note(remark), ...remarks(points));
}

/** @param {Record<string, any>} part @param {URLSearchParams} parameters */
function runSections(part, parameters) {
  const engines = unpack(part.engines);
  engines.hidden = engines.columns.filter(name => engines.rows.every(row => row[name] === null));
  return [
    ...remarks(unpack(part.missing)),
    part.owners && timelineSection(part, parameters),
    resultSection("Engines", engines),
    figureSection("Frames", unpack(part.frames),
      "A replay's first frame is left out. A long run is thinned, keeping its spikes."),
    resultSection("Costliest calls", unpack(part.calls)),
    resultSection("Costliest GPU work", unpack(part.costliest_work)),
    figureSection("Samples", unpack(part.samples), "Times count from the first sample."),
  ];
}

/** @param {URLSearchParams} parameters */
function runView(parameters) {
  const run = warehouse.runs.find(each => each.id === Number(parameters.get("id")));
  if (!run)
    return null;
  const setup = warehouse.setups[run.setup_id], part = readPart(`run-${run.id}`);
  const measurements = warehouse.measurements.get(run.id) || [];
  return [
    heading(`Run ${run.id}: ${setupName(setup)}`,
      [`build ${buildName(run.build_id)}`, ...setupDetails(setup), run.captured_at]
        .filter(Boolean).join(" · "), " ", badge(run.status)),
    ...part ? runSections(part, parameters) : [note(
      "The details of this run did not fit into the report. This gives them: ",
      command("report", run.id, "-o", "run.html"))],
    measurements.length > 0 && section("Measurements", listing(measurements,
      [linkColumn("metric", metricAddress(setup, run.build_id)), column("value")], 30)),
    part && resultSection("Captures, tags and diagnostics", unpack(part.facts)),
  ];
}
