/* The columns that tables are made of, and the names of setups, builds and runs. */
import { runAddress, shaderAddress } from "./address.js";
import { distinct } from "./collections.js";
import { buildName, canLoad, setupOf } from "./data.js";
import { badge, element, link, remarks } from "./elements.js";
import { readable, readableCell, readableChange } from "./numbers.js";
import { tableSection } from "./table.js";

/** @template Row @typedef {import("./table.js").Column<Row>} Column */

/** @type {(keyof Omit<Data.Setup, "id">)[]} */
export const SETUP_LABELS = ["workload", "device", "workload_version", "variant", "mode"];

/** @param {string} name of a column, whose unit its cells show */
export function titleOf(name) {
  return name.replace(/_(ns|bytes)$/, "").replace(/_pct$/, " %").replace(/_/g, " ")
    .replace(/\b[cg]pu\b/g, word => word.toUpperCase());
}

/**
 * @template Row @param {string} title @param {(row: Row) => string | null} value
 * @returns {Column<Row>}
 */
export function textColumn(title, value) {
  return { title, value, text: row => value(row) || "–" };
}

/**
 * @template Row @param {string} title @param {(row: Row) => number | null} value
 * @param {string} unit @returns {Column<Row>}
 */
export function numberColumn(title, value, unit = "count") {
  return { title, value, text: row => readable(value(row), unit) };
}

/**
 * @template Row @param {Column<Row>} column @param {(row: Row) => string | null} href
 * @returns {Column<Row>}
 */
export function linked(column, href) {
  return { ...column, show: (row, text) => link(href(row), text) };
}

/** @template Row @param {Column<Row>} column @returns {Column<Row>} */
export function badged(column) {
  return { ...column, show: (row, text) => column.value(row) === null ? text : badge(text) };
}

/**
 * @template {{percent: number | null, direction: string | null}} Row
 * @param {string} title @returns {Column<Row>}
 */
export function changeColumn(title = "change") {
  return { title, value: row => row.percent, text: row => readableChange(row.percent),
    show: (row, text) => row.direction ? badge(text, row.direction) : text };
}

/**
 * The old and the new level of a step.
 * @template {Data.Change} Row @returns {Column<Row>[]}
 */
export function levelColumns() {
  return [
    { title: "old level", value: row => row.base_value,
      text: row => readable(row.base_value, row.unit) },
    { title: "new level", value: row => row.value, text: row => readable(row.value, row.unit) }];
}

/**
 * The parts of a setup; those beyond two only if they tell rows apart.
 * @template {{setup_id: number}} Row @param {Row[]} rows @returns {Column<Row>[]}
 */
export function setupColumns(rows) {
  const setups = distinct(rows, row => row.setup_id).map(setupOf);
  return SETUP_LABELS
    .filter((label, i) => i < 2 || distinct(setups, each => each[label]).length > 1)
    .map(label => textColumn(titleOf(label), row => setupOf(row.setup_id)[label]));
}

/**
 * Null if a file has no page of it.
 * @param {Data.Cell} hash
 */
export function shaderPage(hash) {
  return typeof hash === "string" && canLoad("shader", hash) ? shaderAddress(hash) : null;
}

/** @template {Data.Cells} Row @param {Data.Table<Row>} table @param {string} name */
export function cellColumn(table, name) {
  /** @type {Column<Row>} */
  const column = { title: titleOf(name), value: row => row[name],
    text: row => readableCell(row, name, table.units[name]) };
  if (name === "verdict" || name === "status" || name === "direction")
    return badged(column);
  return name === "shader" ? linked(column, row => shaderPage(row.shader)) : column;
}

/**
 * A command's answer, with the columns that it shows; nothing if there is none.
 * @template {Data.Cells} Row
 * @param {string} title
 * @param {Data.Table<Row> | undefined} table
 * @param {(column: Column<Row>, name: string) => Column<Row>} adapt
 * @param {import("./table.js").Look} look
 */
export function answerSection(title, table, adapt = column => column, look = {}) {
  if (!table)
    return null;
  const columns = table.columns.filter(name => !table.hidden.includes(name))
    .map(name => adapt(cellColumn(table, name), name));
  return tableSection(title, table.rows, columns,
    { ...look, below: [...remarks(table), ...look.below || []] });
}

/** @param {Omit<Data.Setup, "id">} setup */
export function setupName(setup) {
  return `${setup.workload} on ${setup.device}`;
}

/**
 * Its parts beyond those two.
 * @param {Omit<Data.Setup, "id">} setup
 */
export function setupDetails(setup) {
  return [setup.workload_version, setup.variant, setup.mode].filter(part => part !== "unknown");
}

/** @param {string} before @param {string} after */
export function twoBuilds(before, after) {
  return `${before}\u00a0→\u00a0${after}`;
}

/** @param {Data.Change} step */
export function buildsOfStep(step) {
  return twoBuilds(buildName(step.previous_build_id), buildName(step.build_id));
}

/** @param {Data.Run[]} runs */
export function runLinks(runs) {
  return element("span", {}, ...runs.flatMap((run, i) => [i > 0 && " ",
    link(runAddress(run.id), String(run.id)), run.status !== "complete" && ` (${run.status})`]));
}
