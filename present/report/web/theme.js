/* Light or dark: as the system is, until the button says otherwise. */
import { pagePart } from "./elements.js";

const KEY = "framehouse-theme";

/** Null in a sandbox, such as CI servers show artefacts in, where merely asking for it throws. */
function storage() {
  try {
    return localStorage;
  } catch (error) {
    return null;
  }
}

/** @param {() => void} redraw is called when the colours have changed */
export function followTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)"), kept = storage();
  const { dataset } = document.documentElement, toggle = pagePart("#theme");
  let chosen = kept && kept.getItem(KEY);

  function apply() {
    dataset.theme = chosen || (system.matches ? "dark" : "light");
    toggle.textContent = dataset.theme === "dark" ? "Light" : "Dark";
    redraw();
  }

  toggle.addEventListener("click", () => {
    chosen = dataset.theme === "dark" ? "light" : "dark";
    if (kept)
      kept.setItem(KEY, chosen);
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
