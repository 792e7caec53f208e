// The entry point: renders the views whenever the server's state or a toolbar control changes.

import { downloadFile, formatError, pollState } from "./api.js";
import { getComparisonMarks, refreshComparison, stopComparison } from "./comparison.js";
import { renderDiagnostics, renderDisconnectedStatus } from "./diagnostics.js";
import { getElement, setText } from "./dom.js";
import { renderGallery, scrollToSet } from "./gallery.js";
import { updateTabStop } from "./keyboard.js";
import { compareGames } from "./marks.js";
import { renderOverrides } from "./overrides.js";
import { renderRules } from "./rules.js";
import { renderSheets } from "./sheets.js";
import { openZoom, setZoomSource } from "./zoom.js";

/** @import {ChangeMarks} from "./marks.js" */
/** @import {StateView} from "./types.js" */

/** The scale factor of one step of the size slider. */
const SIZE_STEP_FACTOR = 1.25;
const TOAST_DURATION_MS = 8000;

const pdfButton = getElement("pdf", HTMLButtonElement);
const viewport = getElement("viewport", HTMLElement);
const viewTabs = [...getElement("views", HTMLElement).querySelectorAll("input")];

/** @type {StateView | null} */
let state = null;
/** @type {ChangeMarks} From the last reload that changed any piece. */
let reloadMarks = new Map();

/** @param {string} id */
function getInput(id) {
  return getElement(id, HTMLInputElement);
}

function renderViews() {
  if (!state) return;
  const activeView = viewTabs.find((tab) => tab.checked)?.value;
  for (const tab of viewTabs) getElement(tab.value, HTMLElement).hidden = tab.value !== activeView;
  document.body.dataset.view = activeView;
  const sizeFactor = SIZE_STEP_FACTOR ** getInput("size").valueAsNumber;
  const marks = getComparisonMarks() ?? reloadMarks;
  setText(getElement("changed-count", HTMLElement), marks.size > 0 ? `${marks.size}` : "");
  const listPieces = renderGallery(state.game?.sets ?? [], {
    query: getInput("search").value.trim(),
    onlyChanged: getInput("only-changed").checked,
    showsBacks: getInput("backs").checked,
    guides: {
      trim: getInput("trim").checked,
      bleed: getInput("bleed").checked,
      safe: getInput("safe").checked,
    },
    sizeFactor,
    marks,
    severities: state.problems.pieces,
  });
  setZoomSource(activeView === "sheets" ? renderSheets(state.version, sizeFactor, renderViews) : listPieces);
  updateTabStop();
}

/** @param {StateView | null} nextState */
function applyState(nextState) {
  pdfButton.disabled = !nextState || nextState.problems.errors > 0;
  if (!nextState) return renderDisconnectedStatus();
  const isSameGame = state?.trial.game === nextState.trial.game;
  if (!isSameGame) stopComparison();
  void refreshComparison(!pdfButton.disabled);
  if (isSameGame && state?.game && nextState.game) {
    reloadMarks = compareGames(state.game, nextState.game) ?? reloadMarks;
  } else {
    reloadMarks = new Map();
  }
  state = nextState;
  document.title = [state.game?.name, "Punchboard"].filter(Boolean).join(" – ");
  setText(getElement("title", HTMLElement), state.game?.name || "Punchboard");
  setText(getElement("version", HTMLElement), state.game?.version ?? "");
  renderDiagnostics(state);
  renderOverrides(state);
  renderRules(state.game);
  renderViews();
}

/** @param {Event} event */
function findTargetButton({ target }) {
  return target instanceof Element ? target.closest("button") : null;
}

/** @param {unknown} error */
function showErrorToast(error) {
  const toast = getElement("toast", HTMLElement);
  toast.textContent = formatError(error);
  toast.hidden = false;
  setTimeout(() => toast.toggleAttribute("hidden", true), TOAST_DURATION_MS);
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} path
 */
function addDownloadHandler(button, path) {
  button.addEventListener("click", async () => {
    button.ariaBusy = "true";
    await downloadFile(path).catch(showErrorToast);
    button.ariaBusy = null;
  });
}

getElement("toolbar", HTMLElement).addEventListener("input", renderViews);
getElement("views", HTMLElement).addEventListener("change", () => {
  renderViews();
  viewport.scrollTop = 0;
});
getElement("sets", HTMLElement).addEventListener("click", (event) => {
  viewTabs[0].click();
  scrollToSet(findTargetButton(event)?.value ?? "");
});
viewport.addEventListener("click", (event) => {
  const tile = findTargetButton(event);
  if (tile) openZoom(tile.value);
});
getElement("help", HTMLElement).addEventListener("click", () => {
  getElement("shortcuts", HTMLDialogElement).showModal();
});
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
}
getElement("comparison", HTMLElement).addEventListener("comparisonchange", renderViews);
addDownloadHandler(pdfButton, "/pdf");
addDownloadHandler(getElement("update", HTMLButtonElement), "/update");

await pollState(applyState);
