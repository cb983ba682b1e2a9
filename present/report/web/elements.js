/* Making elements. Text only ever becomes a text node, so no name can become markup. */
import { go } from "./address.js";

/** @typedef {Node | string | null | false | undefined} Content */

export const HUES = 8;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Content[]} content
 */
export function element(tag, attributes = {}, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    made.setAttribute(name, value);
  fill(made, content);
  return made;
}

/** @param {Element} parent @param {Content[]} content */
export function fill(parent, content) {
  parent.replaceChildren();
  for (const part of content)
    if (part)
      parent.append(part);
}

/** @param {string} selector of something that page.html has */
export function pagePart(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Only the content, if there is nowhere to go.
 * @param {string | null} href @param {Content[]} content
 */
export function link(href, ...content) {
  return href ? element("a", { href }, ...content) : element("span", {}, ...content);
}

/**
 * A link only if it is to the web.
 * @param {string} text
 */
export function outsideLink(text) {
  return /^https?:\/\//.test(text) ? element("a", { href: text, rel: "noreferrer" }, text) : text;
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const made = element("button", { type: "button", class: "button" }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * Leaves the browser its own shortcuts.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function obeyKeys(target, actions) {
  target.onkeydown = event => {
    if (event.key in actions && !event.ctrlKey && !event.altKey && !event.metaKey) {
      event.preventDefault();
      hideTooltip();
      actions[event.key](event);
    }
  };
}

/**
 * A menu of addresses.
 * @param {string} label
 * @param {{text: string, href: string, chosen: boolean}[]} choices
 */
export function chooser(label, choices) {
  const menu = element("select", { id: `choose-${label}` }, ...choices.map(choice =>
    element("option", { value: choice.href, ...choice.chosen && { selected: "" } }, choice.text)));
  menu.addEventListener("change", () => go(menu.value));
  return element("label", { class: "controls" }, label, menu);
}

/** @param {string} title @param {Content} control beside the title @param {Content[]} content */
export function sectionWith(title, control, ...content) {
  return element("section", { "aria-label": title },
    element("div", { class: "title" }, element("h2", {}, title), control), ...content);
}

/** @param {string} title @param {Content[]} content */
export function section(title, ...content) {
  return sectionWith(title, null, ...content);
}

/**
 * Joins what there is of the pieces with dots.
 * @param {string} title @param {Content[]} pieces
 */
export function heading(title, ...pieces) {
  const subtitle = pieces.filter(Boolean).flatMap((piece, i) => i ? [" · ", piece] : [piece]);
  return element("div", {}, element("h1", {}, title),
    element("p", { class: "subtitle" }, ...subtitle));
}

/** @param {Content[]} content */
export function note(...content) {
  return element("p", { class: "note" }, ...content);
}

/** @param {{notes: string[], warnings: string[]}} [table] */
export function remarks(table = { notes: [], warnings: [] }) {
  return [...table.warnings.map(text => element("p", { class: "warning" }, `Warning: ${text}`)),
    ...table.notes.map(text => note(text))];
}

/**
 * Those that have a value.
 * @param {[string, Content][]} pairs each a name and its value
 */
export function facts(pairs) {
  return element("dl", {}, ...pairs.flatMap(([name, value]) =>
    value ? [element("dt", {}, name), element("dd", {}, value)] : []));
}

/**
 * A command line to copy, quoted for a shell.
 * @param {(string | number)[]} words
 */
export function command(...words) {
  const quoted = words.map(String).map(word =>
    /^[\w=,./+-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`);
  return element("code", {}, `framehouse ${quoted.join(" ")}`);
}

/** @param {Content[]} commands */
export function commandsSection(...commands) {
  return section("On the command line", ...commands.map(each => each && note(each)));
}

/**
 * The class that colours a verdict, a direction or a status.
 * @param {string} word
 */
export function toneOf(word) {
  if (/^(worse|regress|failed)/.test(word))
    return "worse";
  if (/^(better|improved)/.test(word))
    return "better";
  return /^(inconclusive|incomplete|missing|excluded)/.test(word) ? "doubt" : "";
}

/** @param {string} text @param {string} word what decides its colour */
export function badge(text, word = text) {
  return element("span", { class: `badge ${toneOf(word)}` }, text);
}

/** @param {[string, string, string?][]} figures each a value, its caption and perhaps a tone */
export function tiles(figures) {
  return element("div", { class: "tiles" }, ...figures.map(([value, caption, tone]) =>
    element("div", { class: `tile ${tone || ""}` }, element("strong", {}, value), caption)));
}

/** @param {{name: string, colour: string, shape?: string}[]} entries */
export function legend(entries) {
  return element("div", { class: "legend" }, ...entries.map(({ name, colour, shape = "" }) => {
    const sample = element("i", { class: shape });
    sample.style.background = `var(--${colour})`;
    return element("span", {}, sample, name);
  }));
}

/**
 * A colour of the current theme, by the name of its variable in page.css.
 * @param {string} name
 */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Beside a place in the window, and never outside that.
 * @param {string[]} lines @param {number} x @param {number} y
 */
export function showTooltip(lines, x, y) {
  const tooltip = pagePart("#tooltip"), gap = 14;
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.textContent = lines.join("\n");
  tooltip.style.left = "0";
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + gap + width > clientWidth ? x - gap - width : x + gap;
  tooltip.style.left = `${Math.max(0, Math.min(left, clientWidth - width))}px`;
  tooltip.style.top = `${Math.max(0, Math.min(y + gap, clientHeight - height))}px`;
}

export function hideTooltip() {
  pagePart("#tooltip").hidden = true;
}

/**
 * What a finger has read stays when that is lifted.
 * @param {HTMLElement} reader
 */
export function hideTooltipOnLeaving(reader) {
  reader.onblur = hideTooltip;
  reader.onpointerleave = event => event.pointerType === "mouse" && hideTooltip();
}

/** @type {WeakMap<Element, () => () => void>} */
const drawings = new WeakMap();

/**
 * For what can be drawn only once it has a size.
 * @param {Element} holder
 * @param {() => () => void} draw returns how to undo that
 */
export function drawWhenShown(holder, draw) {
  holder.setAttribute("data-drawing", "");
  drawings.set(holder, draw);
}

/**
 * Returns how to undo each.
 * @param {Element} parent
 */
export function drawAll(parent) {
  return [...parent.querySelectorAll("[data-drawing]")].flatMap(holder => {
    const draw = drawings.get(holder);
    return draw ? [draw()] : [];
  });
}
