import assert from "node:assert/strict";
import { test } from "node:test";
import { app, appSpec } from "../../proto/client/tickwork.js";

function probe(name, trace) {
  const callbacks = ["ready", "resize", "render", "pause", "resume", "dispose"];
  const module = Object.fromEntries(callbacks.map((callback) => [callback, () => trace.push(`${callback} ${name}`)]));
  return { ...module, services: { [name]: { close: () => trace.push(`close ${name}`) } } };
}

test("a spec can be inspected, and starts nothing", () => {
  const trace = [];
  const module = probe("a", trace);
  const window = { title: "Harbour", width: 320, backend: "2d" };
  const spec = appSpec({ window, modules: [module, { modules: [module] }] });
  assert.deepEqual(spec.window, { ...window, height: 600, frameRate: 0, throttleInBackground: true,
    backgroundFrameRate: 15 });
  assert.equal(spec.modules.filter((installed) => installed === module).length, 1);
  assert.equal(spec.createLifecycle().requireService("a"), module.services.a);
  assert.deepEqual(trace, []);
});

test("mistakes are named", () => {
  assert.throws(() => app({ window: { backend: "vulkan" } }), /unknown backend "vulkan"/);
  assert.throws(() => app({}).requireService("score"), /no service "score"; there are: input/);
  assert.throws(() => app({ services: { input: {} } }), /two services/);
});

test("callbacks run in install order, dispose in reverse, and then services close", async () => {
  const trace = [];
  const game = app({ modules: [probe("a", trace), probe("b", trace)] });
  game.update(0.01);
  await game.ready({});
  for (const call of ["update", "update", "pause", "pause", "update", "resume", "dispose", "dispose", "update"]) {
    game[call](0.01);
  }
  const inOrder = ["ready", "resize", "render", "render", "pause", "resume"].flatMap((call) => [`${call} a`, `${call} b`]);
  assert.deepEqual(trace, [...inOrder, "dispose b", "dispose a", "close b", "close a"]);
});

test("ready is awaited, and a failing dispose stops no other", async () => {
  const trace = [];
  const slow = {
    ready: (renderer) => new Promise(setImmediate).then(() => trace.push(renderer)),
    dispose: () => assert.fail("stuck"),
  };
  const game = app({ modules: [probe("a", trace), slow, probe("b", trace)] });
  await game.ready("stand-in");
  assert.throws(() => game.dispose(), /stuck/);
  assert.deepEqual(trace, ["ready a", "stand-in", "ready b", "dispose b", "dispose a", "close b", "close a"]);
});

test("fixed steps come first, five at most, and the backlog is dropped", async () => {
  const trace = [];
  const game = app({
    frameSystems: { camera: (delta) => trace.push(delta === 0 ? "first" : "frame") },
    fixedSystems: {
      physics: { update: (step) => trace.push(1 / step), interpolate: (alpha) => trace.push(alpha.toFixed(2)) },
    },
    update: () => trace.push("update"),
    render: ({ alpha }) => trace.push(`render ${alpha.toFixed(2)}`),
  });
  await game.ready({});
  assert.deepEqual(trace.splice(0), ["first"]);
  game.update(2.5 / 60);
  assert.deepEqual(trace.splice(0), [60, "update", 60, "update", "0.50", "frame", "render 0.50"]);
  game.update(10);
  assert.equal(trace.splice(0).filter((entry) => entry === 60).length, 5);
  game.update(0.25 / 60);
  assert.deepEqual(trace, ["0.75", "frame", "render 0.75"]);
});

test("a frame has its delta, viewport, density and input", async () => {
  const frames = [];
  const game = app({
    render: ({ delta, viewport, density, input }) => frames.push([delta, viewport, density, [...input.pressed]]),
  });
  await game.ready({});
  game.requireService("input").setKey("KeyA", true);
  game.update(0.5, 320, 240, 2);
  game.update(0.1);
  assert.deepEqual(frames, [[0.5, { width: 320, height: 240 }, 2, ["KeyA"]], [0.1, { width: 800, height: 600 }, 1, []]]);
  assert.ok(game.input.keys.has("KeyA"));
  game.pause();
  assert.equal(game.input.keys.size, 0);
});

test("one fixed step sees each key press, however the frames fall", async () => {
  const steps = [];
  const frames = [];
  const game = app({
    update: (_step, input) => steps.push([...input.pressed].join()),
    render: ({ input }) => frames.push([...input.pressed].join()),
  });
  await game.ready({});
  game.input.setKey("KeyA", true);
  game.update(0.5 / 60);
  game.update(0.5 / 60);
  game.input.setKey("KeyB", true);
  game.update(2 / 60);
  assert.deepEqual([steps, frames], [["KeyA", "KeyB", ""], ["KeyA", "", "KeyB"]]);
});

test("nothing runs after a dispose in the middle of a frame", async () => {
  const trace = [];
  const game = app({
    modules: [{ fixedSystems: { quit: (_step, running) => running.dispose() } }, probe("a", trace)],
    fixedSystems: { physics: { update: () => trace.push("step"), interpolate: () => trace.push("interpolate") } },
    frameSystems: { camera: (delta) => delta > 0 && trace.push("frame") },
    update: () => trace.push("update"),
  });
  await game.ready({});
  game.update(3 / 60);
  game.resize(1, 1);
  assert.deepEqual(trace, ["ready a", "resize a", "dispose a", "close a"]);
});

/** Frames rendered in one second of a 120 Hz display. */
async function framesASecond(window, hasFocus) {
  const page = new EventTarget();
  let onFrame;
  Object.assign(globalThis, {
    document: Object.assign(page, { hasFocus: () => hasFocus }),
    addEventListener: page.addEventListener.bind(page),
    requestAnimationFrame: (callback) => (onFrame = callback),
    devicePixelRatio: 1,
  });
  const canvas = Object.assign(new EventTarget(), { style: {}, clientWidth: 8, clientHeight: 6, getContext: () => ({}) });
  let frames = 0;
  await app({ window, render: () => frames++ }).run(canvas);
  for (let i = 0; i < 120; i++) onFrame(5000 + (i * 1000) / 120);
  return frames;
}

test("the host keeps the frame rate, and 15 a second in the background", async () => {
  assert.equal(await framesASecond({}, true), 120);
  assert.equal(await framesASecond({ frameRate: 50 }, true), 50);
  assert.equal(await framesASecond({}, false), 15);
  assert.equal(await framesASecond({ throttleInBackground: false }, false), 120);
});
