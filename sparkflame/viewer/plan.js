// The plans of the selected queries, with the time of each operator.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";
import { sparkLink } from "./workload.js";

const MOST_PLANS = 10;
const OPERATOR_FRAME =
  /^(.+) \((operator|GeneratedIteratorForCodegenStage(\d+)[$.][^ ]*|Specific[^ ]*)\)$/;
const EXPRESSION = " (expression)";
const UNNAMED_CODE = /\.GeneratedClass\$GeneratedIterator/;

/**
 * @typedef {{depth: number, name: string, detail: string, codegen: number, stages: number[],
 *   written_by?: number[], source?: string,
 *   expressions?: {text: string, source: string | null}[]}} Operator
 * @typedef {{id: number, application?: string, description: string, site: string, cut: boolean,
 *   plan: Operator[], source?: string | null}} Query
 * @typedef {{query: Query, total: number, parts: Map<string, number>}} Spent
 *   `parts` is keyed by stage, operator's frame and expression's frame, with spaces between them
 */

/**
 * Sums the selection by query, stage, and the innermost frame that names operators, and the whole
 * expression that runs there.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @returns {Spent[]}
 */
function spentByQuery({ records, frames, flat, starts, rows, labels }, selection) {
  /** @type {Map<string, Spent>} */
  const spent = new Map();
  for (const query of records.queries?.entries ?? []) {
    spent.set(`${query.application ?? records.sparkflame.application ?? ""} ${query.id}`, {
      query,
      total: 0,
      parts: new Map(),
    });
  }
  // A projection belongs to the operator whose frame is above it.
  const tells = frames.map(
    (frame) => UNNAMED_CODE.test(frame) || /^(op|Gen)/.test(OPERATOR_FRAME.exec(frame)?.[2] ?? ""),
  );
  const operatorIn = frames.map((frame) => OPERATOR_FRAME.exec(frame)?.[1]);
  /** @type {Map<number, string>} */
  const places = new Map();
  /** @param {number} stack */
  const placeOf = (stack) => {
    let [teller, name, expression] = [-1, "", -1];
    for (const frame of flat.slice(starts[stack], starts[stack + 1] - 1)) {
      if (tells[frame]) teller = frame;
      if (frames[frame].endsWith(EXPRESSION)) {
        if (expression < 0 || frames[frame].startsWith("shared: ")) expression = frame;
      } else if ((operatorIn[frame] ?? name) !== name) {
        [name, expression] = [operatorIn[frame] ?? "", -1];
      }
    }
    return `${teller} ${expression}`;
  };
  rows.values[selection.metric].forEach((value, row) => {
    const set = rows.labels[row];
    const own = spent.get(`${labels.application?.[set] ?? ""} ${labels.query?.[set]}`);
    if (!own || !value || !selection.has(row)) return;
    const stack = rows.stack[row];
    if (!places.has(stack)) places.set(stack, placeOf(stack));
    const key = `${labels.stage[set]} ${places.get(stack)}`;
    own.total += value;
    own.parts.set(key, (own.parts.get(key) ?? 0) + value);
  });
  return [...spent.values()].filter(({ total }) => total).sort((a, b) => b.total - a.total);
}

/** @param {Operator[]} plan @param {number} stage @param {string | undefined} frame */
function operatorsOf(plan, stage, frame) {
  const [, text = "", , codegen = 0] = OPERATOR_FRAME.exec(frame ?? "") ?? [];
  if (text === "Exchange write") return plan.filter((each) => each.written_by?.includes(stage));
  const names = text === "Exchange read" ? ["Exchange", "ReusedExchange"] : text.split(" + ");
  return plan.filter(
    (each) => each.stages.includes(stage) && each.codegen === +codegen && names.includes(each.name),
  );
}

/** @param {string | null | undefined} source */
function sourceCell(source) {
  return element("td", {}, printable(source ?? ""));
}

