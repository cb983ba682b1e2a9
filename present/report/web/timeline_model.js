/* The rows of a timeline, and finding the phases of requests and the GPU's work in them. */
import { collator, entry, groupBy } from "./collections.js";
import { HUES } from "./elements.js";
import { counted, readable } from "./numbers.js";

/** By their numbers in timeline.c, which is also the order they are drawn in. */
export const PHASES = [
  { name: "in flight, start not traced", shape: "unknown", top: 5, height: 8, alpha: 0.3 },
  { name: "queued", shape: "queued", top: 8, height: 2, alpha: 1 },
  { name: "runnable", shape: "runnable", top: 5, height: 8, alpha: 0.55 },
  { name: "running", shape: "running", top: 2, height: 14, alpha: 1 },
  { name: "a task waits", shape: "wait", top: 17, height: 3, alpha: 1, colour: "worse" },
  { name: "preempted", shape: "preempted", top: 6, height: 6, alpha: 1, colour: "text" },
];
export const RUNNING = 3;
const IN_FLIGHT = 0, WAITING = 4;
const MOST_CONTEXTS = 12;

/** @typedef {{engine: string, virtual: string | null, name: string, hue: number}} Owner */
/** @typedef {{seqno: number?, owner: Owner}} RequestPhase */
/** @typedef {{site: Data.Site, self: number, frame: number?}} WorkItem */
/**
 * @typedef {{start: number, end: number, phase: number, hue: number}
 *   & (RequestPhase | WorkItem)} Span
 */

/** @typedef {Span & RequestPhase} RequestSpan */

/** Spans that may overlap, in the order of their starts. */
class Spans {
  /** @param {Span[]} spans */
  constructor(spans) {
    let latest = -Infinity;
    this.all = spans;
    this.latestEnds = Float64Array.from(spans, span => latest = Math.max(latest, span.end));
  }

  /** @param {number} from @param {number} to @param {(span: Span) => void} visit */
  each(from, to, visit) {
    let low = 0, high = this.all.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.latestEnds[middle] < from)
        low = middle + 1;
      else
        high = middle;
    }
    for (let i = low; i < this.all.length && this.all[i].start <= to; i++)
      if (this.all[i].end >= from)
        visit(this.all[i]);
  }
}

/** @typedef {{name: string, heads: boolean, spans: Span[], phases: Spans[]}} Lane */

/** @param {string} name @param {Span[]} spans @param {boolean} heads @returns {Lane} */
function lane(name, spans, heads = false) {
  const phases = PHASES.map((_, phase) => new Spans(spans.filter(span => span.phase === phase)));
  return { name, heads, spans, phases };
}

/**
 * A lane for what ran on an engine, and one for each of its busiest contexts.
 * @param {string} name
 * @param {RequestSpan[]} spans
 */
function engineLanes(name, spans) {
  /** @param {Span[]} own */
  const weight = own =>
    own.reduce((sum, span) => sum + (span.phase === RUNNING ? span.end - span.start : 1), 0);
  const contexts = [...groupBy(spans, span => span.owner.name)]
    .map(([context, own]) => ({ context, own, weight: weight(own) }))
    .sort((a, b) => b.weight - a.weight);
  const others = new Set(contexts.slice(MOST_CONTEXTS).map(each => each.context));
  const lanes = contexts.slice(0, MOST_CONTEXTS).map(each => lane(each.context, each.own));
  if (others.size)
    lanes.push(lane(counted(others.size, "other context"),
      spans.filter(span => others.has(span.owner.name))));
  return [lane(name, spans.filter(span => span.phase === RUNNING), true), ...lanes];
}

/**
 * A request on a virtual engine is there throughout, and on a real one while it runs.
 * @param {Data.Table<Data.Owner>} owners
 * @param {number[]} phases owner, start less the last one's, length, phase and seqno of each
 */
