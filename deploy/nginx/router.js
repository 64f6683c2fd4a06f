// Makes many Tickwork nodes look like one server. It runs inside nginx, whose JavaScript (njs) has
// no destructuring, spread or for-of, and it keeps no state: any number of proxies choose alike.

/** @typedef {any} Request nginx's request object. */
/** @typedef {{name: string, address: string}} Node */
/** @typedef {{node: Node, reply: Request}} Answer */

// Nodes whose counts of rooms are within one such step are equally busy. The choice of a node thus
// holds for a while, and players who arrive at the same moment are not sent apart.
const ROOMS_A_STEP = 8;
const CORS_HEADERS = ["Access-Control-Allow-Origin", "Vary", "WWW-Authenticate"];

/** @type {(r: Request) => Node[]} */
const nodesOf = (r) =>
  r.variables.tickwork_nodes.trim().split(/\s+/).map((/** @type {string} */ entry) => {
    const parts = entry.split("=");
    if (parts.length !== 2) throw new Error(`$tickwork_nodes: "${entry}" is not NAME=HOST:PORT`);
    return { name: parts[0], address: parts[1] };
  });

/** @type {(r: Request, name: string) => Node | undefined} */
const nodeNamed = (r, name) => nodesOf(r).find((node) => node.name === name);

/** @type {(r: Request, code: unknown) => Node | undefined} */
const nodeOfRoom = (r, code) => nodeNamed(r, String(code || "").trim().replace(/-?[^-]*$/, ""));

/** @type {(r: Request, status: number, json: string) => void} */
function answer(r, status, json) {
  r.headersOut["Content-Type"] = "application/json";
  r.headersOut["Cache-Control"] = "no-store";
  try {
    r.return(status, json);
  } catch (error) {
    r.log(`the client has gone: ${error}`);
  }
}

/** @type {(r: Request, status: number, error: string) => void} */
const refuse = (r, status, error) => answer(r, status, JSON.stringify({ error }));

/** @type {(r: Request, node: Node | undefined) => void} */
function pass(r, node) {
  if (!node) return refuse(r, 502, "no node answers");
  if (r.uri === "/choose") {
    r.headersOut["Tickwork-Address"] = node.address;
    r.headersOut["X-Accel-Redirect"] = "@socket";
    return r.return(204);
  }
  r.variables.tickwork_address = node.address;
  r.internalRedirect("@node");
}

/** @type {(r: Request, node: Node, path: string, query: string) => Promise<Answer>} */
const ask = (r, node, path, query) =>
  r.subrequest(`/ask/${node.address}${path}`, { args: query }).then((/** @type {Request} */ reply) => ({ node, reply }));

/** A node that dies while it answers leaves a short body. @param {Request} reply */
const isWhole = (reply) =>
  reply.status < 500 && Number(reply.headersOut["Content-Length"]) === (reply.responseBuffer || "").length;

/** Leaves out the nodes that are down.
 * @type {(r: Request, path: string, queryFor: (node: Node) => string) => Promise<Answer[]>} */
const askAll = (r, path, queryFor) =>
  Promise.all(nodesOf(r).map((node) => ask(r, node, path, queryFor(node))))
    .then((answers) => answers.filter((each) => isWhole(each.reply)));

/** @type {(r: Request) => string} */
const queryOf = (r) => r.variables.args || "";

// ---- Requests that one node answers ----

/** For the viewer's files and the like. A room that is named goes to its own node. @param {Request} r */
async function toAnyNode(r) {
  const own = nodeOfRoom(r, r.args.room);
  if (own) return pass(r, own);
  const nodes = nodesOf(r);
  const first = Math.floor(Math.random() * nodes.length);
  for (let i = 0; i < nodes.length; i++) {
    const tried = await ask(r, nodes[(first + i) % nodes.length], "/healthz", "");
    if (tried.reply.status < 500) return pass(r, tried.node);
  }
  pass(r, undefined);
}

/** A code of no known node goes to any, which refuses it as one server would. @param {Request} r */
function toNodeInPath(r) {
  const node = nodeOfRoom(r, r.uri.split("/")[3]);
  return node ? pass(r, node) : toAnyNode(r);
}

/** @param {Request} r */
function toNamedNode(r) {
  const node = nodeNamed(r, r.uri.split("/")[2]);
  return node ? pass(r, node) : refuse(r, 404, `the nodes are ${nodesOf(r).map((each) => each.name).join(", ")}`);
}

// ---- Placing players and rooms ----

