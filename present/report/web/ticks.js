/* The ticks of an axis. */
import { scaleFor } from "./numbers.js";

/**
 * Round values from low to high, at most about `count`.
 * @param {number} low @param {number} high @param {number} count @param {number} leastStep
 */
function roundTicks(low, high, count, leastStep) {
  const rough = Math.max((high - low) / Math.max(count, 1), leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10);
  const first = Math.ceil(low / step), length = Math.floor(high / step) - first + 1;
  return { step, values: Array.from({ length: length || 0 }, (_, i) => (first + i) * step) };
}

/**
 * Ticks in one unit, with the decimals that tell them apart.
 * @param {number} low @param {number} high @param {number} count @param {string} unit
 */
export function labelledTicks(low, high, count, unit) {
  const { step, values } = roundTicks(low, high, count, unit === "count" ? 1 : 0);
  const { divisor, suffix } = scaleFor(Math.max(Math.abs(low), Math.abs(high)), unit);
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(step / divisor) - 1e-9), 0), 12);
  return values.map(v => ({ v, label: (v / divisor).toFixed(decimals) + suffix }));
}
