// The graphs on the page as one picture, under a caption.

import { element, themeColour } from "./dom.js";
import { FRAME_FONT, paint, ROW } from "./flame.js";

/** @typedef {import("./flame.js").FlameGraph} Graph */

const CAPTION_CHARACTER = 6.7;

/** @param {Graph[]} graphs @param {string} caption */
function layOut(graphs, caption) {
  const width = graphs[0].canvas.clientWidth;
  const lines =
    caption.match(new RegExp(`.{1,${Math.floor(width / CAPTION_CHARACTER) - 1}}`, "gsu")) ?? [];
  const background = themeColour("page");
  /** @type {import("./flame.js").Shape[]} */
  const shapes = lines.map((label, row) => ({ x: 0, y: row * ROW, width, layers: [], label }));
  let height = lines.length * ROW;
  for (const graph of graphs) {
    for (const shape of graph.shapes()) {
      shapes.push({
        ...shape,
        y: shape.y + height,
        title: shape.node && graph.describe(shape.node).join(" "),
      });
    }
    height += (graph.rows.length + 1) * ROW;
  }
  return { width, height, shapes, background };
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} text */
function svgElement(tag, attributes, text = "") {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, `${value}`);
  created.textContent = text;
  return created;
}

/** @param {Graph[]} graphs @param {string} caption */
export async function graphAsSvg(graphs, caption) {
  const { width, height, shapes, background } = layOut(graphs, caption);
  const svg = svgElement("svg", {
    width,
    height,
    fill: themeColour("text"),
    style: `font: ${FRAME_FONT}`,
  });
  svg.append(svgElement("rect", { width, height, fill: background }));
  for (const { x, y, width: inner, layers, label, title } of shapes) {
    svg
      .appendChild(svgElement("g", {}))
      .append(
        svgElement("title", {}, title),
        ...layers.map(([fill, opacity]) =>
          svgElement("rect", { x, y, width: inner, height: ROW - 1, fill, opacity }),
        ),
        svgElement("text", { x: x + 3, y: y + 13 }, label),
      );
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

/** @param {Graph[]} graphs @param {string} caption @returns {Promise<Blob>} */
export function graphAsPng(graphs, caption) {
  const { width, height, shapes, background } = layOut(graphs, caption);
  const canvas = element("canvas", { width: 2 * width, height: 2 * height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(2, 2);
  context.fillStyle = background;
  context.fillRect(0, 0, width, height);
  paint(context, shapes);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the picture is too large")))),
  );
}
