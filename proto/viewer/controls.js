// The module that sends a player's keys, pointer and typed inputs to the room.
import { byId } from "./dom.js";

/** @import {Client, Input, Module} from "../client/tickwork.js" */

// Moves are thinned out to this, far below the server's rate limit. A press goes at once.
const MOVE_SECONDS = 1 / 30;

/** @param {Input} input */
function wireTouchPad(input) {
  byId("pad").hidden = false;
  for (const button of byId("pad").children) {
    button.onpointerdown = () => input.setKey(button.dataset.key, true);
    button.onpointerup = button.onpointerleave = () => input.setKey(button.dataset.key, false);
    button.oncontextmenu = () => false;
  }
}

/** @param {Client} client */
function wireForm(client) {
  const form = byId("send");
  const { input, data } = form.elements;
  form.hidden = false;
  data.oninput = () => data.setCustomValidity("");
  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    try {
      client.send(input.value, data.value.trim() ? JSON.parse(data.value) : undefined);
    } catch {
      data.setCustomValidity('Write JSON, such as {"x": 1} or "hello".');
      data.reportValidity();
    }
  };
}

/** @param {Client} client @returns {Module} */
export function controls(client) {
  let sent = { x: NaN, y: NaN, down: false };
  let sinceMove = 0;
  let hasPointed = false;

  /** @param {import("../client/tickwork.js").App} running */
  function sendPointer(running) {
    const { pointer } = running.input;
    const place = running.requireService("stage").projection?.toGame(pointer.x, pointer.y);
    if (!place) return;
    const now = { x: Math.round(place.x * 100) / 100, y: Math.round(place.y * 100) / 100, down: pointer.down };
    const isNew = now.x !== sent.x || now.y !== sent.y || now.down !== sent.down;
    if (isNew && client.send("pointer", now)) sent = now;
    sinceMove = 0;
    hasPointed = false;
  }

  return {
    ready(_renderer, running) {
      const { input } = running;
      wireTouchPad(input);
      wireForm(client);
      input.listen((name, data) => {
        if (name === "key") client.send("key", data);
        else if (data.down !== sent.down) sendPointer(running);
        else hasPointed = true;
      });
      // The room let go of everything when the connection dropped.
      client.on("status", () => {
        sent = { x: NaN, y: NaN, down: false };
        hasPointed = input.pointer.down;
        for (const code of input.keys) client.send("key", { code, down: true });
      });
    },
    render({ delta }, running) {
      sinceMove += delta;
      if (sinceMove >= MOVE_SECONDS && hasPointed) sendPointer(running);
    },
  };
}
