// Keyboard shortcuts. A control that has one says so in `aria-keyshortcuts`.

import { byId } from "./dom.js";
import { all } from "./region.js";
import { address, currentRoute } from "./route.js";

export function listenToKeys() {
  const help = /** @type {HTMLDialogElement} */ (byId("keys"));
  byId("show-keys").addEventListener("click", () => help.showModal());
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || help.open) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const target = /** @type {HTMLElement} */ (event.target);
    const action = target.matches("input:not([type=checkbox]), textarea, select")
      ? inField(event, target)
      : onPage(event, target);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
function inField(event, field) {
  if (event.key === "Escape") return () => byId("view").focus({ preventScroll: true });
  if (event.key === "ArrowDown" && field.id === "search") return () => step(1);
  return null;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} target
 */
function onPage(event, target) {
  const key = latinKey(event);
  const isOnStop = target.matches("[data-stop]");
  if (key === "j" || (key === "ArrowDown" && isOnStop)) return () => step(1);
  if (key === "k" || (key === "ArrowUp" && isOnStop)) return () => step(-1);
  if (key === "/") return search;
  if (key === "?") return () => byId("show-keys").click();
  const control = all(document, "[aria-keyshortcuts]").find(
    (control) => control.getAttribute("aria-keyshortcuts") === key && control.checkVisibility(),
  );
  return control && (() => control.click());
}

/**
 * The key as a Latin layout has it, so that shortcuts work without leaving a Russian one.
 * @param {KeyboardEvent} event
 */
function latinKey({ key, code }) {
  if (code === "Slash" && key === ".") return "/";
  const isOtherScript = key.length === 1 && key > "\u007f" && code.startsWith("Key");
  return isOtherScript ? code.slice("Key".length).toLowerCase() : key;
}

function search() {
  if (currentRoute().view !== "records") {
    history.pushState(null, "", address("records"));
    // At once, so that the next key already lands in the field.
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  const field = /** @type {HTMLInputElement | null} */ (document.getElementById("search"));
  field?.focus();
  field?.select();
}

/** @param {1 | -1} direction */
function step(direction) {
  const stops = all(byId("view"), "[data-stop]");
  const item = document.activeElement?.closest("[data-item]");
  const own = stops.findIndex((stop) => stop === document.activeElement);
  const at = own >= 0 ? own : stops.findIndex((stop) => item?.contains(stop));
  (stops[at < 0 ? 0 : at + direction] ?? (direction < 0 ? document.getElementById("search") : null))?.focus();
}
