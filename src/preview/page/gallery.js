// The Pieces view: a grid of tiles for each set, and the list of sets in the sidebar.

import { createElement, formatCount, getElement, KeyedList, setText } from "./dom.js";
import { createFaceImageFactory } from "./guides.js";
import { LazyImage } from "./lazy-image.js";
import { getPiecePath } from "./marks.js";

/** @import {GuideOptions} from "./guides.js" */
/** @import {ChangeMarks} from "./marks.js" */
/** @import {PieceView, SetView, SeverityView} from "./types.js" */
/** @import {ZoomItem} from "./zoom.js" */

/**
 * @typedef {object} GalleryOptions
 * @property {string} query
 * @property {boolean} onlyChanged
 * @property {boolean} showsBacks
 * @property {GuideOptions} guides
 * @property {number} sizeFactor 1 is the default size.
 * @property {ChangeMarks} marks
 * @property {Record<string, SeverityView>} severities By piece path.
 */

const PIXELS_PER_MM = 2.7;
/** Tokens are enlarged, and boards reduced, so that their longer side is within these limits. */
const MIN_SIDE_PIXELS = 112;
const MAX_SIDE_PIXELS = 520;

class PieceTile {
  image = new LazyImage();
  name = createElement("span", "name");
  copyCount = createElement("span", "copies");
  caption = createElement("span", "caption", this.name, this.copyCount);
  tags = createElement("span", "tags");
  element = createElement("button", "tile", this.image.element, this.caption, this.tags);
  #joinedTags = "";

  constructor() {
    this.element.tabIndex = -1;
  }

  /** @param {string[]} tags */
  setTags(tags) {
    if (this.#joinedTags === tags.join()) return;
    this.#joinedTags = tags.join();
    const elements = tags.map((tag) => createElement("span", `tag ${tag.replace(" ", "-")}`, tag));
    this.tags.replaceChildren(...elements);
  }

  dispose() {
    this.image.dispose();
  }
}

class SetSection {
  title = createElement("h2");
  summary = createElement("span", "muted");
  header = createElement("div", "bar", this.title, this.summary);
  grid = createElement("div", "grid");
  supplies = createElement("ul", "supplies");
  element = createElement("section", "tile-section", this.header, this.grid, this.supplies);
  tiles = new KeyedList(this.grid, () => new PieceTile());

