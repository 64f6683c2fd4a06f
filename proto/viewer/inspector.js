// A JSON value as a tree that is updated in place. Only open branches cost anything.
import { element, setText } from "./dom.js";

const PAGE_SIZE = 100;
const OPEN_DEPTH = 3;

/** @type {(value: any) => boolean} */
const isTable = (value) => typeof value === "object" && value !== null;

class Leaf {
  #value = element("span");

  /** @param {string} key */
  constructor(key) {
    this.node = element("div", {}, `${key}: `, this.#value);
  }

  /** @param {any} value */
  show(value) {
    this.#value.className = typeof value;
    setText(this.#value, JSON.stringify(value));
  }
}

class Branch {
  #size = element("span", { className: "table" });
  #body = element("div");
  #members;
  /** @type {any} */ #value;

  /** @param {string} key @param {number} depth */
  constructor(key, depth) {
    const open = depth <= OPEN_DEPTH && key !== "display";
    this.#members = new Inspector(this.#body, depth + 1);
    this.node = element("details", { open }, element("summary", {}, `${key} `, this.#size), this.#body);
    this.node.ontoggle = () => this.show(this.#value);
  }

  /** @param {any} value */
  show(value) {
    this.#value = value;
    setText(this.#size, Array.isArray(value) ? `[${value.length}]` : `{${Object.keys(value).length}}`);
    if (this.node.open) this.#members.show(value);
  }
}

export class Inspector {
  /** @type {Map<string, Leaf | Branch>} */ #rows = new Map();
  #more = element("button");
  #limit = PAGE_SIZE;
  #parent;
  #depth;

  /** @param {HTMLElement} parent */
  constructor(parent, depth = 1) {
    this.#parent = parent;
    this.#depth = depth;
  }

  /** @param {Record<string, any>} table */
  show(table) {
    const keys = Object.keys(table);
    if (this.#depth > 1 && !Array.isArray(table)) keys.sort();
    this.#rows = new Map(keys.slice(0, this.#limit).map((key) => [key, this.#row(key, table[key])]));
    /** @type {HTMLElement[]} */
    const nodes = [...this.#rows.values()].map((row) => row.node);
    if (keys.length > this.#limit) {
      setText(this.#more, `${keys.length - this.#limit} more`);
      this.#more.onclick = () => {
        this.#limit *= 4;
        this.show(table);
      };
      nodes.push(this.#more);
    }
    const { children } = this.#parent;
    if (nodes.length !== children.length || nodes.some((node, i) => node !== children[i])) {
      this.#parent.replaceChildren(...nodes);
    }
  }

  /** @param {string} key @param {any} value */
  #row(key, value) {
    const old = this.#rows.get(key);
    const fits = old && old instanceof Branch === isTable(value);
    const row = fits ? old : isTable(value) ? new Branch(key, this.#depth) : new Leaf(key);
    row.show(value);
    return row;
  }
}
