/* The address holds a view and all its settings, so that Back and a shared link lose nothing. */

/** @param {string} view @param {Record<string, string | number>} parameters */
export function address(view, parameters) {
  const pairs = Object.entries(parameters).map(([name, value]) => [name, String(value)]);
  return `#${view}?${new URLSearchParams(pairs)}`;
}

export function currentView() {
  return location.hash.slice(1).split("?")[0] || "overview";
}

function settings() {
  return new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
}

/**
 * Empty if it is not set.
 * @param {string} name
 */
export function setting(name) {
  return settings().get(name) || "";
}

/**
 * 0 if it is not set.
 * @param {string} name
 */
export function numberSetting(name) {
  return Number(setting(name)) || 0;
}

/** @param {string} name @returns {[number, number] | null} */
export function rangeSetting(name) {
  const [from, to] = setting(name).split("_").map(Number);
  return from < to && Number.isFinite(to - from) ? [from, to] : null;
}

/**
 * Changes a setting without adding to the browser's history.
 * @param {string} name @param {string} value
 */
export function keep(name, value) {
  const changed = settings();
  if (value)
    changed.set(name, value);
  else
    changed.delete(name);
  history.replaceState(history.state, "", `#${currentView()}?${changed}`);
}

/** @param {string} name @param {[number, number] | null} range */
export function keepRange(name, range) {
  keep(name, range ? range.join("_") : "");
}

export function keepScroll() {
  if (keptScroll() !== scrollY)
    history.replaceState({ scrollY }, "");
}

export function keptScroll() {
  return history.state ? Number(history.state.scrollY) : 0;
}

/** @param {string} href */
export function go(href) {
  keepScroll();
  location.hash = href;
}

/** @param {number} event */
export function stepAddress(event) {
  return address("step", { event });
}

/** @param {Data.SeriesName} series */
export function historyAddress({ setup_id: setup, branch, metric }) {
  return address("history", { setup, branch, metric });
}

/** @param {number} setup @param {number} base @param {number} build */
export function comparisonAddress(setup, base, build) {
  return address("compare", { setup, base, build });
}

/** @param {number} id */
export function runAddress(id) {
  return address("run", { id });
}

/** @param {number} run @param {number} frame @param {number} base a run to set it beside, or 0 */
export function frameAddress(run, frame, base = 0) {
  return address("frame", { run, frame, ...base && { base } });
}

/** @param {string} hash */
export function shaderAddress(hash) {
  return address("shader", { hash });
}
