// Finds the pieces that a reload added or changed, by comparing copy counts and image ids.

/** @import {GameView, PieceView, SetView} from "./types.js" */
/** @typedef {Map<string, "new" | "changed">} ChangeMarks By piece path. */

/**
 * @param {SetView} set
 * @param {PieceView} piece
 */
export function getPiecePath(set, piece) {
  return `${set.key}/${piece.id}`;
}

/**
 * Maps each piece path to a string that changes when the printed piece does.
 * @param {GameView} game
 */
function computeSignatures(game) {
  /** @type {Map<string, string>} */
  const signatures = new Map();
  for (const set of game.sets) {
    for (const piece of set.pieces) {
      signatures.set(getPiecePath(set, piece), `${piece.copies} ${piece.faces}`);
    }
  }
  return signatures;
}

/**
 * @param {GameView} oldGame
 * @param {GameView} newGame
 * @returns {ChangeMarks | null} `null` if no piece was added, changed or removed.
 */
export function compareGames(oldGame, newGame) {
  const oldSignatures = computeSignatures(oldGame);
  const newSignatures = computeSignatures(newGame);
  /** @type {ChangeMarks} */
  const marks = new Map();
  for (const [path, signature] of newSignatures) {
    if (oldSignatures.get(path) !== signature) marks.set(path, oldSignatures.has(path) ? "changed" : "new");
  }
  return marks.size > 0 || oldSignatures.size !== newSignatures.size ? marks : null;
}
