/* Making elements. Text only ever becomes a text node, so no name can become markup. */

/** @typedef {Node | string | null | false} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Content[]} content
 */
function element(tag, attributes = {}, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    made.setAttribute(name, value);
  fill(made, content);
  return made;
}

/** @param {Element} parent @param {Content[]} content */
function fill(parent, content) {
  parent.replaceChildren();
  for (const part of content)
    if (part)
      parent.append(part);
}

/** @param {string} selector of something that page.html has */
function pagePart(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} view @param {Record<string, any>} parameters */
function address(view, parameters) {
  return `#${view}?${new URLSearchParams(parameters)}`;
}

/** @param {string} href @param {Content[]} content */
function link(href, ...content) {
  return element("a", { href }, ...content);
}

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const made = element("button", { type: "button", class: "button" }, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} title @param {Content[]} content */
function section(title, ...content) {
  return element("section", { "aria-label": title }, element("h2", {}, title), ...content);
}

/** @param {string} title @param {Content[]} subtitle */
function heading(title, ...subtitle) {
  document.title = `${title} · framehouse`;
  return element("div", {}, element("h1", {}, title),
    element("p", { class: "subtitle" }, ...subtitle));
}

/** @param {Content[]} content */
function note(...content) {
  return element("p", { class: "note" }, ...content);
}

/**
 * A command line to copy, quoted for a shell.
 * @param {(string | number)[]} words
 */
function command(...words) {
  const quoted = words.map(String).map(word =>
    /^[\w=,./+-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`);
  return element("code", {}, `framehouse ${quoted.join(" ")}`);
}

/**
 * The class that colours a verdict, a direction or a status.
 * @param {string} word
 */
function toneOf(word) {
  if (/^(worse|regress|failed)/.test(word))
    return "worse";
  if (/^(better|improved)/.test(word))
    return "better";
  return /^(inconclusive|incomplete|missing|excluded)/.test(word) ? "doubt" : "";
}

/** @param {string} text @param {string} word what decides its colour */
function badge(text, word = text) {
  return element("span", { class: `badge ${toneOf(word)}` }, text);
}

/** @param {[string, string, string?][]} figures each a value, its caption and perhaps a tone */
function tiles(figures) {
  return element("div", { class: "tiles" }, ...figures.map(([value, caption, tone]) =>
    element("div", { class: `tile ${tone || ""}` }, element("strong", {}, value), caption)));
}

/** @param {{name: string, colour: string, shape?: string}[]} entries */
function legend(entries) {
  return element("div", { class: "legend" }, ...entries.map(({ name, colour, shape = "" }) =>
    element("span", {},
      element("i", { class: shape, style: `background: var(--${colour})` }), name)));
}

/**
 * A colour of the current theme, by the name of its variable in page.css.
 * @param {string} name
 */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

const HUES = 8;

/** @param {string[]} lines @param {number} x @param {number} y in the window */
function showTooltip(lines, x, y) {
  const tooltip = pagePart("#tooltip"), gap = 14;
  tooltip.textContent = lines.join("\n");
  tooltip.style.left = "0";
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${x + 2 * gap + width > innerWidth ? x - gap - width : x + gap}px`;
  tooltip.style.top = `${Math.max(0, Math.min(y + gap, innerHeight - height - gap))}px`;
}

function hideTooltip() {
  pagePart("#tooltip").hidden = true;
}

/**
 * What draws a view's charts once they have a size. Each returns how to undo that.
 * @type {(() => () => void)[]}
 */
const drawings = [];
