// The images of a set's faces, with the trim, bleed and safe zone guides as an SVG overlay.

/** @import {ImageSpec} from "./lazy-image.js" */
/** @import {ImageId, SetView} from "./types.js" */
/** @typedef {{trim: boolean, bleed: boolean, safe: boolean}} GuideOptions */

/**
 * Returns a function that describes a front (`sideIndex` 0) or a back (1). All faces share two overlays.
 * @param {SetView} set
 * @param {GuideOptions} guides
 * @returns {(imageId: ImageId, sideIndex: number) => ImageSpec}
 */
export function createFaceImageFactory(set, guides) {
  const margin = guides.bleed ? set.bleed : 0;
  const width = set.width + 2 * margin;
  const height = set.height + 2 * margin;

  /** @param {string} cutPath */
  const createOverlay = (cutPath) => {
    const hairline = `d="${cutPath}" fill="none" vector-effect="non-scaling-stroke"`;
    const layers = [
      guides.bleed &&
        `<path d="M${-margin} ${-margin}h${width}v${height}h${-width}z ${cutPath}" fill-rule="evenodd"
          fill="#ffb3d1" opacity=".6"/>`,
      // A wide stroke, clipped to the piece, marks the safe margin of any outline.
      guides.safe &&
        `<clipPath id="piece"><path d="${cutPath}" clip-rule="evenodd"/></clipPath>
         <path d="${cutPath}" clip-path="url(#piece)" fill="none" stroke="#27b7f5" opacity=".5"
          stroke-width="${2 * set.safe}" stroke-linejoin="round"/>`,
      guides.trim &&
        `<path ${hairline} stroke="#fff" stroke-width="3"/>
         <path ${hairline} stroke="#e0182d" stroke-width="1.5"/>`,
    ].filter(Boolean);
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${-margin} ${-margin} ${width} ${height}"
      preserveAspectRatio="none">${layers.join("")}</svg>`;
    return layers.length > 0 ? `url("data:image/svg+xml,${encodeURIComponent(svg)}")` : "none";
  };

  const overlays = set.outlines.map(createOverlay);
  return (imageId, sideIndex) => ({
    baseUrl: `/picture/${guides.bleed ? "bleed" : "trimmed"}/${imageId}`,
    width,
    height,
    cornerRadius: guides.bleed ? 0 : set.corner,
    overlay: overlays[sideIndex],
  });
}
