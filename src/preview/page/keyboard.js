// Keyboard shortcuts. A key clicks the control whose `data-key` names it, and arrow keys move among tiles.

import { getElement } from "./dom.js";

const viewport = getElement("viewport", HTMLElement);
const sizeSlider = getElement("size", HTMLInputElement);
const searchInput = getElement("search", HTMLInputElement);

/** Returns the tiles of the active view. */
function listTiles() {
  return /** @type {HTMLElement[]} */ ([...viewport.querySelectorAll(":scope > :not([hidden]) .tile")]);
}

/**
 * Keeps one tile in the tab order: `tile`, or else the current one, or else the first.
 * @param {HTMLElement} [tile]
 */
export function updateTabStop(tile) {
  if (!tile && viewport.querySelector(':scope > :not([hidden]) .tile[tabindex="0"]')) return;
  for (const tabStop of viewport.querySelectorAll('.tile[tabindex="0"]')) {
    tabStop.setAttribute("tabindex", "-1");
  }
  (tile ?? listTiles()[0])?.setAttribute("tabindex", "0");
}

/**
 * Returns the tile that is horizontally nearest to `origin`, in the first other row of `candidates`.
 * @param {HTMLElement} origin
 * @param {HTMLElement[]} candidates
 */
function findTileInNextRow(origin, candidates) {
  /** @param {HTMLElement} tile */
  const getCenterX = (tile) => tile.offsetLeft + tile.offsetWidth / 2;
  /** @param {HTMLElement} tile */
  const getDistance = (tile) => Math.abs(getCenterX(tile) - getCenterX(origin));
  const rowTop = candidates.find((tile) => tile.offsetTop !== origin.offsetTop)?.offsetTop;
  const row = candidates.filter((tile) => tile.offsetTop === rowTop);
  return row.sort((left, right) => getDistance(left) - getDistance(right))[0];
}

/**
 * Returns the tile to which `key` moves the focus, if there is one.
 * @param {string} key
 * @param {Element} focusedElement
 */
function findTargetTile(key, focusedElement) {
  const tiles = listTiles();
  const index = tiles.indexOf(/** @type {HTMLElement} */ (focusedElement));
  if (index < 0) return key.startsWith("Arrow") ? tiles.find((tile) => tile.tabIndex === 0) : undefined;
  /** @type {Record<string, () => HTMLElement | undefined>} */
  const findersByKey = {
    ArrowLeft: () => tiles[index - 1],
    ArrowRight: () => tiles[index + 1],
    ArrowUp: () => findTileInNextRow(tiles[index], tiles.slice(0, index).reverse()),
    ArrowDown: () => findTileInNextRow(tiles[index], tiles.slice(index + 1)),
    Home: () => tiles[0],
    End: () => tiles.at(-1),
  };
  return findersByKey[key]?.();
}

/**
 * @param {string} key
 * @param {Element} target
 * @returns {boolean} Whether `key` was a shortcut.
 */
function handleKey(key, target) {
  if (target === searchInput && (key === "Enter" || key === "ArrowDown")) {
    listTiles()[0]?.focus();
    return true;
  }
  if (target.matches("select, input:not([type=checkbox], [type=radio], [type=range])")) return false;
  const isDialogOpen = document.querySelector("dialog[open]") !== null;
  const isNativeArrow = key.startsWith("Arrow") && target.matches("[type=radio], [type=range], #report *");
  if (!isDialogOpen && !isNativeArrow) {
    const tile = findTargetTile(key, target);
    tile?.focus();
    if (tile) return true;
  }
  const sizeStep = { "+": 1, "=": 1, "-": -1 }[key];
  if (sizeStep && !isDialogOpen) {
    sizeSlider.stepUp(sizeStep);
    return sizeSlider.dispatchEvent(new Event("input", { bubbles: true }));
  }
  // The guides can also be toggled while the zoom dialog is open.
  const scopes = isDialogOpen ? ["dialog[open]", "#toolbar fieldset"] : [":is(header, aside, main)"];
  const keyName = CSS.escape(key.length === 1 ? key.toLowerCase() : key);
  const control = document.querySelector(scopes.map((scope) => `${scope} [data-key="${keyName}"]`).join());
  if (control === searchInput) searchInput.select();
  else if (control instanceof HTMLElement) control.click();
  return control !== null;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !(event.target instanceof Element)) return;
  if (handleKey(event.key, event.target)) event.preventDefault();
});

viewport.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(".tile")) updateTabStop(target);
});
