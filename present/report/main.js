/* Shows the view that the address names, so that every view has a link and Back works. */

/** @type {Map<string, (parameters: URLSearchParams) => Content[] | null>} */
const VIEWS = new Map(Object.entries({
  overview: overviewView, series: seriesView, history: historyView, compare: comparisonView,
  runs: runsView, run: runView,
}));

/** @type {(() => void)[]} */
let undoings = [];

function showView() {
  const [name, query] = (location.hash.slice(1) || "overview").split("?");
  const view = VIEWS.get(name), focused = (document.activeElement || document.body).id;
  undoings.forEach(undo => undo());
  hideTooltip();
  fill(pagePart("main"), (view && view(new URLSearchParams(query))) ||
    [heading("Not in this report", link("#overview", "Go to the overview"))]);
  undoings = drawings.splice(0).map(draw => draw());
  for (const tab of document.querySelectorAll("nav a")) {
    tab.removeAttribute("aria-current");
    if (tab.getAttribute("href") === `#${name}`)
      tab.setAttribute("aria-current", "page");
  }
  return document.getElementById(focused);
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  pagePart("#theme").textContent = dark ? "Light" : "Dark";
  showView();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
pagePart("#theme").addEventListener("click",
  () => setTheme(document.documentElement.dataset.theme !== "dark"));
addEventListener("hashchange", () => {
  (showView() || pagePart("main")).focus();
  scrollTo(0, 0);
});
pagePart("#scope").textContent = `Report on ${warehouse.scope}`;
setTheme(prefersDark.matches);