  /**
   * @param {SetView} set
   * @param {GalleryOptions} options
   */
  renderSet(set, options) {
    setText(this.title, set.title);
    setText(this.summary, formatSetSummary(set));
    this.element.dataset.set = set.key;
    this.supplies.replaceChildren(...(isPrinted(set) ? [] : set.pieces).map(createSupplyItem));

    const longerSide = Math.max(set.width, set.height);
    const longerSidePixels = Math.min(Math.max(longerSide * PIXELS_PER_MM, MIN_SIDE_PIXELS), MAX_SIDE_PIXELS);
    const scale = (longerSidePixels / longerSide) * options.sizeFactor;
    const getFaceImage = createFaceImageFactory(set, options.guides);
    this.tiles.renderItems(
      isPrinted(set) ? set.pieces : [],
      (piece) => piece.id,
      (tile, piece) => {
        const path = getPiecePath(set, piece);
        const sideIndex = options.showsBacks ? piece.faces.length - 1 : 0;
        tile.image.setImage(getFaceImage(piece.faces[sideIndex], sideIndex), scale);
        setText(tile.name, piece.name);
        setText(tile.copyCount, piece.copies > 1 ? `×${piece.copies}` : "");
        // A diagnostic names a piece without its copy number.
        const severity = options.severities[path] ?? options.severities[path.replace(/#\d+$/, "")];
        const backTag = options.showsBacks && sideIndex === 0 ? "no back" : "";
        tile.setTags([options.marks.get(path) ?? "", severity ?? "", backTag].filter(Boolean));
        if (tile.element.value !== path) tile.element.value = path;
      },
    );
  }

  dispose() {
    this.tiles.dispose();
  }
}

class SetLink {
  title = createElement("span", "name");
  copyCount = createElement("span", "muted");
  button = createElement("button", "plain", this.title, this.copyCount);
  element = createElement("li", "", this.button);
}

const sectionContainer = createElement("div", "tile-sections");
const emptyMessage = createElement("p", "empty");
getElement("pieces", HTMLElement).append(sectionContainer, emptyMessage);
const sections = new KeyedList(sectionContainer, () => new SetSection());
const setLinks = new KeyedList(getElement("sets", HTMLElement), () => new SetLink());

/** @param {SetView} set */
function isPrinted(set) {
  return set.kind !== "supplies";
}

/** @param {SetView} set */
function countCopies(set) {
  return set.pieces.reduce((sum, piece) => sum + piece.copies, 0);
}

/** @param {SetView} set */
function formatSetSummary(set) {
  const copyCount = countCopies(set);
  const total = formatCount(copyCount, "piece");
  if (!isPrinted(set)) return `${total} · not printed`;
  const designs = copyCount === set.pieces.length ? [] : [formatCount(set.pieces.length, "design")];
  const size = [set.width, set.height].map((length) => Number(length.toFixed(1))).join(" × ");
  return [total, ...designs, `${size} mm`].join(" · ");
}

/** @param {PieceView} piece */
function createSupplyItem(piece) {
  return createElement("li", "", createElement("b", "", `${piece.copies}`), piece.name);
}

/**
 * Removes accents and letter case.
 * @param {string} text
 */
function normalizeText(text) {
  return text
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();
}

/**
 * Returns the sets with only the pieces that match the search and the Changed filter.
 * @param {SetView[]} sets
 * @param {GalleryOptions} options
 */
function filterSets(sets, { query, onlyChanged, marks }) {
  const terms = normalizeText(query).split(/\s+/).filter(Boolean);
  /** @type {(set: SetView, piece: PieceView) => boolean} */
  const isMatch = (set, piece) => {
    if (onlyChanged && !marks.has(getPiecePath(set, piece))) return false;
    if (terms.length === 0) return true;
    const text = normalizeText([set.title, piece.id, piece.name, ...piece.cells].join(" "));
    return terms.every((term) => text.includes(term));
  };
  return sets
    .map((set) => ({ ...set, pieces: set.pieces.filter((piece) => isMatch(set, piece)) }))
    .filter((set) => set.pieces.length > 0);
}

/**
 * @param {SetView[]} sets
 * @param {GalleryOptions} options
 */
function formatEmptyMessage(sets, { query }) {
  if (sets.length === 0) return "There are no pieces to show yet.";
  return query ? `No piece matches “${query}”.` : "No piece has changed.";
}

/**
 * @param {SetView[]} sets
 * @param {GalleryOptions} options
 * @returns {() => ZoomItem[]} Lists the matching pieces. It is called only while the zoom dialog is open.
 */
export function renderGallery(sets, options) {
  const matchingSets = filterSets(sets, options);
  sections.renderItems(
    matchingSets,
    (set) => set.key,
    (section, set) => section.renderSet(set, options),
  );
  setText(emptyMessage, matchingSets.length > 0 ? "" : formatEmptyMessage(sets, options));
  setLinks.renderItems(
    sets,
    (set) => set.key,
    (link, set) => {
      const hasChanges = set.pieces.some((piece) => options.marks.has(getPiecePath(set, piece)));
      link.button.value = set.key;
      link.button.classList.toggle("has-changes", hasChanges);
      setText(link.title, set.title);
      setText(link.copyCount, countCopies(set).toLocaleString("en"));
    },
  );
  return () => matchingSets.filter(isPrinted).flatMap((set) => createZoomItems(set, options.guides));
}

/**
 * @param {SetView} set
 * @param {GuideOptions} guides
 * @returns {ZoomItem[]}
 */
function createZoomItems(set, guides) {
  const getFaceImage = createFaceImageFactory(set, guides);
  return set.pieces.map((piece) => ({
    key: getPiecePath(set, piece),
    title: piece.name,
    subtitle: `${getPiecePath(set, piece)} · ${formatCount(piece.copies, "copy", "copies")}`,
    images: piece.faces.map(getFaceImage),
    fields: set.columns.map((column, index) => [column, piece.cells[index]]),
  }));
}

/** @param {string} setKey */
export function scrollToSet(setKey) {
  const section = sections.components.get(setKey);
  section?.element.scrollIntoView();
  section?.grid.querySelector("button")?.focus({ preventScroll: true });
}