function requestLanes(owners, phases) {
  /** @type {Map<string, number>} */
  const hues = new Map();
  const processes = new Map([...groupBy(owners.rows, row => row.context)].map(([context, rows]) =>
    [context, [...new Set(rows.map(row => row.process))].filter(Boolean).join("/")]));
  /** @type {Owner[]} */
  const known = owners.rows.map(row => {
    const process = row.context === null ? row.process : processes.get(row.context);
    const name = [process, row.context !== null && `context ${row.context}`]
      .filter(Boolean).join(", ") || "unknown context";
    return { engine: row.engine || "unknown", virtual: row.virtual_engine, name,
      hue: entry(hues, name, () => hues.size % HUES) };
  });
  /** @type {Map<string, RequestSpan[]>[]} */
  const [real, virtual] = [new Map(), new Map()];
  for (let i = 0, start = 0; i < phases.length; i += 5) {
    start += phases[i + 1];
    const owner = known[phases[i]], phase = phases[i + 3], end = start + phases[i + 2];
    const span = { owner, phase, start, end, hue: owner.hue, seqno: phases[i + 4] };
    if (owner.virtual)
      entry(virtual, `virtual engine ${owner.virtual}`, () => []).push(span);
    if (!owner.virtual || (phase === RUNNING && owners.rows[phases[i]].engine))
      entry(real, `engine ${owner.engine}`, () => []).push(span);
  }
  return [real, virtual].flatMap(engines => [...engines]
    .sort((a, b) => collator.compare(a[0], b[0])).flatMap(each => engineLanes(...each)));
}

/**
 * A lane for each depth of each queue.
 * @param {Data.Table<Data.Site>} sites
 * @param {number[]} items site, start less the last one's, length, self time and frame of each
 */
function workLanes(sites, items) {
  /** @type {Map<string, number>} */
  const hues = new Map();
  const siteHues = sites.rows.map(site =>
    entry(hues, `${site.kind} ${site.shader}`, () => hues.size % HUES));
  /** @type {Map<string, Span[][]>} */
  const queues = new Map();
  for (let i = 0, start = 0; i < items.length; i += 5) {
    start += items[i + 1];
    const site = sites.rows[items[i]], depths = entry(queues, site.queue, () => []);
    while (depths.length <= site.depth)
      depths.push([]);
    depths[site.depth].push({ site, phase: RUNNING, start, end: start + items[i + 2],
      hue: siteHues[items[i]], self: items[i + 3], frame: items[i + 4] });
  }
  return [...queues].sort((a, b) => collator.compare(a[0], b[0])).flatMap(([queue, depths]) =>
    depths.map((spans, depth) =>
      depth ? lane(`depth ${depth}`, spans) : lane(`work on ${queue || "the GPU"}`, spans, true)));
}

/** @param {Data.Timeline} data */
export function timelineLanes({ sites, items, owners, phases }) {
  const lanes = [...workLanes(sites, items), ...requestLanes(owners, phases)];
  const ends = lanes.map(each => each.spans.reduce((end, span) => Math.max(end, span.end), 1));
  return { lanes, end: Math.max(...ends) };
}

/**
 * The span at a time, preferring those that are drawn on top.
 * @param {Lane} within @param {number} time @param {number} slack @param {boolean} waits
 */
export function spanAt(within, time, slack, waits) {
  /** @type {Span[]} */
  const found = [];
  for (const spans of within.phases.filter((_, phase) => waits || phase !== WAITING))
    spans.each(time - slack, time + slack, span => found[0] = span);
  return found.pop();
}

/** @param {Span & WorkItem} span */
function describeWork({ site, self, frame, start, end }) {
  return [`${site.kind}: ${readable(end - start, "ns")}`,
    self < end - start && `self time ${readable(self, "ns")}`,
    site.label, site.shader && `shader ${site.shader}`, frame !== null && `frame ${frame}`,
  ].flatMap(line => line || []);
}

/** @param {RequestSpan} span */
function describePhase({ owner, phase, seqno, start, end }) {
  const length = phase === IN_FLIGHT && end === start ? "nor its end" : readable(end - start, "ns");
  return [`${PHASES[phase].name}: ${length}`,
    owner.name + (seqno === null ? "" : `, seqno ${seqno}`),
    `on engine ${owner.engine}${owner.virtual ? `, through ${owner.virtual}` : ""}`];
}

/** @param {Span} span */
export function describeSpan(span) {
  return [..."site" in span ? describeWork(span) : describePhase(span),
    `from ${readable(span.start, ":moment")}`];
}
