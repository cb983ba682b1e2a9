/* Two builds of one setup. */

/** @param {Row} setup @param {number} build */
function selectorOf(setup, build) {
  const terms = { ...setup, ...warehouse.builds[build] };
  return ["device", "workload", "workload_version", "variant", "mode", "branch", "build"]
    .filter(name => terms[name] !== "unknown").map(name => `${name}=${terms[name]}`).join(",");
}

/** @param {Row} setup @param {number} build @returns {(row: Row) => string | null} */
function metricAddress(setup, build) {
  return row => {
    const series = { ...row, setup_id: setup.id, branch: warehouse.builds[build].branch };
    return warehouse.series.has(seriesKey(series)) ? historyAddress(series) : null;
  };
}

/**
 * The medians of both builds, for a comparison that the report has no details of.
 * @param {Row} setup
 * @param {number} base
 * @param {number} build
 */
function mediansSection(setup, base, build) {
  const points = [...warehouse.series.values()].flat().filter(each => each.setup_id === setup.id);
  const rows = points.filter(point => point.build_id === build).flatMap(({ metric, value }) => {
    const before = points.find(point => point.build_id === base && point.metric === metric);
    return !before ? [] : { metric, value, base_value: before.value,
      percent: before.value ? 100 * (value - before.value) / Math.abs(before.value) : null };
  });
  return section("Medians", listing(rows, [linkColumn("metric", metricAddress(setup, build)),
    column("base_value", { title: buildName(base) }), column("value", { title: buildName(build) }),
    column("percent", { title: "change" })], 30),
  note("The details of this comparison did not fit into the report; these commands give them."));
}

/**
 * The shown columns, with the two builds' names over those that come in pairs.
 * @param {Result} result
 * @param {number} base
 * @param {number} build
 */
function pairedColumns(result, base, build) {
  return shownColumns(result).map((each, i) => {
    const name = result.columns.filter(other => !result.hidden.includes(other))[i];
    const title = column(name.replace(/^base_/, "")).title.replace(/^value$/, "");
    if (name.startsWith("base_"))
      return { ...each, title: `${title} ${buildName(base)}` };
    if (result.columns.includes(`base_${name}`))
      return { ...each, title: `${title} ${buildName(build)}` };
    return name === "share_pct" ? shareColumn(name) : each;
  });
}

/** @param {string} name */
function shareColumn(name) {
  return column(name, { title: "share", show: (row, text) => element("span", {}, text,
    element("span", { class: "bar" },
      element("span", { style: `width: ${Math.min(Math.max(row[name], 0), 100)}%` }))) });
}

/**
 * @param {Record<string, any>} part
 * @param {Row} setup
 * @param {number} base
 * @param {number} build
 */
function detailSections(part, setup, base, build) {
  const [metrics, culprits, functions, programs, shaders, labels, frames, curves] = [
    part.metrics, part.culprits, part.functions, part.programs, part.shaders, part.labels,
    part.frames, part.curves,
  ].map(unpack);
  const paired = (/** @type {string} */ title, /** @type {Result} */ result) =>
    resultSection(title, result, pairedColumns(result, base, build));
  return [
    ...remarks({ ...metrics, notes: [] }),
    paired("Culprits", culprits) || section("Culprits",
      note("There is none to name. That takes profiles, GPU work or kernel traces that differ.")),
    resultSection("Measurements", { ...metrics, warnings: [] },
      pairedColumns(metrics, base, build).map(each =>
        each.title === "metric" ? linkColumn("metric", metricAddress(setup, build)) : each)),
    paired("By function", functions), paired("By program", programs),
    paired("By shader", shaders), paired("By label", labels),
    curves.rows.length > 0 && section("Frame by frame", ...figureCharts(curves),
      note("Each point is the median over a build's runs. A replay's first frame is left out.")),
    paired("By frame", frames),
  ];
}

/** @param {URLSearchParams} parameters */
function comparisonView(parameters) {
  const [id, base, build] = ["setup", "base", "build"].map(name => Number(parameters.get(name)));
  const setup = warehouse.setups[id], part = readPart(`compare-${id}-${base}-${build}`);
  if (!setup || !warehouse.builds[base] || !warehouse.builds[build])
    return null;
  const runs = runsByBuild(id), sides = [base, build].map(each => selectorOf(setup, each));
  return [
    heading(`${buildName(base)} → ${buildName(build)}: ${setupName(setup)}`,
      ...setupDetails(setup).map(detail => `${detail} · `), ...[base, build].flatMap((each, i) =>
        [`${i ? "· " : ""}runs of ${buildName(each)}: `, runLinks(runs.get(each) || [])])),
    ...part ? detailSections(part, setup, base, build) : [mediansSection(setup, base, build)],
    section("On the command line", note(command("compare", ...sides)),
      note(command("explain", ...sides, "--by", "call"))),
  ];
}
