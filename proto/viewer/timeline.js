// Seeks in a replay. The server has played it once and cut it into segments (server/host/timeline.h):
// a keyframe and the patches that follow it. Only a few segments are held, so neither a seek nor
// memory grows with the length of the match.
import { applyPatch } from "../client/tickwork.js";

/** @import {View} from "../client/tickwork.js" */

/**
 * @typedef {object} World All of a room.
 * @property {any} state
 * @property {Record<string, any>} privates By player.
 * @property {Record<string, any>} scopes
 * @property {Record<string, string[]>} watches The scopes that each seated player sees.
 */

/** @typedef {{player: string} | "spectator" | "everything"} Watcher */
/** @typedef {{ticks: number[], lines: string[]}} Segment */

const MOST_SEGMENTS = 8;

/** @type {(world: World, line: any, inPlace: boolean) => World} */
function advance(world, { set, patch = {} }, inPlace) {
  const patched = Object.entries(patch).map(([part, change]) => [
    part,
    applyPatch(world[/** @type {keyof World} */ (part)], change, { inPlace }),
  ]);
  return { ...world, ...set, ...Object.fromEntries(patched) };
}

/** What one watcher sees. @param {World} world @param {Watcher} watcher @returns {View} */
export function viewOf({ state, privates, scopes, watches }, watcher) {
  // Privates are for the inspector alone: drawn, each player's hand would cover the others'.
  if (watcher === "everything") return { state, private: privates, scopes };
  if (watcher === "spectator" || !Object.hasOwn(watches, watcher.player)) return { state, private: {}, scopes: {} };
  const watched = watches[watcher.player].map((name) => [name, scopes[name]]);
  return { state, private: privates[watcher.player], scopes: Object.fromEntries(watched) };
}

export class Timeline {
  /** Its parts change in place as the timeline moves. @type {World} */
  world = { state: {}, privates: {}, scopes: {}, watches: {} };
  tick = -1;
  /** @type {Map<number, Promise<Segment>>} */ #segments = new Map();
  /** @type {Segment} */ #segment = { ticks: [], lines: [] };
  #nextLine = 0;
  #seeks = 0;
  #starts;
  #fetchSegment;

  /** @param {number[]} starts Each segment's first tick. @param {(index: number) => Promise<string>} fetchSegment */
  constructor(starts, fetchSegment) {
    this.#starts = starts;
    this.#fetchSegment = fetchSegment;
  }

  /** @param {number} index */
  #load(index) {
    const segment = this.#segments.get(index) ?? this.#fetchSegment(index).then((text) => {
      const lines = text.split("\n").slice(0, -1);
      return { lines, ticks: lines.map((line) => parseInt(line.slice('{"tick":'.length, 32))) };
    });
    segment.catch(() => this.#segments.delete(index));
    this.#segments.delete(index);
    this.#segments.set(index, segment);
    if (this.#segments.size > MOST_SEGMENTS) this.#segments.delete([...this.#segments.keys()][0]);
    return segment;
  }

  /** Goes to the end of a tick. False if a later seek overtook this one. @param {number} tick */
  async seek(tick) {
    const seek = ++this.#seeks;
    const index = Math.max(0, this.#starts.findLastIndex((start) => start <= tick));
    const segment = await this.#load(index);
    if (seek !== this.#seeks) return false;
    if (segment !== this.#segment || tick < this.tick) this.#nextLine = 0;
    this.#segment = segment;
    while (segment.ticks[this.#nextLine] <= tick) {
      this.world = advance(this.world, JSON.parse(segment.lines[this.#nextLine++]), true);
    }
    this.tick = tick;
    return true;
  }

  /** The world one tick on, if it differs and is at hand. */
  peek() {
    const { ticks, lines } = this.#segment;
    return ticks[this.#nextLine] === this.tick + 1 ? advance(this.world, JSON.parse(lines[this.#nextLine]), false) : null;
  }

  /** What the room put out after one tick and up to another. @param {number} after @param {number} last */
  async outputs(after, last) {
    const outputs = [];
    const first = Math.max(0, this.#starts.findLastIndex((start) => start <= after));
    for (let index = first; this.#starts[index] <= last; index++) {
      const { ticks, lines } = await this.#load(index);
      const between = lines.filter((_, at) => ticks[at] > after && ticks[at] <= last);
      outputs.push(between.flatMap((line) => JSON.parse(line).outputs ?? []));
    }
    return outputs.flat();
  }
}
