/* The data that report.c wrote into the page, and numbers as people read them. */

/** @typedef {Record<string, any>} Row */

/**
 * @typedef {object} Result
 * @property {string[]} columns
 * @property {Row[]} rows
 * @property {string[]} hidden columns that are not for people
 * @property {string[]} notes
 * @property {string[]} warnings
 */

/**
 * A part of the data, or null if the report has none such.
 * @param {string} id
 */
function readPart(id) {
  const script = document.getElementById(id);
  return script && /** @type {Record<string, any>} */ (JSON.parse(script.textContent || ""));
}

/**
 * Undoes part_add_table(). A table that was not added is empty.
 * @param {Record<string, any>} [packed]
 * @returns {Result}
 */
function unpack(packed = {}) {
  const { rows: length = 0, columns = [], values, hidden = [], notes = [], warnings = [] } = packed;
  const rows = Array.from({ length }, () => /** @type {Row} */ ({}));
  columns.forEach((/** @type {string} */ name, /** @type {number} */ index) => {
    const { cells, texts } = values[index];
    rows.forEach((row, i) => {
      const cell = cells[Math.min(i, cells.length - 1)];
      row[name] = texts && cell !== null ? texts[cell] : cell;
    });
  });
  return { columns, rows, hidden, notes, warnings };
}

/** @template K, V @param {Map<K, V>} map @param {K} key @param {() => V} make if it is absent */
function entry(map, key, make) {
  if (!map.has(key))
    map.set(key, make());
  return /** @type {V} */ (map.get(key));
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items)
    entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** @param {Result} result @param {string} key @returns {Row} the rows by that column */
function indexBy(result, key) {
  return Object.fromEntries(result.rows.map(row => [row[key], row]));
}

/** @param {Row} row with setup_id, branch and metric */
function seriesKey(row) {
  return `${row.setup_id}\n${row.branch}\n${row.metric}`;
}

function readWarehouse() {
  const part = readPart("warehouse") || {};
  const steps = unpack(part.steps).rows;
  return {
    scope: String(part.scope),
    setups: indexBy(unpack(part.setups), "id"),
    builds: indexBy(unpack(part.builds), "id"),
    metrics: indexBy(unpack(part.metrics), "name"),
    runs: unpack(part.runs).rows,
    measurements: groupBy(unpack(part.measurements).rows, row => row.run_id),
    series: groupBy(unpack(part.points).rows, seriesKey),
    steps: groupBy(steps, seriesKey),
    events: groupBy(steps, step => step.event_id),
    regressions: unpack(part.regressions),
    matrix: unpack(part.matrix),
  };
}

const warehouse = readWarehouse();

/** @param {number} id */
function buildName(id) {
  return String(warehouse.builds[id].build);
}

/**
 * The parts of a setup beyond its device and workload.
 * @param {Row} setup
 */
function setupDetails(setup) {
  return [setup.workload_version, setup.variant, setup.mode].filter(part => part !== "unknown");
}

/** @param {Row} setup */
function setupName(setup) {
  return `${setup.workload} on ${setup.device}`;
}

/** @param {string} metric */
function unitOf(metric) {
  return String((warehouse.metrics[metric] || { unit: "" }).unit);
}

/** @param {number} run @param {string} metric @returns {number | null} */
function measurement(run, metric) {
  const found = (warehouse.measurements.get(run) || []).find(row => row.metric === metric);
  return found ? found.value : null;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The divisor and the suffix that suit a size.
 * @param {number} size @param {string} unit @returns {[number, string]}
 */
function readableUnit(size, unit) {
  const [step, names] = unit === "ns" ? [1000, ["ns", "µs", "ms", "s"]]
    : unit === "bytes" ? [1024, ["B", "KiB", "MiB", "GiB"]] : [1, [unit === "count" ? "" : unit]];
  let place = 0;
  while (place + 1 < names.length && size / step ** place >= step - 0.5)
    place++;
  return [step ** place, /^%?$/.test(names[place]) ? names[place] : ` ${names[place]}`];
}

/**
 * As readable_quantity() does.
 * @param {number | null} value
 * @param {string} unit
 */
function readable(value, unit) {
  if (value === null)
    return "–";
  const [divisor, suffix] = readableUnit(Math.abs(value), unit), scaled = value / divisor;
  if (unit === "%")
    return `${value.toFixed(1)}%`;
  if (!suffix)
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  const whole = Math.abs(scaled) >= 99.95 || (divisor === 1 && Number.isInteger(value));
  return (whole ? scaled.toFixed(0) : scaled.toPrecision(3)) + suffix;
}

/**
 * As readable_change() does.
 * @param {number | null} percent
 */
function readableChange(percent) {
  if (percent === null)
    return "–";
  const ratio = 1 + percent / 100;
  if (ratio >= 9.995)
    return `${ratio.toFixed(ratio < 99.95 ? 1 : 0)}x`;
  return `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`;
}

/**
 * As readable_cell() does: a column's name ends in its unit.
 * @param {Row} row
 * @param {string} name
 */
function readableCell(row, name) {
  const value = row[name];
  if (typeof value !== "number")
    return value === null || value === undefined ? "–" : String(value);
  if (name === "p_value")
    return value < 0.001 ? "<0.001" : value.toFixed(3);
  if (/value$|^difference$/.test(name))
    return readable(value, "unit" in row ? row.unit || "" : unitOf(row.metric));
  if (/percent$/.test(name))
    return readableChange(value);
  if (/^ratio|_ratio$/.test(name))
    return value.toFixed(3);
  const suffix = (/_(ns|bytes|pct)$/.exec(name) || ["", ""])[1];
  return readable(value, suffix === "pct" ? "%" : suffix);
}
