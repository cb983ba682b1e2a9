/* Tables that sort and filter. */

const FIRST_ROWS = 10;
const MORE_ROWS = 500;
const FILTERED_FROM_ROWS = 2;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => any} value what it sorts by
 * @property {(row: Row) => string} text what it says, and is filtered by
 * @property {(row: Row, text: string) => Content} [show] if it is more than that text
 */

/**
 * The column of a result, in the unit that its name implies.
 * @param {string} name @param {Partial<Column>} [changes] @returns {Column}
 */
function column(name, changes) {
  const title = name.replace(/_(ns|bytes)$/, "").replace(/_pct$/, " %").replace(/_/g, " ")
    .replace(/\b[cg]pu\b/g, word => word.toUpperCase());
  return { title, value: row => row[name], text: row => readableCell(row, name), ...changes };
}

/** @param {string} name @param {(row: Row) => string | null} href @param {string} [title] */
function linkColumn(name, href, title) {
  return column(name, { ...title && { title }, show: (row, text) => {
    const target = href(row);
    return target ? link(target, text) : text;
  } });
}

/** @param {string} name */
function badgeColumn(name) {
  return column(name, { show: (row, text) => row[name] === null ? text : badge(text) });
}

/**
 * The columns that the command line shows.
 * @param {Result} result
 */
function shownColumns(result) {
  return result.columns.filter(name => !result.hidden.includes(name))
    .map(name => name === "verdict" || name === "status" ? badgeColumn(name) : column(name));
}

const collator = new Intl.Collator("en", { numeric: true });

/**
 * What is missing comes last in both directions.
 * @param {Column} by
 * @param {number} sign
 */
function rowOrder(by, sign) {
  return (/** @type {Row} */ first, /** @type {Row} */ second) => {
    const a = by.value(first), b = by.value(second);
    if (a === null || b === null)
      return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
}

/** @param {Row[]} rows @param {Column[]} columns @param {number} shown how many at first */
function listing(rows, columns, shown = FIRST_ROWS) {
  const numeric = columns.map(each => rows.some(row => typeof each.value(row) === "number"));
  const alignment = numeric.map(number => ({ class: number ? "number" : "" }));
  const filter = element("input",
    { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const body = element("tbody"), footer = note();
  let ordered = rows;

  function draw() {
    const words = filter.value.toLowerCase().split(" ").filter(Boolean);
    const matching = !words.length ? ordered : ordered.filter(row => {
      const line = columns.map(each => each.text(row)).join(" ").toLowerCase();
      return words.every(word => line.includes(word));
    });
    fill(body, matching.slice(0, shown).map(row => element("tr", {}, ...columns.map((each, i) =>
      element("td", alignment[i], each.show ? each.show(row, each.text(row)) : each.text(row))))));
    fill(footer, matching.length <= shown ? [!matching.length && "No row matches."] : [
      `${shown} of ${matching.length} rows `, button("Show more", showMore)]);
    footer.hidden = !footer.firstChild;
  }

  function showMore() {
    const first = shown;
    shown += MORE_ROWS;
    draw();
    body.rows[first].tabIndex = -1;
    body.rows[first].focus();
  }

  /** @param {number} index */
  function sortBy(index) {
    const before = headings[index].getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric[index];
    headings.forEach(each => each.removeAttribute("aria-sort"));
    headings[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    ordered = [...rows].sort(rowOrder(columns[index], descending ? -1 : 1));
    draw();
  }

  const headings = columns.map((each, index) => {
    const sorter = element("button", { type: "button" }, each.title);
    sorter.addEventListener("click", () => sortBy(index));
    return element("th", { scope: "col", ...alignment[index] }, sorter);
  });
  filter.addEventListener("input", draw);
  draw();
  return element("div", { class: "listing" }, rows.length >= FILTERED_FROM_ROWS && filter,
    element("div", { class: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body)), footer);
}

/** @param {Result} result */
function remarks(result) {
  return [...result.warnings.map(text => element("p", { class: "warning" }, `Warning: ${text}`)),
    ...result.notes.map(text => note(text))];
}

/**
 * Nothing if there are no rows.
 * @param {string} title
 * @param {Result} result
 */
function resultSection(title, result, columns = shownColumns(result)) {
  return result.rows.length > 0 &&
    section(title, listing(result.rows, columns), ...remarks(result));
}
