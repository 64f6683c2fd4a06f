// Where a sprite is and how large, by the rules of docs/display.md. A game may put any value
// anywhere, so a property of the wrong type counts as missing.

/** @import {Scene, Sprite, Window} from "../client/tickwork.js" */

const DEFAULT_SIZE = 32;

/** @type {(value: unknown, fallback: number) => number} */
export const numberOr = (value, fallback) => (typeof value === "number" ? value : fallback);

/** @type {(value: unknown, fallback: number) => number} */
const positiveOr = (value, fallback) => (typeof value === "number" && value > 0 ? value : fallback);

/** The size before scaling. @param {Sprite} sprite @param {{w: number, h: number}} [natural] Its image's. */
export function sizeOf(sprite, natural = { w: DEFAULT_SIZE, h: DEFAULT_SIZE }) {
  const aspect = natural.w / natural.h;
  const w = numberOr(sprite.w, typeof sprite.h === "number" ? sprite.h * aspect : natural.w);
  return { w, h: numberOr(sprite.h, w / aspect) };
}

/** The part of its image that a sprite shows. @param {Sprite} sprite @param {{width: number, height: number}} image */
export function regionOf({ frame, frame_w, frame_h }, { width, height }) {
  if ((frame ?? frame_w ?? frame_h) === undefined) return { x: 0, y: 0, w: width, h: height };
  const h = Math.min(height, positiveOr(frame_h, height));
  const w = Math.min(width, positiveOr(frame_w, h));
  const columns = Math.floor(width / w);
  const count = columns * Math.floor(height / h);
  const index = (((Math.floor(numberOr(frame, 1)) - 1) % count) + count) % count;
  return { x: (index % columns) * w, y: Math.floor(index / columns) * h, w, h };
}

/** The game's window, with the changes that a scene makes. @param {Window} window @param {Scene} scene @returns {Window} */
export function windowOf(window, { window: changes }) {
  return {
    ...window,
    ...changes,
    width: positiveOr(changes.width, window.width),
    height: positiveOr(changes.height, window.height),
  };
}

/** Maps the game's units to a surface's pixels, and back. */
export class Projection {
  /**
   * @param {Window} window
   * @param {Scene["camera"]} camera
   * @param {{width: number, height: number}} surface
   */
  constructor(window, camera, { width, height }) {
    this.scale = (width / window.width) * positiveOr(camera.zoom, 1);
    /** -1 if y is up. */
    this.down = window.y_up ? -1 : 1;
    this.left = -numberOr(camera.x, 0) * this.scale;
    this.top = (window.y_up ? height : 0) - numberOr(camera.y, 0) * this.scale * this.down;
  }

  /** @param {number} x @param {number} y */
  toSurface(x, y) {
    return { x: this.left + x * this.scale, y: this.top + y * this.scale * this.down };
  }

  /** @param {number} x @param {number} y */
  toGame(x, y) {
    return { x: (x - this.left) / this.scale, y: ((y - this.top) / this.scale) * this.down };
  }
}
