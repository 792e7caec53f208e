// The Rules view: a table of each total and rule, with its status at each player count.

import { createElement, formatCount, getElement } from "./dom.js";

/** @import {GameView, RuleStatusView, RuleView} from "./types.js" */

const STATUS_SYMBOLS = { passed: "✓", failed: "✕", skipped: "–" };
const EMPTY_MESSAGE =
  "This game has no rules to check. A set’s total, or [[rules]] in game.toml, will appear here.";

/** @param {RuleView} rule */
function listFailures(rule) {
  return rule.verdicts.filter((status) => status.verdict === "failed");
}

/** @param {RuleStatusView} status */
function createStatusCell({ verdict: statusName }) {
  const symbol = createElement("span", `rule-status ${statusName}`, STATUS_SYMBOLS[statusName]);
  Object.assign(symbol, { role: "img", ariaLabel: statusName, title: statusName });
  return createElement("td", "", symbol);
}

/** @param {RuleView} rule */
function createRuleRow(rule) {
  const reasons = listFailures(rule).map((failure) => {
    const prefix = rule.verdicts.length > 1 ? `At ${formatCount(failure.players, "player")}: ` : "";
    return createElement("p", "failure-reason", prefix + failure.why);
  });
  const source = createElement("p", "muted", createElement("code", "", rule.check), " ", rule.place);
  const header = createElement("th", "", rule.name, source, ...reasons);
  header.scope = "row";
  return createElement("tr", "", header, ...rule.verdicts.map(createStatusCell));
}

/** @param {GameView} game */
function createRuleTable({ rules, playerCounts }) {
  const countLabels = playerCounts.map((count) => formatCount(count, "player"));
  const labels = ["Rule", ...(playerCounts.length > 1 ? countLabels : ["Result"])];
  const headerRow = createElement("tr", "", ...labels.map((label) => createElement("th", "", label)));
  const body = createElement("tbody", "", ...rules.map(createRuleRow));
  return createElement("table", "", createElement("thead", "", headerRow), body);
}

/** @param {GameView | null} game */
export function renderRules(game) {
  const failureCount = game?.rules.filter((rule) => listFailures(rule).length > 0).length ?? 0;
  const badge = getElement("failure-count", HTMLElement);
  badge.hidden = failureCount === 0;
  badge.textContent = `${failureCount}`;
  const content = game?.rules.length ? createRuleTable(game) : createElement("p", "empty", EMPTY_MESSAGE);
  getElement("rules", HTMLElement).replaceChildren(content);
}