/** @param {Spent} spent @param {string[]} frames @param {string} metric */
function planTable({ query, total, parts }, frames, metric) {
  const sums = new Map(query.plan.map((operator) => [operator, { own: 0, shared: 0 }]));
  /** @type {Map<object, number>} */
  const expressionSums = new Map();
  let outside = 0;
  for (const [key, value] of parts) {
    const [stage, frame, expression] = key.split(" ").map(Number);
    const text = frames[expression]?.slice(0, -EXPRESSION.length);
    /** @param {Operator} operator */
    const listed = (operator) => operator.expressions?.find((each) => each.text === text);
    const owner = query.plan.find(
      (each) => [...each.stages, ...(each.written_by ?? [])].includes(stage) && listed(each),
    );
    const named = operatorsOf(query.plan, stage, frames[frame]);
    const computing = named.find(listed) ?? owner;
    const operators = computing ? [computing] : named;
    const entry = computing && listed(computing);
    if (entry) expressionSums.set(entry, (expressionSums.get(entry) ?? 0) + value);
    if (!operators.length) outside += value;
    for (const operator of operators) {
      const sum = /** @type {{own: number, shared: number}} */ (sums.get(operator));
      sum[operators.length > 1 ? "shared" : "own"] += value;
    }
  }
  /** @param {number} own @param {number} shared @param {HTMLElement[]} cells */
  const row = (own, shared, ...cells) => {
    const texts = own ? [amount(own, metric), percent(own, total)] : ["", ""];
    const figures = [...texts, shared ? amount(shared, metric) : ""];
    const tds = figures.map((text) => element("td", { className: "figure" }, text));
    return element("tr", {}, ...tds, ...cells);
  };
  const lines = [...sums].flatMap(([operator, { own, shared }]) => {
    const name = element("td", { className: "operator" }, printable(operator.name));
    name.style.paddingLeft = `${8 + 10 * operator.depth}px`;
    const stages = [...(operator.written_by ?? []), ...operator.stages].join(", ");
    const detail = element("td", { className: "advice" }, printable(operator.detail));
    const timed = (operator.expressions ?? [])
      .map((each) => ({ ...each, value: expressionSums.get(each) ?? 0 }))
      .filter(({ value }) => value)
      .sort((a, b) => b.value - a.value);
    const below = timed.map(({ text, source, value }) => {
      const cell = element("td", { className: "advice" }, printable(text));
      const line = row(value, 0, element("td", { colSpan: 2 }), sourceCell(source), cell);
      line.className = "expression";
      return line;
    });
    const cells = [name, element("td", {}, stages), sourceCell(operator.source), detail];
    return [row(own, shared, ...cells), ...below];
  });
  lines.push(row(outside, 0, element("td", { colSpan: 4 }, "outside any operator, or unknown")));
  const headings = ["own", "", "shared", "operator", "stages", "source", ""].map((text, index) =>
    element("th", { className: index < 3 ? "figure" : "" }, text),
  );
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("table", {}, head, element("tbody", {}, ...lines));
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 */
export function showPlans(profile, selection) {
  const all = spentByQuery(profile, selection);
  const plans = all.slice(0, MOST_PLANS).flatMap((spent) => {
    const { id, description, site, cut, source } = spent.query;
    const title = `Query ${id}${source ? ` at ${source}` : ""}, ${amount(spent.total, selection.metric)}: ${description}`;
    return [
      element("h2", { title: printable(site) }, printable(title), ...sparkLink("query", id)),
      planTable(spent, profile.frames, selection.metric),
      element("p", {}, cut ? "This plan was too large, and its end is cut off." : ""),
    ];
  });
  const more = all.length > MOST_PLANS ? ` Pick a query to see any of the ${all.length}.` : "";
  const note = all.length
    ? `Shared time is in code that several operators are fused into, and shows beside each. An expression's time is part of the operator's above it.${more}`
    : "No SQL query with a stored plan is in this selection.";
  byId("table").replaceChildren(element("p", {}, note), ...plans);
  byId("table").hidden = false;
}
