// The sidebar controls that override the game, the player count and the vars. They save nothing.

import { postOverrides } from "./api.js";
import { createElement, getElement, KeyedList, setText } from "./dom.js";

/** @import {Overrides, StateView, VarView} from "./types.js" */

const INPUT_DEBOUNCE_MS = 200;
/** A var with a longer value gets a full-width input. */
const MAX_NARROW_VALUE_LENGTH = 6;

const gameSelect = getElement("game", HTMLSelectElement);
const playersSelect = getElement("players", HTMLSelectElement);
const resetButton = getElement("reset", HTMLButtonElement);

/** @type {Overrides} */
let overrides = { game: 0, players: null, vars: {} };
/** While a request is pending, the overrides in a state are older than the local ones. */
let pendingRequestCount = 0;
/** Each request waits for the previous one, so that the server receives them in order. */
let requestQueue = Promise.resolve();

/** @param {Partial<Overrides>} changes */
function updateOverrides(changes) {
  const nextOverrides = { ...overrides, ...changes };
  overrides = nextOverrides;
  pendingRequestCount += 1;
  // A failure is ignored, since the status already shows that the server is unreachable.
  const onSettled = () => {
    pendingRequestCount -= 1;
  };
  requestQueue = requestQueue.then(() => postOverrides(nextOverrides)).then(onSettled, onSettled);
}

class VarField {
  name = createElement("span", "name");
  input = createElement("input");
  element = createElement("label", "field", this.name, this.input);
  savedValue = "";
  /** 0 unless the user is typing. */
  debounceTimer = 0;

  constructor() {
    this.input.spellcheck = false;
    this.input.addEventListener("input", () => {
      clearTimeout(this.debounceTimer);
      this.debounceTimer = setTimeout(() => this.#submitValue(), INPUT_DEBOUNCE_MS);
    });
    this.input.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!step || !/^-?\d+$/.test(this.input.value)) return;
      event.preventDefault();
      this.input.value = `${Number(this.input.value) + step}`;
      this.#submitValue();
    });
  }

  #submitValue() {
    this.debounceTimer = 0;
    const { name, value } = this.input;
    const { [name]: _, ...otherVars } = overrides.vars;
    updateOverrides({ vars: value === this.savedValue ? otherVars : { ...otherVars, [name]: value } });
  }

  /** @param {VarView} savedVar */
  renderVar({ name, value }) {
    const isOverridden = Object.hasOwn(overrides.vars, name);
    this.savedValue = value;
    setText(this.name, name);
    this.input.name = name;
    this.element.title = `${name} is saved as ${value}`;
    this.element.classList.toggle("overridden", isOverridden);
    this.element.classList.toggle("wide", value.length > MAX_NARROW_VALUE_LENGTH);
    if (!this.debounceTimer) this.input.value = isOverridden ? overrides.vars[name] : value;
  }
}

const varFields = new KeyedList(getElement("vars", HTMLElement), () => new VarField());

/**
 * Hides `select` if it has fewer than two options.
 * @param {HTMLSelectElement} select
 * @param {string[]} labels
 * @param {number} selectedIndex
 */
function renderSelect(select, labels, selectedIndex) {
  if (select.textContent !== labels.join("")) {
    select.replaceChildren(...labels.map((label) => new Option(label)));
  }
  select.selectedIndex = selectedIndex;
  select.closest("label")?.toggleAttribute("hidden", labels.length < 2);
}

/** @param {StateView} state */
export function renderOverrides(state) {
  if (pendingRequestCount === 0) overrides = state.trial;
  const playerCounts = state.game?.playerCounts ?? [];
  const playerCount = overrides.players ?? state.game?.players ?? 0;
  const savedVars = state.game?.vars ?? [];
  renderSelect(gameSelect, state.games, overrides.game);
  renderSelect(playersSelect, playerCounts.map(String), playerCounts.indexOf(playerCount));
  playersSelect.closest("label")?.classList.toggle("overridden", overrides.players !== null);
  varFields.renderItems(
    savedVars,
    (savedVar) => savedVar.name,
    (field, savedVar) => field.renderVar(savedVar),
  );
  const hasOverrides = overrides.players !== null || Object.keys(overrides.vars).length > 0;
  const hasControls = playerCounts.length > 1 || savedVars.length > 0;
  resetButton.hidden = !hasOverrides;
  getElement("overrides", HTMLElement).hidden = !hasOverrides && !hasControls;
}

gameSelect.addEventListener("change", () => {
  updateOverrides({ game: gameSelect.selectedIndex, players: null, vars: {} });
});
playersSelect.addEventListener("change", () => updateOverrides({ players: Number(playersSelect.value) }));
resetButton.addEventListener("click", () => updateOverrides({ players: null, vars: {} }));