/** @type {(r: Request) => Promise<{node: Node, seat: boolean, room: boolean, rooms: number}[]>} */
const vacancies = (r) =>
  askAll(r, "/api/vacancy", () => queryOf(r)).then((answers) =>
    answers.map((each) => Object.assign(JSON.parse(each.reply.responseText), { node: each.node })));

/**
 * Picks a node with an open seat, else the least busy that takes rooms, else one that will say why not.
 * @param {Request} r
 * @param {boolean} takesSeat
 */
async function place(r, takesSeat) {
  const all = await vacancies(r);
  const seated = all.find((each) => takesSeat && each.seat);
  const open = all.filter((each) => each.room);
  const steps = open.map((each) => Math.floor(each.rooms / ROOMS_A_STEP));
  const chosen = seated || open[steps.indexOf(Math.min.apply(null, steps))] || all[0];
  pass(r, chosen && chosen.node);
}

/** @param {Request} r */
const socket = (r) => (r.args.room ? toAnyNode(r) : place(r, r.args.create !== "true"));

/** A room that plays on from a recording is made where the recording is. @param {Request} r */
function makeRoom(r) {
  let recording;
  try {
    recording = JSON.parse(r.requestText).recording;
  } catch (error) {
    r.log(`the node will judge this body: ${error}`);
  }
  const node = nodeOfRoom(r, recording);
  return node ? pass(r, node) : place(r, false);
}

/** @param {Request} r */
async function readiness(r) {
  const all = await vacancies(r);
  const isReady = all.some((each) => each.room);
  r.headersOut["Content-Type"] = "text/plain";
  r.return(isReady ? 200 : 503, isReady ? "ready\n" : "no node takes rooms\n");
}

// ---- Lists of all nodes ----

/**
 * Answers with the nodes' lists as one. They are joined as text, because parsing would round integers.
 * @param {Request} r
 * @param {string} name
 * @param {Answer[]} answers
 * @param {object} others The answer's other keys.
 */
function answerJoined(r, name, answers, others) {
  if (answers.length === 0) return pass(r, undefined);
  const model = (answers.find((each) => each.reply.status !== 200) || answers[0]).reply;
  CORS_HEADERS.filter((key) => model.headersOut[key]).forEach((key) => (r.headersOut[key] = model.headersOut[key]));
  if (model.status !== 200) return answer(r, model.status, model.responseText);
  const items = answers
    .map((each) => each.reply.responseText)
    .map((text) => text.slice(text.indexOf("[") + 1, text.lastIndexOf("]")).trim());
  const answered = answers.map((each) => each.node.name);
  const unreachable = nodesOf(r).map((node) => node.name).filter((each) => !answered.includes(each));
  const rest = JSON.stringify(Object.assign({ unreachable }, others)).slice(1);
  answer(r, 200, `{"${name}":[${items.filter(Boolean).join(",")}],${rest}`);
}

/** @type {(r: Request) => boolean} */
const reads = (r) => r.method === "GET" || r.method === "HEAD";

/** @param {Request} r @param {string} name */
async function list(r, name) {
  if (!reads(r)) return toAnyNode(r);
  const answers = await askAll(r, `/api/${name}`, () => queryOf(r));
  answerJoined(r, name, answers, {});
}

/** @param {Request} r */
const rooms = (r) => (r.method === "POST" ? makeRoom(r) : list(r, "rooms"));

/** @param {Request} r */
const recordings = (r) => list(r, "recordings");

/** The cursor is "a.12.b.7": each node's own. One that is down keeps its place. @param {Request} r */
async function results(r) {
  if (!reads(r)) return toAnyNode(r);
  const after = String(r.args.after || "").replace(/^0$/, "");
  if (!/^([\w-]+\.\d+(\.[\w-]+\.\d+)*)?$/.test(after)) {
    return refuse(r, 400, "'after' must be a cursor from an earlier answer of the proxy");
  }
  const places = Object.create(null);
  const parts = after.split(".");
  for (let i = 1; i < parts.length; i += 2) places[parts[i - 1]] = parts[i];
  const limit = encodeURIComponent(r.args.limit || "");
  const answers = await askAll(r, "/api/results", (node) => `after=${places[node.name] || 0}&limit=${limit}`);
  let more = false;
  answers.filter((each) => each.reply.status === 200).forEach((each) => {
    const page = JSON.parse(each.reply.responseText);
    places[each.node.name] = page.cursor;
    more = more || page.more;
  });
  const cursor = Object.keys(places).map((name) => `${name}.${places[name]}`).join(".");
  answerJoined(r, "results", answers, { cursor, more });
}

export default { toAnyNode, toNodeInPath, toNamedNode, socket, readiness, rooms, recordings, results };
