// What Spark said of its queries and stages, and the tables of them on the first screen.

import { byId, element, isServed } from "./dom.js";
import { amount, printable } from "./format.js";
import { sumByLabel, sumText } from "./selection.js";

const FIRST_SHOWN = 5;
const MOST_SHOWN = 200;
/** @type {Record<string, string>} */
const RECORDS = { query: "queries", stage: "stages" };
/** @type {Record<string, string>} */
const SPARK_PAGES = {
  query: "SQL/execution/?id=",
  job: "jobs/job/?id=",
  stage: "stages/stage/?attempt=0&id=",
};

/** The tables that the user has asked to see whole. @type {Set<string>} */
const unfolded = new Set();

/**
 * Finds the record of the query or stage that a set of labels has.
 * @param {import("./segment.js").Profile} profile @param {string} name
 * @returns {(set: number) => Record<string, any>}
 */
function recordOf({ labels, records }, name) {
  const own = records.sparkflame.application;
  /** @type {Record<string, any>[]} */
  const entries = records[RECORDS[name]]?.entries ?? [];
  const known = new Map(entries.map((each) => [`${each.application ?? own} ${each.id}`, each]));
  return (set) => known.get(`${labels.application?.[set] ?? own} ${labels[name]?.[set]}`) ?? {};
}

/**
 * Says what the value of a label in a set stands for, such as a stage's line and description.
 * @param {import("./segment.js").Profile} profile @param {string} name
 */
export function aboutLabel(profile, name) {
  const { labels } = profile;
  const record = recordOf(profile, name);
  /** @param {number} set */
  return (set) => {
    if (name === "task") return `stage ${labels.stage?.[set]}`;
    if (name === "executor") return `${labels.host?.[set] ?? ""}`;
    if (name !== "job" && !RECORDS[name]) return "";
    return [record(set).source, description(profile, record(set), set)].filter(Boolean).join(" · ");
  };
}

/** @param {import("./segment.js").Profile} profile @param {Record<string, any>} record @param {number} set */
function description({ labels }, record, set) {
  const text = `${labels.description?.[set] ?? record.description ?? record.name ?? ""}`;
  // Without one of the user's, Spark names its own plumbing.
  return text.startsWith("$") || text.endsWith(":0") ? "" : text;
}

/** Links to Spark's own page on that query, job or stage. @param {string} name @param {unknown} id */
export function sparkLink(name, id) {
  if (!isServed || !SPARK_PAGES[name] || !/^\d+$/.test(`${id}`)) return [];
  const href = `../${SPARK_PAGES[name]}${id}`;
  return [" ", element("a", { href, title: "Spark's own page" }, `${name} ${id} ↗`)];
}

/** The filter for the page of Spark's that the user came from. */
export function filterForReferrer() {
  const from = document.referrer ? new URL(document.referrer) : null;
  const name = Object.keys(SPARK_PAGES).find((each) =>
    `${from?.origin}${from?.pathname}`
      .replace(/\/?$/, "/?")
      .startsWith(new URL(`../${SPARK_PAGES[each]}`, location.href).href.replace(/\?.*/, "?")),
  );
  return name ? { [name]: from?.searchParams.get("id") ?? undefined } : {};
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection of all executors, with no filter on labels
 * @param {string} name
 * @param {import("./controls.js").Update} show
 * @returns {HTMLElement}
 */
function workloadTable(profile, selection, name, show) {
  const { labels } = profile;
  const record = recordOf(profile, name);
  const hasSeveral = new Set(labels.application).size > 1;
  const sums = sumByLabel(
    profile,
    selection,
    [],
    (set) => `${labels.application?.[set]} ${labels[name]?.[set]}`,
  ).filter(({ set }) => (labels[name]?.[set] ?? null) !== null);
  const rows = sums.slice(0, unfolded.has(name) ? MOST_SHOWN : FIRST_SHOWN).map((sum) => {
    const [id, own] = [labels[name][sum.set], record(sum.set)];
    const application = hasSeveral ? `${labels.application[sum.set]}` : undefined;
    const onclick = () => show({ [name]: `${id}`, application });
    const isUnfinished = own.running || own.end > profile.completeUntil;
    const figures = sumText(selection, sum, selection.total) + (isUnfinished ? " so far" : "");
    const links = [
      ...sparkLink(name, id),
      ...(name === "stage" ? sparkLink("job", labels.job?.[sum.set]) : []),
    ];
    const text = printable(
      [application, description(profile, own, sum.set)].filter(Boolean).join(" · "),
    );
    return element(
      "tr",
      {},
      element(
        "td",
        { className: "lines" },
        element("button", { onclick, className: "link" }, `${name} ${id}`),
      ),
      element("td", { className: "figure" }, figures),
      element("td", { className: "figure" }, own.end ? amount(own.end - own.start, "wall") : ""),
      element("td", { className: "lines" }, printable(own.source ?? "")),
      element("td", { className: "brief", title: text }, text),
      element("td", { className: "lines" }, ...links),
    );
  });
  const titles = [
    RECORDS[name],
    selection.metric === "wall" ? "task time" : selection.metric,
    "elapsed",
    "source",
    "",
    "",
  ];
  const headings = titles.map((text, index) =>
    element("th", { className: index % 3 && index < 3 ? "figure" : "" }, text),
  );
  const table = element("table", {}, element("tr", {}, ...headings), ...rows);
  const box = element(
    "div",
    { id: `top-${RECORDS[name]}`, className: "listing", hidden: !rows.length },
    table,
  );
  if (sums.length > rows.length) {
    const onclick = () => {
      unfolded.add(name);
      box.replaceWith(workloadTable(profile, selection, name, show));
    };
    const more = `${sums.length - rows.length} more`;
    box.append(
      unfolded.has(name)
        ? `${more} are in the picker.`
        : element("button", { onclick, className: "link" }, more),
    );
  }
  return box;
}

/**
 * Tells whether there is any query or stage.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {import("./controls.js").Update} show
 */
export function showWorkload(profile, selection, show) {
  const tables = Object.keys(RECORDS).map((name) => workloadTable(profile, selection, name, show));
  byId("workload").replaceChildren(...tables);
  return tables.some((table) => !table.hidden);
}
