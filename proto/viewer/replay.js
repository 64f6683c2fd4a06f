// The viewer of `tickwork replay --serve`.
import { Assets } from "./assets.js";
import { byId, element, fetchOk, setText } from "./dom.js";
import { Playback } from "./playback.js";
import { addMessage, addScriptOutput, clearLog, showNotice, showStatus } from "./shell.js";
import { runViewer } from "./stage.js";
import { Timeline } from "./timeline.js";

/** @import {Module} from "../client/tickwork.js" */
/** @import {Watcher} from "./timeline.js" */

/** @param {Error} error */
function showFailure(error) {
  const reload = element("button", { onclick: () => location.reload() }, "Reload");
  showNotice("The replay cannot be read", error.message, reload);
}

/** @param {number} seconds */
const clockText = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @param {Playback} playback @param {Record<string, string>} players Names by id. */
function offerWatchers(playback, players) {
  const names = Object.values(players);
  /** @type {[string, Watcher][]} */
  const choices = Object.entries(players).map(([player, name]) => {
    const isShared = names.indexOf(name) !== names.lastIndexOf(name);
    return [`View of ${name}${isShared ? ` (${player})` : ""}`, { player }];
  });
  choices.push(["A spectator's view", "spectator"], ["Every secret", "everything"]);
  const select = byId("watcher");
  select.append(...choices.map(([label]) => element("option", {}, label)));
  select.onchange = () => playback.watch(choices[select.selectedIndex][1]);
  select.onchange();
}

/** @param {Playback} playback @param {any} index @returns {Module} */
function transport(playback, index) {
  /** @param {Promise<void>} moving */
  const follow = (moving) => moving.catch((error) => {
    playback.isPlaying = false;
    showFailure(error);
  });
  /** The log then shows the new tick alone. @param {number} tick */
  const jump = (tick) => follow(playback.jumpTo(tick, clearLog));
  /** @param {number} ticks */
  const step = (ticks) => {
    playback.isPlaying = false;
    const tick = Math.floor(playback.head) + ticks;
    return ticks > 0 ? follow(playback.runTo(tick)) : jump(tick);
  };
  const toggle = () => {
    playback.isPlaying = !playback.isPlaying;
    if (playback.isPlaying && playback.head >= playback.lastTick) jump(0);
  };
  const keys = new Map([["Space", toggle], ["ArrowLeft", () => step(-1)], ["ArrowRight", () => step(1)]]);
  const timeline = byId("timeline");
  const digits = String(playback.lastTick).length;

  return {
    async ready() {
      byId("transport").hidden = false;
      byId("play").onclick = toggle;
      byId("back").onclick = () => step(-1);
      byId("forward").onclick = () => step(1);
      byId("speed").onchange = () => (playback.speed = Number(byId("speed").value));
      byId("marks").append(...index.faults.map((/** @type {number} */ tick) => new Option("", String(tick))));
      timeline.max = playback.lastTick;
      timeline.oninput = () => jump(timeline.valueAsNumber);
      addEventListener("keydown", (event) => {
        const isTaken = event.target instanceof HTMLElement && event.target.matches("button, select, summary");
        if (isTaken || event.altKey || !keys.has(event.code)) return;
        event.preventDefault();
        keys.get(event.code)?.();
      });
      offerWatchers(playback, index.players);
      const start = new URLSearchParams(location.search).get("tick");
      await jump(Math.floor(Number(start)) || 0);
      playback.isPlaying = start === null;
    },
    render({ delta }) {
      follow(playback.advance(delta));
      const { tick, lastTick, isPlaying } = playback;
      const times = [tick, lastTick].map((at) => clockText(at * index.step)).join(" / ");
      timeline.value = Math.floor(playback.head);
      setText(byId("clock"), `${times}  tick ${String(tick).padEnd(digits)}`);
      setText(byId("play"), isPlaying ? "Pause" : "Play");
      showStatus("replay", tick === lastTick ? `Replay · the end (${index.reason})` : "Replay");
    },
  };
}

async function main() {
  const index = await (await fetchOk("replay/index.json")).json();
  const timeline = new Timeline(index.segments, async (at) => (await fetchOk(`replay/segments/${at}`)).text());
  const playback = new Playback(timeline, index);
  const assets = new Assets("assets/", index.has_assets ? "" : ": a recording holds none, so give --assets GAME");
  playback.onOutput = (output) => {
    if (output.type === "log") addScriptOutput(output);
    else if (output.name !== "play_sound") addMessage(output);
    else if (playback.isPlaying && playback.speed <= 2) assets.play(output.data);
  };
  await runViewer(playback, assets, transport(playback, index));
}

main().catch(showFailure);
