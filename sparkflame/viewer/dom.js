// Small helpers for the page. Users' text only ever goes in as text.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** @param {string} name a custom property of the theme */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears the canvas, and scales it so that it is sharp and drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function freshContext(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** Whether Spark's UI serves the page. Otherwise the page holds its own data. */
export const isServed = !document.getElementById("data");

/** In Spark's UI, the default is the theme of its other pages. @param {string | undefined} chosen */
export function showTheme(chosen) {
  const { dataset } = document.documentElement;
  const sparks = isServed ? (dataset.sparkTheme ?? localStorage.getItem("spark-theme")) : null;
  const browsers = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = chosen ?? sparks ?? browsers;
}

/** In the place of the graph. Gives the ids of the parts that it shows. @param {string} text */
export function showMessage(text) {
  byId("message").textContent = text;
  byId("message").hidden = false;
  return ["message"];
}

/** Keeps the focus, and how far tables are scrolled, while they are made anew. @param {() => void} redraw */
export function keepingPlace(redraw) {
  const focused = document.activeElement;
  const home = focused?.parentElement?.closest("[id]")?.id;
  const scrolled = [...document.querySelectorAll(".listing")].map(({ id, scrollLeft }) => ({
    id,
    scrollLeft,
  }));
  redraw();
  for (const { id, scrollLeft } of scrolled) byId(id).scrollLeft = scrollLeft;
  if (home && focused && !focused.isConnected) {
    const stops = /** @type {HTMLElement[]} */ ([
      ...document.querySelectorAll(`#${home} ${focused.tagName}`),
    ]);
    stops.find((each) => each.textContent === focused.textContent)?.focus({ preventScroll: true });
  }
}
