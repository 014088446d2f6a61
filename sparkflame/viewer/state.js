// What the page shows. It lives in the URL, so that Back and shared links work.

/** @typedef {Record<string, string | undefined>} State */

// A notebook's frame has no URL of its own.
const hasUrl = location.protocol !== "about:";

/** @returns {State} */
export function stateInUrl() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {State} state @param {boolean} isNewEntry */
export function putInUrl(state, isNewEntry) {
  const given = /** @type {string[][]} */ (Object.entries(state).filter(([, value]) => value));
  const hash = `#${new URLSearchParams(given)}`;
  if (hasUrl && hash !== (location.hash || "#")) {
    history[isNewEntry ? "pushState" : "replaceState"](null, "", hash);
  }
}

/**
 * A short name for a frame in a zoom's path, which stays the same when live data grows.
 * @param {string} frame
 */
export function frameKey(frame) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < frame.length; index++) {
    hash = Math.imul(hash ^ frame.charCodeAt(index), 0x01000193);
  }
  return (hash >>> 0).toString(36);
}
