/* Numbers as the commands write them. The rules come with the data, from render/readable.c. */
import { warehouse } from "./data.js";

const CONVERSION = /%(\+?)\.(\d)([fg])/;

/** @param {number} value @param {string} unit */
function findNotation(value, unit) {
  return warehouse.notations.find(notation => notation.unit === unit &&
    (!notation.only_whole || Number.isInteger(value)) && (!notation.only_negative || value < 0) &&
    (notation.below === null || Math.abs(value) < notation.below));
}

/** @param {number} value @param {string} unit */
function notationFor(value, unit) {
  const own = findNotation(value, unit || "count");
  if (own)
    return { ...own, unitName: "" };
  return { .../** @type {Data.Notation} */ (findNotation(value, ":other")), unitName: ` ${unit}` };
}

/**
 * As "%.*f", which rounds a tie to the even digit where toFixed() rounds it up.
 * @param {number} value @param {number} digits
 */
function fixed(value, digits) {
  const isTie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1, scale = 10 ** digits;
  return (isTie ? 2 * Math.round(value * scale / 2) / scale : value).toFixed(digits);
}

/**
 * printf(), for the conversions that the rules use.
 * @param {string} format @param {number} value
 */
function print(format, value) {
  return format.replace(CONVERSION, (_, plus, digits, kind) => (value < 0 ? "" : plus) +
    (kind === "f" ? fixed(value, Number(digits)) : Number(value.toPrecision(digits))))
    .replace("%%", "%");
}

/** @param {number | null} value @param {string} unit */
export function readable(value, unit) {
  if (value === null)
    return "–";
  const { format, offset, divisor, unitName } = notationFor(value, unit);
  return print(format, (value + offset) / divisor) + unitName;
}

/** @param {number | null} percent */
export function readableChange(percent) {
  return readable(percent, ":change");
}

/** @param {Data.Cells} row @param {string} column @param {string} [unit] the column's */
export function readableCell(row, column, unit = "") {
  const value = row[column];
  if (typeof value === "string")
    return value;
  return readable(value, unit === ":row" ? String(row.unit || "") : unit);
}

/**
 * The divisor and the suffix for an axis whose numbers reach a size.
 * @param {number} size @param {string} unit
 */
export function scaleFor(size, unit) {
  const { format, divisor, unitName } = notationFor(size, unit);
  return { divisor, suffix: print(format.replace(CONVERSION, ""), 0) + unitName };
}

/** @param {number} count @param {string} noun */
export function nounFor(count, noun) {
  return count === 1 ? noun : `${noun}s`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${nounFor(count, noun)}`;
}
