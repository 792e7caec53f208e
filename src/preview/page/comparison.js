// "Changed since": the dialog that selects a baseline, and the banner that summarizes the changes.

import { fetchComparison, formatError, postBaseline } from "./api.js";
import { createElement, getElement, setText } from "./dom.js";

/** @import {ChangeMarks} from "./marks.js" */
/** @import {ComparisonView, RemovalView} from "./types.js" */

const REASON_LABELS = { replaced: "the old version", removed: "no longer in the game", surplus: "too many" };

const dialog = getElement("baseline", HTMLDialogElement);
const errorNotice = getElement("baseline-error", HTMLElement);
const fileInput = getElement("baseline-file", HTMLInputElement);
const revisionInput = getElement("baseline-revision", HTMLInputElement);
const banner = getElement("comparison", HTMLElement);
const onlyChangedCheckbox = getElement("only-changed", HTMLInputElement);

/** @type {ComparisonView | null} */
let comparison = null;
let canPrint = false;
/** Incremented to discard the response of any pending refresh. */
let requestId = 0;

/** @param {RemovalView} removal */
function formatRemoval({ copies, label, piece, reason }) {
  const explanation =
    reason.kind === "parts_replaced"
      ? `only what is reprinted, ${reason.printed_parts} of its ${reason.total_parts} parts`
      : REASON_LABELS[reason.kind];
  return `${copies} × ${label} [${piece}]: ${explanation}`;
}

/** @param {ComparisonView | null} nextComparison */
function setComparison(nextComparison) {
  comparison = nextComparison;
  banner.hidden = !comparison;
  getElement("update", HTMLButtonElement).disabled = !canPrint || !comparison?.print;
  setText(getElement("baseline-name", HTMLElement), comparison ? `Since ${comparison.since}` : "");
  const sentences = comparison ? [comparison.verdict, ...comparison.notes] : [];
  setText(getElement("comparison-summary", HTMLElement), sentences.join(" "));
  const removals = comparison?.removals ?? [];
  getElement("removals", HTMLElement).hidden = removals.length === 0;
  const items = removals.map((removal) => createElement("li", "", formatRemoval(removal)));
  getElement("removals-list", HTMLElement).replaceChildren(...items);
  banner.dispatchEvent(new Event("comparisonchange"));
}

/**
 * @param {string} source
 * @param {BodyInit} body
 */
async function selectBaseline(source, body) {
  dialog.ariaBusy = "true";
  try {
    const result = await postBaseline(source, body);
    requestId += 1;
    dialog.close();
    onlyChangedCheckbox.checked = true;
    setComparison(result);
  } catch (error) {
    errorNotice.textContent = formatError(error);
    errorNotice.hidden = false;
  }
  dialog.ariaBusy = null;
}

export function stopComparison() {
  if (!comparison) return;
  requestId += 1;
  onlyChangedCheckbox.checked = false;
  setComparison(null);
}

/**
 * Repeats the active comparison, if there is one, after a reload.
 * @param {boolean} isPrintable
 */
export async function refreshComparison(isPrintable) {
  canPrint = isPrintable;
  if (!comparison) return;
  requestId += 1;
  const ownRequestId = requestId;
  const emptyComparison = { since: comparison.since, print: 0, changes: [], notes: [], removals: [] };
  const result = await fetchComparison().catch((error) => ({
    ...emptyComparison,
    verdict: formatError(error),
  }));
  if (ownRequestId === requestId) setComparison(result);
}

/** @returns {ChangeMarks | null} `null` if no comparison is active. */
export function getComparisonMarks() {
  if (!comparison) return null;
  const changes = comparison.changes.filter(({ change }) => change !== "removed");
  return new Map(changes.map(({ piece, change }) => [piece, change === "added" ? "new" : "changed"]));
}

getElement("select-baseline", HTMLElement).addEventListener("click", () => {
  errorNotice.hidden = true;
  dialog.showModal();
});
getElement("baseline-build", HTMLElement).addEventListener("click", () => selectBaseline("build", ""));
getElement("baseline-pdf", HTMLElement).addEventListener("click", () => fileInput.click());
fileInput.addEventListener("change", async () => {
  const file = fileInput.files?.[0];
  if (file) await selectBaseline(`pdf/${encodeURIComponent(file.name)}`, file);
  // Without a reset, selecting the same file again would fire no event.
  fileInput.value = "";
});
getElement("baseline-git", HTMLElement).addEventListener("submit", (event) => {
  event.preventDefault();
  void selectBaseline("revision", JSON.stringify(revisionInput.value.trim()));
});
getElement("stop-comparison", HTMLElement).addEventListener("click", stopComparison);
