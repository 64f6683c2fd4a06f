// A browser may refuse storage altogether. The viewer then only forgets.

/** @typedef {"localStorage" | "sessionStorage"} Store */

/** @param {Store} store @param {string} key */
export function recall(store, key) {
  try {
    return globalThis[store].getItem(`tickwork.1.${key}`) || undefined;
  } catch {
    return undefined;
  }
}

/** @param {Store} store @param {string} key @param {string} [value] None forgets it. */
export function remember(store, key, value) {
  try {
    if (value) globalThis[store].setItem(`tickwork.1.${key}`, value);
    else globalThis[store].removeItem(`tickwork.1.${key}`);
  } catch {
    // See above.
  }
}
