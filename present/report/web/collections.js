/* Grouping and ordering rows. */

export const collator = new Intl.Collator("en", { numeric: true });

/** @template K, V @param {Map<K, V>} map @param {K} key @param {() => V} make if it is absent */
export function entry(map, key, make) {
  if (!map.has(key))
    map.set(key, make());
  return /** @type {V} */ (map.get(key));
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items)
    entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
export function distinct(items, keyOf) {
  return [...new Set(items.map(keyOf))];
}

/**
 * The lowest and the highest.
 * @param {number[]} values
 */
export function extent(values) {
  return [Math.min, Math.max].map(pick => values.reduce((a, b) => pick(a, b)));
}
