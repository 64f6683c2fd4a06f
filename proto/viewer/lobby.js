// The list of games and open rooms. Every choice is a link back to this page.
import { byId, element, fetchOk, linkButton } from "./dom.js";
import { showStatus } from "./shell.js";
import { recall, remember } from "./storage.js";

const REFRESH_MS = 2000;

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(...buttons: HTMLElement[]) => HTMLElement} */
const actions = (...buttons) => element("div", { className: "actions" }, ...buttons);

/** @param {any} game @param {number} index */
function gameCard({ name, window, max_players, client_create }, index) {
  const heading = element("h3", {}, window.title);
  heading.style.setProperty("--hue", String((190 + index * 77) % 360));
  const buttons = [linkButton("Play", { game: name }, true)];
  if (client_create) buttons.push(linkButton("Private room", { game: name, private: "1" }));
  return element("li", {}, heading, element("p", {}, `Up to ${counted(max_players, "player")}`), actions(...buttons));
}

/** @param {any} listing */
function roomRow({ room, game, players, max_players, spectators, locked }) {
  const watch = linkButton("Watch", { room, spectate: "1" });
  const people = `${players} of ${counted(max_players, "seat")}${spectators ? `, ${spectators} watching` : ""}`;
  const buttons = locked || players >= max_players ? actions(watch) : actions(linkButton("Join", { room }, true), watch);
  const code = element("span", { className: "code" }, room);
  return element("li", {}, element("b", {}, game), code, element("small", {}, people), buttons);
}

/**
 * Keeps a list as it is while its source is, so that no click is lost.
 * @param {string} name
 * @param {(item: any, index: number) => HTMLElement} toRow
 */
function follow(name, toRow) {
  let shown = "";
  return async () => {
    const text = await (await fetchOk(`api/${name}`)).text();
    if (text === shown) return;
    shown = text;
    const rows = JSON.parse(text)[name].map(toRow);
    byId(name).replaceChildren(...(rows.length > 0 ? rows : [element("p", {}, "None yet. Press Play to open one.")]));
  };
}

export async function showLobby() {
  const name = byId("name");
  name.value = recall("localStorage", "name") ?? "";
  name.oninput = () => remember("localStorage", "name", name.value.trim());
  byId("lobby").hidden = false;
  const lists = [follow("games", gameCard), follow("rooms", roomRow)];
  for (;;) {
    await Promise.all(lists.map((refresh) => refresh())).then(
      () => (byId("status").hidden = true),
      () => showStatus("reconnecting", "The server does not answer"),
    );
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}
