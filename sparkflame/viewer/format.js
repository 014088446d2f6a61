// Values and names as the page shows them.

/**
 * @param {number} value in the metric's stored unit
 * @param {string} metric
 */
export function amount(value, metric) {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  if (metric === "samples") return `${value.toLocaleString("en-US")} samples`;
  if (metric === "alloc") return `${(value / 2 ** 20).toLocaleString("en-US", digits)} MiB`;
  return `${(value / 1e6).toLocaleString("en-US", digits)} s`;
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {number} micros @param {boolean} withDate */
export function clockTime(micros, withDate) {
  const time = new Date(micros / 1000);
  return withDate ? time.toLocaleString() : time.toLocaleTimeString();
}

/** @param {string} text */
export function printable(text) {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, " ");
}

/**
 * The fullest form of the name that fits: what tells frames apart goes last.
 * @param {string} frame
 * @param {number} room in characters
 */
export function fittedName(frame, room) {
  const forms = frame.includes(" ")
    ? [frame, frame.replace(/ \([^()]*\)$/, "")]
    : [
        frame
          .replace(/^([a-z_][a-z0-9_]*\.)+(?=[^.]+\.)/, "")
          .replace(/^GeneratedClass\$(GeneratedIteratorFor)?/, ""),
        frame.slice(frame.lastIndexOf(".") + 1),
      ];
  // A class says more than a method called `apply` or `read`, if a good part of it shows.
  const form =
    forms[0].length <= room || (forms[1].length < 8 && room > 12 && !frame.includes(" "))
      ? forms[0]
      : forms[1];
  return form.length > room ? `${form.slice(0, room - 1)}…` : form;
}
