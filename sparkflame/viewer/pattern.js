// Reads a regular expression as Python does, so that the page matches what --focus matches.

const WORD = "\\p{L}\\p{N}_";
const EDGE = `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`;

/** @type {Record<string, string>} */
const IN_SET = { w: WORD, d: "\\p{Nd}", D: "\\P{Nd}", a: "\\x07" };
/** @type {Record<string, string>} */
const OUTSIDE_SET = {
  ...IN_SET,
  w: `[${WORD}]`,
  W: `[^${WORD}]`,
  b: EDGE,
  B: `(?!${EDGE})`,
  A: "^",
  Z: "$",
};
const TOKEN = /\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|\{(?:\d+|\d*,\d*)\}|\(\?P<|\(\?P=\w+\)|[{}\]]/gsu;

/** @param {string} character */
function plainCharacter(character) {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** @param {string} character after a backslash @param {Record<string, string>} meanings */
function escaped(character, meanings) {
  if (!/[a-z0-9]/i.test(character)) return plainCharacter(character);
  if (/[pPkc]/.test(character)) throw new SyntaxError(`bad escape \\${character}`);
  return meanings[character] ?? `\\${character}`;
}

/** @param {string} token */
function translated(token) {
  if (token.length === 1) return plainCharacter(token);
  if (token[0] === "\\") return escaped(token.slice(1), OUTSIDE_SET);
  if (token[0] === "{") return token.replace("{,", "{0,");
  if (token[0] === "(") return token === "(?P<" ? "(?<" : `\\k<${token.slice(4, -1)}>`;
  if (/^\[\^?\]$/.test(token)) throw new SyntaxError("unterminated character set");
  const inner = token
    .slice(1, -1)
    .replace(/\\(.)|\]/gsu, (all, next) => (next ? escaped(next, IN_SET) : plainCharacter(all)));
  return `[${inner}]`;
}

/**
 * The frames that match. A broken pattern throws an error whose message is for the user.
 * @param {string[]} frames @param {string} text
 */
export function matchingFrames(frames, text) {
  const [, flags = "", rest] = /^(?:\(\?([imsu]+)\))?(.*)$/s.exec(text) ?? [];
  try {
    const pattern = new RegExp(rest.replace(TOKEN, translated), flags.includes("i") ? "iu" : "u");
    return Uint8Array.from(frames, (frame) => +pattern.test(frame));
  } catch (error) {
    const cause = `${error}`.split(": ").at(-1)?.toLowerCase();
    throw new Error(`${text} is not a regular expression that the page can read: ${cause}`);
  }
}

/** The pattern that matches this very text. @param {string} text */
export function asPlainText(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
