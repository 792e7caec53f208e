// The requests to the preview server. The types of its responses are in types.d.ts, which is generated.

/** @import {ComparisonView, Overrides, SheetListView, StateView} from "./types.js" */

const RETRY_INTERVAL_MS = 1000;
/** The browser must have started a download before its object URL is revoked. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/**
 * Sends a GET request, or a POST request if there is a `body`. Throws the server's message on an error status.
 * @param {string} path
 * @param {{body?: BodyInit, signal?: AbortSignal}} [options]
 */
async function sendRequest(path, options = {}) {
  const response = await fetch(path, { ...options, method: options.body === undefined ? "GET" : "POST" });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {unknown} error */
export function formatError(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1);
}

/** @returns {Promise<SheetListView>} */
export async function fetchSheets() {
  return (await sendRequest("/sheets")).json();
}

/** @returns {Promise<ComparisonView>} */
export async function fetchComparison() {
  return (await sendRequest("/changes")).json();
}

/**
 * @param {string} source `build`, `revision` or `pdf/NAME`.
 * @param {BodyInit} body
 * @returns {Promise<ComparisonView>}
 */
export async function postBaseline(source, body) {
  return (await sendRequest(`/since/${source}`, { body })).json();
}

/** @param {Overrides} overrides */
export async function postOverrides(overrides) {
  await sendRequest("/trial", { body: JSON.stringify(overrides) });
}

/**
 * Long-polls forever. Calls `onState` with each new state, and with `null` while the server is unreachable.
 * @param {(state: StateView | null) => void} onState
 */
export async function pollState(onState) {
  let path = "/state";
  let controller = new AbortController();
  // A browser opens at most six connections to a server, so a hidden tab closes its own.
  document.addEventListener("visibilitychange", () => controller.abort());
  for (;;) {
    if (document.hidden) await new Promise((resolve) => controller.signal.addEventListener("abort", resolve));
    controller = new AbortController();
    /** @type {StateView | null} */
    let state = null;
    try {
      const response = await sendRequest(path, { signal: controller.signal });
      if (response.status === 204) continue;
      state = await response.json();
    } catch {
      if (controller.signal.aborted) {
        controller = new AbortController();
        continue;
      }
    }
    path = state ? `/state/after/${state.version}` : "/state";
    onState(state);
    if (!state) await new Promise((resolve) => setTimeout(resolve, RETRY_INTERVAL_MS));
  }
}

/**
 * Saves the response of `path` under the file name that the server gives it.
 * @param {string} path
 */
export async function downloadFile(path) {
  const response = await sendRequest(path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition")?.split("''")[1] ?? "");
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
}
