// The Sheets view. The server lays the sheets out only when this view requests them.

import { fetchSheets, formatError } from "./api.js";
import { createElement, formatCount, getElement, KeyedList, setText } from "./dom.js";
import { LazyImage } from "./lazy-image.js";

/** @import {SheetView} from "./types.js" */
/** @import {ZoomItem} from "./zoom.js" */

const PIXELS_PER_MM = 1.15;

class SheetTile {
  sides = createElement("span", "sides");
  images = new KeyedList(this.sides, () => new LazyImage());
  name = createElement("span", "name");
  element = createElement("button", "tile", this.sides, createElement("span", "caption", this.name));

  constructor() {
    this.element.tabIndex = -1;
  }

  dispose() {
    this.images.dispose();
  }
}

const title = createElement("h2", "", "Laying out the sheets…");
const subtitle = createElement("span", "muted");
const header = createElement("div", "bar", title, subtitle);
const grid = createElement("div", "grid");
getElement("sheets", HTMLElement).append(createElement("section", "tile-section", header, grid));
const tiles = new KeyedList(grid, () => new SheetTile());

/** @type {ZoomItem[]} */
let sheetItems = [];
/** The state version for which the sheets were last requested. */
let requestedVersion = 0;

/**
 * @param {SheetView} sheet
 * @param {number} index
 * @returns {ZoomItem}
 */
function createZoomItem({ width, height, begins: setTitles, sides: imageIds }, index) {
  return {
    key: `sheet ${index}`,
    title: [`Sheet ${index + 1}`, setTitles.join(", ")].filter(Boolean).join(" · "),
    subtitle: imageIds.length > 1 ? "front and back" : "front only",
    images: imageIds.map((imageId) => ({
      baseUrl: `/picture/page/${imageId}`,
      width,
      height,
      cornerRadius: 0,
      overlay: "none",
    })),
    fields: [],
  };
}

/**
 * @param {number} version
 * @param {() => void} onLoad Not called if another version was requested meanwhile.
 */
async function loadSheets(version, onLoad) {
  requestedVersion = version;
  const { sheets, message } = await fetchSheets().then(
    ({ sheets, dialog }) => ({ sheets, message: `In the print dialog: ${dialog}` }),
    (error) => ({ sheets: [], message: formatError(error) }),
  );
  if (requestedVersion !== version) return;
  sheetItems = sheets.map(createZoomItem);
  setText(title, sheets.length > 0 ? formatCount(sheets.length, "sheet") : "No sheets");
  setText(subtitle, message);
  onLoad();
}

/**
 * Renders the sheets that were last loaded. If they are not those of `version`, loads those too.
 * @param {number} version
 * @param {number} sizeFactor
 * @param {() => void} onLoad
 */
export function renderSheets(version, sizeFactor, onLoad) {
  if (version !== requestedVersion) void loadSheets(version, onLoad);
  tiles.renderItems(
    sheetItems,
    (sheet) => sheet.key,
    (tile, sheet) => {
      tile.element.value = sheet.key;
      setText(tile.name, sheet.title);
      tile.images.renderItems(
        sheet.images,
        (_, sideIndex) => `${sideIndex}`,
        (image, spec) => image.setImage(spec, PIXELS_PER_MM * sizeFactor),
      );
    },
  );
  return () => sheetItems;
}
