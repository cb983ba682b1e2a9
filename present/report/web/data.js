/* The parts of the data: from the page itself in a file, and else from the server. */
import { entry } from "./collections.js";

/**
 * What part_add_table() writes.
 * @typedef {{cells: (number | null)[], texts?: string[], unit?: string}} PackedColumn
 * @typedef {{rows: number, values?: PackedColumn[], legend?: string[]}} PackedRows
 * @typedef {Partial<Omit<Data.Table, "rows">> & PackedRows} Packed
 */

export const isLive = !document.getElementById("warehouse");

/** @param {Packed} packed @returns {Data.Table} */
function unpack(packed) {
  const { columns = [], values = [], hidden = [], warnings = [], omitted = 0 } = packed;
  const notes = [...packed.legend || [], ...packed.notes || []];
  const rows = Array.from({ length: packed.rows }, () => /** @type {Data.Cells} */ ({}));
  values.forEach(({ cells, texts }, column) => rows.forEach((row, i) => {
    const cell = cells[Math.min(i, cells.length - 1)];
    row[columns[column]] = texts && cell !== null ? texts[cell] : cell;
  }));
  const units = Object.fromEntries(columns.map((name, column) => [name, values[column].unit]));
  return { rows, columns, units, hidden, notes, warnings, omitted };
}

/** @param {string} name */
async function partText(name) {
  if (!isLive) {
    const script = document.getElementById(name);
    if (!script)
      throw new Error("This report does not hold that.");
    return String(script.textContent);
  }
  const response = await fetch(`data?${new URLSearchParams({ part: name })}`);
  const text = await response.text();
  if (!response.ok)
    throw new Error(text);
  return text;
}

/** @param {string} name @returns {Promise<unknown>} */
async function readPart(name) {
  const part = JSON.parse(await partText(name));
  for (const [member, value] of Object.entries(part))
    if (value && typeof value === "object" && "rows" in value)
      part[member] = unpack(value);
  return part;
}

/** @type {Map<string, Promise<unknown>>} */
const loaded = new Map();

/**
 * @template {keyof Data.Parts} Kind
 * @param {Kind} kind
 * @param {(string | number)[]} keys
 */
export function load(kind, ...keys) {
  const name = [kind, ...keys].join("-");
  return /** @type {Promise<Data.Parts[Kind]>} */ (entry(loaded, name, () => readPart(name)));
}

/** @param {keyof Data.Parts} kind @param {(string | number)[]} keys */
export function canLoad(kind, ...keys) {
  return isLive || document.getElementById([kind, ...keys].join("-")) !== null;
}

/**
 * Null for what did not fit into a file.
 * @template {keyof Data.Parts} Kind
 * @param {Kind} kind
 * @param {(string | number)[]} keys
 */
export async function loadIfAny(kind, ...keys) {
  return canLoad(kind, ...keys) ? load(kind, ...keys) : null;
}

/**
 * Those of one run or series of a setup; from a file, among all its others.
 * @param {number} setup @param {{run?: number, series?: number}} wanted
 */
export async function loadMeasurements(setup, { run = 0, series = 0 }) {
  const part = await (isLive ? load("measurements", run, series) : load("setup", setup));
  return part.measurements;
}

/** What every view may use without waiting. */
export const warehouse = {
  title: /** @type {string | null} */ (null),
  notations: /** @type {Data.Notation[]} */ ([]),
  setups: /** @type {Map<number, Data.Setup>} */ (new Map()),
  builds: /** @type {Map<number, Data.Build>} */ (new Map()),
};

/** Comes before each view, so that none shows what a server said earlier. */
export async function startAfresh() {
  loaded.clear();
  const { title, notations, setups, builds } = await load("warehouse");
  warehouse.title = title;
  warehouse.notations = notations.rows;
  warehouse.setups = new Map(setups.rows.map(setup => [setup.id, setup]));
  warehouse.builds = new Map(builds.rows.map(build => [build.id, build]));
}

/** @template T @param {Map<number, T>} known @param {number} id @param {string} noun */
function find(known, id, noun) {
  const found = known.get(id);
  if (!found)
    throw new Error(`There is no ${noun} ${id} here.`);
  return found;
}

/** @param {number} id */
export function setupOf(id) {
  return find(warehouse.setups, id, "setup");
}

/** @param {number} id */
export function buildOf(id) {
  return find(warehouse.builds, id, "build");
}

/** @param {number} id */
export function buildName(id) {
  return buildOf(id).build;
}
