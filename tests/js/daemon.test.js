// The library against a real server, which tests/e2e/test_javascript.py starts.
import assert from "node:assert/strict";
import { test } from "node:test";
import WebSocket from "ws";
import { join } from "../../proto/client/tickwork.js";

function enter(t, options) {
  const joining = join(process.env.TEST_SERVER, { WebSocket, ...options });
  t.after(() => joining.then((client) => client.close(), () => {}));
  return joining;
}

const next = (client, event) => new Promise((resolve) => client.on(event, resolve));

test("patches keep a view equal to whole snapshots, whatever its keys", async (t) => {
  const ann = await enter(t, { create: true });
  const bob = await enter(t, { room: ann.welcome.room, mode: "full" });
  const shouts = ['{"__proto__":{"a":1},"list":[{"x":1},2]}', '{"__proto__":{"a":2},"list":[{"x":2},2,3]}',
    '{"constructor":1,"list":{"[]":1}}', "[[1],[2]]"];
  for (const shout of shouts) {
    const heard = next(bob, "message");
    const seq = ann.send("shout", JSON.parse(shout));
    await ann.until(() => ann.ack === seq);
    assert.deepEqual((await heard).data, JSON.parse(shout));
    assert.deepEqual(ann.view.state.shouted, JSON.parse(shout));
    assert.deepEqual(ann.view, bob.view);
  }
});

test("a cut connection comes back to the same seat", async (t) => {
  const sockets = [];
  class Watched extends WebSocket {
    constructor(url) { sockets.push(super(url)); }
  }
  const ann = await enter(t, { create: true, WebSocket: Watched });
  const { player } = ann.welcome;
  sockets[0].terminate();
  assert.equal(await next(ann, "status"), "reconnecting");
  await ann.until();
  ann.send("say", "back");
  await ann.until(({ state }) => state.said[0] === "back");
  assert.equal(ann.welcome.player, player);
});

test("a client whose seat was taken over does not fight for it", async (t) => {
  const ann = await enter(t, { create: true });
  const stopped = assert.rejects(ann.until(() => false), { code: "replaced" });
  await enter(t, { resume: ann.welcome.resume });
  await stopped;
  assert.equal(ann.status, "closed");
});

test("a refused join rejects with the server's code", async (t) => {
  await assert.rejects(enter(t, { game: "nothing" }), { code: "no_such_game" });
});

test("a refused input is reported, a leave is seen, and the end stops the client", async (t) => {
  const ann = await enter(t, { create: true });
  const bob = await enter(t, { room: ann.welcome.room });
  const seq = ann.send("key", {});
  assert.equal((await next(ann, "error")).seq, seq);
  bob.leave();
  await ann.until(({ state }) => state.events.includes(`leave ${bob.welcome.player}`));
  ann.send("finish");
  assert.deepEqual((await next(ann, "end")).result, { winner: ann.welcome.player });
  assert.equal(ann.status, "ended");
});
