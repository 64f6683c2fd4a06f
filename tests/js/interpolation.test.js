import assert from "node:assert/strict";
import { test } from "node:test";
import { Interpolator, blendSprite, lerpAngle, sceneAt, sceneOf } from "../../proto/client/tickwork.js";
import { fakeClient, viewWith } from "./sockets.js";

const display = (sprites) => ({ display: { sprites } });

test("an angle goes the short way", () => {
  assert.equal(lerpAngle(350, 10, 0.5), 360);
  assert.equal(lerpAngle(10, 350, 0.25), 5);
  assert.equal(lerpAngle(-720, 90, 0.5), -675);
});

test("a move slides, and a teleport or a flip does not", () => {
  const from = { x: 0, y: 0, w: 8, frame: 1 };
  assert.deepEqual(blendSprite(from, { x: 10, y: 20, w: -8, frame: 3 }, 0.5), { x: 5, y: 10, w: 8, frame: 1 });
  assert.equal(blendSprite(from, { x: 500, y: 0 }, 0.5), from);
  assert.equal(blendSprite(from, { x: 1, y: 0, teleports: 1 }, 0.5), from);
});

test("a scene holds every display, by layer and then by name", () => {
  const view = {
    state: { display: { sprites: { b: {}, top: { layer: 2 }, junk: 3 }, text: ["one"], camera: { x: 1 } } },
    private: { display: { sprites: { a: {} }, text: ["two"], camera: { x: 2 } } },
    scopes: { team: display({ floor: { layer: -1 } }), other: { display: "none" } },
  };
  const { sprites, text, camera } = sceneOf(view);
  assert.deepEqual(sprites.map(({ name }) => name), ["floor", "a", "b", "top"]);
  assert.deepEqual([text, camera], [["one", "two"], { x: 2 }]);
});

test("a sprite slides from one scope into another", () => {
  const from = { ...viewWith({}), scopes: { west: display({ hero: { x: 0 } }) } };
  const to = { ...viewWith({}), scopes: { west: display({}), east: display({ hero: { x: 8 } }) } };
  assert.equal(sceneAt({ from, to, alpha: 0.5 }).sprites[0].sprite.x, 4);
});

test("a jump is judged by how far it goes on the screen", () => {
  const xAfter = (zoom, distance, fixed) => {
    const [from, to] = [0, distance].map((x) => viewWith({ display: { camera: { zoom }, sprites: { a: { x, fixed } } } }));
    return sceneAt({ from, to, alpha: 0.5 }).sprites[0].sprite.x;
  };
  assert.deepEqual([xAfter(32, 2), xAfter(32, 10), xAfter(32, 10, true), xAfter(0.1, 400)], [1, 0, 5, 200]);
});

// Ticks are 10 ms and snapshots 100 ms, so views are shown 150 ms late.
function rig(t) {
  const { client, sockets: [socket] } = fakeClient(t);
  let now = 0;
  const interpolator = new Interpolator(client, { now: () => now });
  socket.admit({ view: viewWith(display({ ball: { x: 0 } })) });
  return {
    socket,
    move(seconds, tick, x) {
      now = seconds;
      socket.say({ type: "delta", tick, patch: { state: display({ ball: { x } }) } });
    },
    xAt(seconds) {
      now = seconds;
      return Math.round(sceneAt(interpolator.sample()).sprites[0].sprite.x);
    },
  };
}

test("views are played late, evenly, and never past the last", (t) => {
  const { move, xAt } = rig(t);
  move(0.1, 10, 10);
  move(0.2, 20, 20);
  assert.deepEqual([0.2, 0.23, 0.28, 0.35, 9].map(xAt), [5, 8, 13, 20, 20]);
});

test("a late view does not jolt the motion", (t) => {
  const { move, xAt } = rig(t);
  move(0.1, 10, 10);
  const before = xAt(0.24);
  move(0.24, 20, 20);
  assert.equal(xAt(0.24), before);
});

test("a move after a long stillness takes one snapshot", (t) => {
  const { move, xAt } = rig(t);
  move(5, 500, 10);
  assert.deepEqual([5, 5.05, 5.1, 5.15].map(xAt), [0, 0, 5, 10]);
});

test("it follows the room's pace, and a room that starts over", (t) => {
  const { socket, move, xAt } = rig(t);
  socket.say({ type: "pace", paused: false, time_scale: 0.1 });
  move(1, 10, 10);
  move(2, 20, 20);
  assert.deepEqual([2, 3].map(xAt), [5, 15]);
  socket.say({ type: "pace", paused: true, time_scale: 0.1 });
  assert.equal(xAt(3), 20);
  socket.admit({ view: viewWith(display({ ball: { x: 1 } })) });
  assert.equal(xAt(3), 1);
});
