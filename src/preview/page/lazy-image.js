// An image that is fetched only while it is visible, at the pixel width at which it is displayed.

import { createElement } from "./dom.js";

/**
 * @typedef {object} ImageSpec
 * @property {string} baseUrl The image's URL without its last segment, which is the pixel width.
 * @property {number} width In millimetres, as are `height` and `cornerRadius`.
 * @property {number} height
 * @property {number} cornerRadius
 * @property {string} overlay A CSS image to draw over it.
 */

/** @type {WeakMap<Element, LazyImage>} */
const imagesByElement = new WeakMap();

const visibilityObserver = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) imagesByElement.get(entry.target)?.setVisible(entry.isIntersecting);
  },
  { scrollMargin: "160px" },
);

export class LazyImage {
  #image = createElement("img");
  element = createElement("span", "image", this.#image);
  #isVisible = false;
  #url = "";
  #style = "";
  #overlay = "";

  constructor() {
    this.#image.alt = "";
    // A request fails if the game was reloaded meanwhile. Without a `src`, the next state retries it.
    this.#image.addEventListener("error", () => this.#image.removeAttribute("src"));
    imagesByElement.set(this.element, this);
    visibilityObserver.observe(this.element);
  }

  /**
   * @param {ImageSpec} spec
   * @param {number} scale CSS pixels per millimetre.
   */
  setImage({ baseUrl, width, height, cornerRadius, overlay }, scale) {
    const cssWidth = Math.round(width * scale);
    const cssRadius = cornerRadius * scale;
    const style = `width: ${cssWidth}px; aspect-ratio: ${width} / ${height}; border-radius: ${cssRadius}px`;
    if (style !== this.#style) this.#image.style.cssText = style;
    this.#style = style;
    this.#overlay = overlay;
    this.#url = `${baseUrl}/${Math.ceil(cssWidth * devicePixelRatio)}`;
    this.setVisible(this.#isVisible);
  }

  /** @param {boolean} isVisible */
  setVisible(isVisible) {
    this.#isVisible = isVisible;
    if (!isVisible) return;
    this.element.style.setProperty("--overlay", this.#overlay);
    // The browser keeps displaying the old image until the new one has loaded.
    if (this.#image.getAttribute("src") !== this.#url) this.#image.src = this.#url;
  }

  dispose() {
    visibilityObserver.unobserve(this.element);
  }
}
