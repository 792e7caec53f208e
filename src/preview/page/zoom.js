// The zoom dialog: one piece or sheet, scaled to fit the window. It is updated after each reload.

import { createElement, getElement, KeyedList, setText } from "./dom.js";
import { LazyImage } from "./lazy-image.js";

/** @import {ImageSpec} from "./lazy-image.js" */

/**
 * @typedef {object} ZoomItem
 * @property {string} key The `value` of its tile.
 * @property {string} title
 * @property {string} subtitle
 * @property {ImageSpec[]} images Its front and any back.
 * @property {string[][]} fields Each is a column header and a value.
 */

const MAGNIFICATION = 2.5;
/** In CSS pixels per millimetre. */
const MIN_SCALE = 0.1;
/** The padding and gap of `#zoom-faces`. */
const MARGIN_PIXELS = 24;

const dialog = getElement("zoom", HTMLDialogElement);
const imageContainer = getElement("zoom-faces", HTMLElement);
const magnifyCheckbox = getElement("magnify", HTMLInputElement);
const previousButton = getElement("zoom-previous", HTMLButtonElement);
const nextButton = getElement("zoom-next", HTMLButtonElement);
const imageList = new KeyedList(imageContainer, () => new LazyImage());

/** @type {() => ZoomItem[]} */
let listItems = () => [];
let currentKey = "";
let currentIndex = 0;

/** @param {string[]} field */
function createFieldEntry([header, value]) {
  return createElement("div", "", createElement("dt", "", header), createElement("dd", "", value));
}

/**
 * Returns the scale at which `images` fit side by side. One spare pixel keeps rounding from adding scrollbars.
 * @param {ImageSpec[]} images
 */
function computeFitScale(images) {
  const maxWidth = (imageContainer.offsetWidth - MARGIN_PIXELS) / images.length - MARGIN_PIXELS - 1;
  const maxHeight = imageContainer.offsetHeight - 2 * MARGIN_PIXELS - 1;
  return Math.max(Math.min(maxWidth / images[0].width, maxHeight / images[0].height), MIN_SCALE);
}

function renderZoom() {
  if (!dialog.open) return;
  const items = listItems();
  // An edit can change a piece's id, so the previous index is the fallback.
  const matchIndex = items.findIndex((item) => item.key === currentKey);
  currentIndex = Math.min(matchIndex < 0 ? currentIndex : matchIndex, items.length - 1);
  if (currentIndex < 0) return dialog.close();
  const { key, title, subtitle, images, fields } = items[currentIndex];
  currentKey = key;
  setText(getElement("zoom-title", HTMLElement), title);
  setText(getElement("zoom-subtitle", HTMLElement), subtitle);
  previousButton.ariaDisabled = `${currentIndex === 0}`;
  nextButton.ariaDisabled = `${currentIndex === items.length - 1}`;
  const nonEmptyFields = fields.filter(([, value]) => value !== "");
  getElement("zoom-fields", HTMLElement).replaceChildren(...nonEmptyFields.map(createFieldEntry));
  const scale = computeFitScale(images) * (magnifyCheckbox.checked ? MAGNIFICATION : 1);
  imageList.renderItems(
    images,
    (_, sideIndex) => `${sideIndex}`,
    (image, spec) => image.setImage(spec, scale),
  );
}

/** @param {number} offset */
function moveSelection(offset) {
  currentKey = listItems()[currentIndex + offset]?.key ?? currentKey;
  renderZoom();
}

/** @param {() => ZoomItem[]} listViewItems Lists the items of the active view. */
export function setZoomSource(listViewItems) {
  listItems = listViewItems;
  renderZoom();
}

/** @param {string} key */
export function openZoom(key) {
  currentKey = key;
  magnifyCheckbox.checked = false;
  dialog.showModal();
  renderZoom();
}

previousButton.addEventListener("click", () => moveSelection(-1));
nextButton.addEventListener("click", () => moveSelection(1));
magnifyCheckbox.addEventListener("change", renderZoom);
imageContainer.addEventListener("click", () => magnifyCheckbox.click());
addEventListener("resize", renderZoom);
dialog.addEventListener("close", () => {
  imageList.renderItems([], String, () => {});
  const tile = document.querySelector(`.tile[value="${CSS.escape(currentKey)}"]`);
  if (tile instanceof HTMLElement) tile.focus();
});
