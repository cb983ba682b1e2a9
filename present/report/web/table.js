/* Tables that sort and filter, and keep that in the address. */
import { keep, numberSetting, setting } from "./address.js";
import { collator } from "./collections.js";
import { button, element, fill, note, sectionWith } from "./elements.js";

/** @typedef {import("./elements.js").Content} Content */

const FIRST_ROWS = 10;
const MORE_ROWS = 500;
const FILTERED_FROM_ROWS = 2;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Data.Cell} value what it sorts by
 * @property {(row: Row) => string} text what it says, and is filtered by
 * @property {(row: Row, text: string) => Content} [show] if it is more than that text
 */

/**
 * @typedef {object} Look
 * @property {number} [shown] how many rows at first
 * @property {boolean} [cards] in a narrow window, each row becomes a list of all its cells
 * @property {Content[]} [below]
 */

/**
 * What is missing comes last in both directions.
 * @template Row @param {Column<Row>} by @param {number} sign
 */
function rowOrder(by, sign) {
  return (/** @type {Row} */ first, /** @type {Row} */ second) => {
    const a = by.value(first), b = by.value(second);
    if (a === null || b === null)
      return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
  };
}

/**
 * The rows that hold every word. A slash parts words too, as in "lab/desktop".
 * @template Row @param {Row[]} rows @param {Column<Row>[]} columns @param {string} filter
 */
function matchingRows(rows, columns, filter) {
  const words = filter.toLowerCase().split(/[\s/]+/).filter(Boolean);
  return !words.length ? rows : rows.filter(row => {
    const line = columns.map(column => column.text(row)).join(" ").toLowerCase();
    return words.every(word => line.includes(word));
  });
}

/**
 * The start of the names of a section's settings.
 * @param {string} title
 */
export function keyOf(title) {
  return title.toLowerCase().replace(/\W+/g, "-");
}

/** @template Row */
class Listing {
  /** @param {string} key @param {Row[]} rows @param {Column<Row>[]} columns @param {Look} look */
  constructor(key, rows, columns, { shown = FIRST_ROWS }) {
    this.key = key;
    this.rows = rows;
    this.columns = columns;
    this.shown = numberSetting(`${key}.rows`) || shown;
    /** A column's title, after a minus if it descends. */
    this.order = setting(`${key}.sort`);
    this.numeric = columns.map(column => rows.some(row => typeof column.value(row) === "number"));
    this.headings = columns.map((_, index) => this.heading(index));
    this.body = element("tbody");
    this.footer = note();
    this.filter = element("input", { type: "search", placeholder: "Filter", "aria-label": "Filter",
      value: setting(`${key}.filter`) });
    this.filter.addEventListener("input", () => {
      keep(`${key}.filter`, this.filter.value);
      this.draw();
    });
    this.draw();
  }

  /** @param {number} index */
  alignment(index) {
    return { class: this.numeric[index] ? "number" : "" };
  }

  /** @param {number} index @returns {HTMLElement} */
  heading(index) {
    const { title } = this.columns[index], sorter = element("button", { type: "button" }, title);
    const [first, second] = this.numeric[index] ? [`-${title}`, title] : [title, `-${title}`];
    sorter.addEventListener("click", () => {
      this.order = this.order === first ? second : first;
      keep(`${this.key}.sort`, this.order);
      this.draw();
    });
    return element("th", { scope: "col", ...this.alignment(index) }, sorter);
  }

  sortedRows() {
    const descends = this.order.startsWith("-");
    const index = this.columns.findIndex(({ title }) => title === this.order.replace(/^-/, ""));
    this.headings.forEach(heading => heading.removeAttribute("aria-sort"));
    if (index < 0)
      return this.rows;
    this.headings[index].setAttribute("aria-sort", descends ? "descending" : "ascending");
    return [...this.rows].sort(rowOrder(this.columns[index], descends ? -1 : 1));
  }

  /** @param {Row} row */
  line(row) {
    return element("tr", {}, ...this.columns.map(({ title, text, show }, index) =>
      element("td", { ...this.alignment(index), "data-title": title },
        show ? show(row, text(row)) : text(row))));
  }

  draw() {
    const matching = matchingRows(this.sortedRows(), this.columns, this.filter.value);
    fill(this.body, matching.slice(0, this.shown).map(row => this.line(row)));
    if (matching.length > this.shown)
      fill(this.footer, [`${this.shown} of ${matching.length} rows `,
        button("Show more", () => this.showMore())]);
    else
      fill(this.footer, [!matching.length && "No row matches."]);
    this.footer.hidden = !this.footer.firstChild;
  }

  showMore() {
    const first = this.shown;
    this.shown += MORE_ROWS;
    keep(`${this.key}.rows`, String(this.shown));
    this.draw();
    this.body.rows[first].tabIndex = -1;
    this.body.rows[first].focus();
  }
}

/**
 * A section with a table; nothing if there are no rows.
 * @template Row
 * @param {string} title @param {Row[]} rows @param {Column<Row>[]} columns @param {Look} look
 */
export function tableSection(title, rows, columns, look = {}) {
  if (!rows.length)
    return null;
  const { filter, headings, body, footer } = new Listing(keyOf(title), rows, columns, look);
  return sectionWith(title, rows.length >= FILTERED_FROM_ROWS && filter,
    element("div", { class: "scroll" }, element("table", { class: look.cards ? "cards" : "" },
      element("thead", {}, element("tr", {}, ...headings)), body)),
    footer, ...look.below || []);
}
