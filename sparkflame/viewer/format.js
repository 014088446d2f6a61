// Values and names as the page shows them.

/** @param {string} metric */
export function isBytes(metric) {
  return metric === "alloc" || metric === "memory";
}

/** A process's size, in the units of Spark's settings. @param {number} bytes */
export function byteText(bytes) {
  return bytes >= 2 ** 31
    ? `${(bytes / 2 ** 30).toFixed(1)} GB`
    : `${Math.round(bytes / 2 ** 20).toLocaleString("en-US")} MB`;
}

/**
 * @param {number} value in the metric's stored unit
 * @param {string} metric
 */
export function amount(value, metric) {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  if (metric === "samples") return `${value.toLocaleString("en-US")} samples`;
  if (isBytes(metric)) return `${(value / 2 ** 20).toLocaleString("en-US", digits)} MiB`;
  return `${(value / 1e6).toLocaleString("en-US", digits)} s`;
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {number} micros @param {string | undefined} timeZone @param {boolean} withDate */
export function clockTime(micros, timeZone, withDate) {
  const time = new Date(micros / 1000);
  return withDate
    ? time
        .toLocaleString("en-ZA", {
          timeZone,
          timeZoneName: "short",
          year: "numeric",
          month: "2-digit",
          day: "2-digit",
          hour: "2-digit",
          minute: "2-digit",
          second: "2-digit",
        })
        .replace(",", "")
    : time.toLocaleTimeString("en-ZA", { timeZone });
}

/** A round value on an axis. @param {number} value @param {string} metric */
export function tickText(value, metric) {
  const [size, unit] = tickUnit(value, metric);
  return `${(value / size).toLocaleString("en-US")} ${unit}`;
}

/** @param {number} value @param {string} metric @returns {[number, string]} */
export function tickUnit(value, metric) {
  if (metric === "samples") return [1, "samples"];
  if (isBytes(metric)) return value < 2 ** 20 ? [2 ** 10, "KiB"] : [2 ** 20, "MiB"];
  return value < 1e6 ? [1e3, "ms"] : [1e6, "s"];
}

/** @param {string} text */
export function printable(text) {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, " ");
}

/**
 * The fullest form of the name that fits. Its end stays, since that tells frames apart.
 * @param {string} frame
 * @param {number} room in characters
 */
export function fittedName(frame, room) {
  if (frame.includes(" ")) {
    const form = frame.length > room ? frame.replace(/ \([^()]*\)$/, "") : frame;
    const head = Math.floor((room - 1) / 2);
    return form.length > room ? `${form.slice(0, head)}…${form.slice(head + 1 - room)}` : form;
  }
  const form = frame
    .replace(/^([a-z_][a-z0-9_]*\.)+(?=[^.]+\.)/, "")
    .replace(/^GeneratedClass\$(GeneratedIteratorFor)?/, "");
  return form.length > room ? `…${form.slice(1 - room)}` : form;
}
