// The panel of diagnostics, each with its source lines, and the status in the header.

import { createElement, formatCount, getElement, setText } from "./dom.js";

/** @import {DiagnosticView, StateView} from "./types.js" */

const statusOutput = getElement("status", HTMLOutputElement);
const panel = getElement("report", HTMLDetailsElement);
const zoomError = getElement("zoom-error", HTMLElement);
let previousErrorMessages = "";

/** @param {DiagnosticView} diagnostic */
function createDiagnosticItem({ severity, message, name, detail }) {
  const heading = createElement(
    "p",
    "",
    createElement("span", `tag ${severity}`, severity),
    createElement("b", "", message),
    createElement("span", "muted", name),
  );
  return createElement("li", "", heading, createElement("pre", "", detail));
}

/** @param {StateView} state */
export function renderDiagnostics({ problems, isStale }) {
  const { errors: errorCount, warnings: warningCount, unlisted: unlistedCount } = problems;
  const diagnostics = problems.findings;
  const counts = [];
  if (errorCount > 0) counts.push(formatCount(errorCount, "error"));
  if (warningCount > 0) counts.push(formatCount(warningCount, "warning"));
  const summary = counts.join(" and ");
  const statusClass = errorCount > 0 ? "error" : warningCount > 0 ? "warning" : "success";
  statusOutput.className = `status ${statusClass}`;
  setText(statusOutput, summary || "Ready to print");

  panel.hidden = diagnostics.length === 0;
  panel.className = statusClass;
  const staleSuffix = isStale ? ". These are the last good pictures." : "";
  const panelTitle = summary || formatCount(diagnostics.length, "note");
  setText(getElement("report-summary", HTMLElement), panelTitle + staleSuffix);
  const items = diagnostics.map(createDiagnosticItem);
  if (unlistedCount > 0) {
    items.push(createElement("li", "muted", `…and ${unlistedCount} more; “punchboard check” lists them.`));
  }
  getElement("diagnostics", HTMLElement).replaceChildren(...items);

  // A panel that the user closed opens again only when the errors change.
  const errorMessages = diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ message }) => message);
  if (errorMessages.join() !== previousErrorMessages) panel.open = errorCount > 0;
  previousErrorMessages = errorMessages.join();
  zoomError.hidden = errorCount === 0;
  setText(zoomError, `Error: ${errorMessages[0] ?? ""}${staleSuffix}`);
}

export function renderDisconnectedStatus() {
  statusOutput.className = "status error";
  setText(statusOutput, "The preview has stopped");
}
