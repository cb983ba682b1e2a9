/* Shows the view that the address names, so that every view has a link and Back works. */
import { currentView, keepScroll, keptScroll } from "./address.js";
import { bisectionView } from "./bisection.js";
import { comparisonView } from "./comparison.js";
import { startAfresh, warehouse } from "./data.js";
import { drawAll, fill, heading, hideTooltip, link, note, pagePart } from "./elements.js";
import { historyView, seriesView } from "./history.js";
import { overviewView } from "./overview.js";
import { frameView, runView } from "./run.js";
import { runsView } from "./runs.js";
import { shaderView } from "./shader.js";
import { stepView } from "./step.js";
import { followTheme } from "./theme.js";

/** @type {Map<string, () => Promise<import("./elements.js").Content[]>>} */
const VIEWS = new Map(Object.entries({
  overview: overviewView, series: seriesView, history: historyView, step: stepView,
  compare: comparisonView, runs: runsView, run: runView, frame: frameView, shader: shaderView,
  bisection: bisectionView,
}));

const main = pagePart("main");
/** @type {(() => void)[]} */
let undoings = [];
/** Counts the views that were asked for, so that a slow one cannot replace a later one. */
let turns = 0;

/** @param {string} name */
async function contentOf(name) {
  const view = VIEWS.get(name);
  try {
    await startAfresh();
    if (!view)
      throw new Error("There is no such view.");
    return await view();
  } catch (error) {
    return [heading("This cannot be shown", /** @type {Error} */ (error).message),
      note(link("#overview", "Go to the overview"))];
  }
}

function undraw() {
  undoings.splice(0).forEach(undo => undo());
  hideTooltip();
}

/** @param {string} name */
function labelPage(name) {
  document.title = `${pagePart("h1").textContent} · framehouse`;
  pagePart("#scope").textContent = warehouse.title && `Report on ${warehouse.title}`;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.removeAttribute("aria-current");
    if (tab.getAttribute("href") === `#${name}`)
      tab.setAttribute("aria-current", "page");
  }
}

async function showView() {
  const turn = ++turns, name = currentView(), scroll = keptScroll();
  const focused = (document.activeElement || document.body).id;
  main.setAttribute("aria-busy", "true");
  const content = await contentOf(name);
  if (turn !== turns)
    return;
  undraw();
  fill(main, content);
  undoings = drawAll(main);
  labelPage(name);
  if (turn > 1)
    (document.getElementById(focused) || main).focus({ preventScroll: true });
  scrollTo(0, scroll);
  main.setAttribute("aria-busy", "false");
}

/** While a view loads, the page still shows the one before. */
function keepScrollOfView() {
  if (main.getAttribute("aria-busy") === "false")
    keepScroll();
}

history.scrollRestoration = "manual";
addEventListener("scrollend", keepScrollOfView);
addEventListener("click", keepScrollOfView, { capture: true });
addEventListener("touchmove", hideTooltip);
addEventListener("hashchange", showView);
followTheme(() => {
  undraw();
  undoings = drawAll(main);
});
showView();
