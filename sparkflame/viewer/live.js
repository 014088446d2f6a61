// Fetches the profile and its findings from Spark's UI, again and again while its job runs.

import { byId } from "./dom.js";
import { readSegment } from "./segment.js";

const SHORTEST_PAUSE = 5000;
const PATIENCE = 60_000;
/** Each refresh is work for the driver, so a slow one is followed by a long pause. */
const PAUSE_PER_COST = 20;
const BETWEEN_FINDINGS = 60_000;

/** @param {string} route */
function fetchRoute(route) {
  return fetch(`api/${route}`, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE) }).catch(
    () => {
      throw new Error("the server did not answer; the application may have ended");
    },
  );
}

async function fetchProfile() {
  const response = await fetchRoute("segment");
  const type = response.headers.get("Content-Type") ?? "";
  if (!response.ok && type.startsWith("text/plain"))
    throw new Error((await response.text()).trim());
  if (!response.ok || type.startsWith("text/html")) {
    throw new Error(
      `the server sent no profile (status ${response.status}); you may have to log in again`,
    );
  }
  // The data's age must not depend on this machine's clock.
  const now = Date.parse(response.headers.get("Date") ?? "") || Date.now();
  return readSegment(await response.arrayBuffer(), now);
}

/** Whether new data would take something from under the user's hand. */
function isInUse() {
  return (
    document.querySelector(".picker[open], #timeline:active") ||
    getSelection()?.isCollapsed === false
  );
}

export class Live {
  /** @param {(profile: import("./segment.js").Profile) => import("./page.js").Page} show */
  constructor(show) {
    this.show = show;
    /** @type {import("./page.js").Page | null} */
    this.page = null;
    this.fetchedAt = 0;
    this.nextAt = Infinity;
    this.explainedAt = -Infinity;
    this.explainedUpTo = -1;
    this.isFetching = false;
    setInterval(() => this.tick(), 1000);
  }

  tick() {
    const profile = this.page?.profile;
    const age =
      profile?.takenAt &&
      (profile.now - profile.takenAt) / 1e6 + (performance.now() - this.fetchedAt) / 1000;
    const isRunning = profile?.records.sparkflame.final === false;
    const told =
      age && age > 120 ? `${Math.round(age / 60)} min` : `${Math.max(0, Math.round(age ?? 0))} s`;
    byId("age").textContent = isRunning && age ? `· the newest data is ${told} old` : "";
    if (performance.now() >= this.nextAt && !document.hidden && !isInUse()) this.refresh(false);
  }

  /** @param {boolean} isAsked by the user */
  async refresh(isAsked) {
    if (this.isFetching) return;
    this.isFetching = true;
    const started = performance.now();
    let pause = SHORTEST_PAUSE;
    try {
      const profile = await fetchProfile();
      if (!isAsked && this.page && isInUse()) return;
      this.fetchedAt = performance.now();
      this.page = this.show(profile);
      const { final, window } = profile.records.sparkflame;
      pause = final
        ? Infinity
        : Math.max(pause, window / 2000, PAUSE_PER_COST * (this.fetchedAt - started));
      byId("failure").textContent = "";
      const isDue = isAsked || final || started - this.explainedAt > BETWEEN_FINDINGS;
      if (isDue && profile.takenAt !== this.explainedUpTo) this.explain(this.page, profile.takenAt);
    } catch (error) {
      const cause = /** @type {Error} */ (error).message;
      byId("message").hidden ||= !this.page;
      byId("failure").textContent = this.page
        ? `The refresh failed: ${cause}. The page shows older data, and tries again.`
        : `The profile cannot be shown: ${cause}.`;
    } finally {
      this.nextAt = performance.now() + pause;
      this.isFetching = false;
      this.tick();
    }
  }

  /** @param {import("./page.js").Page} page @param {number} upTo */
  async explain(page, upTo) {
    this.explainedAt = performance.now();
    const answer = await fetchRoute("findings")
      .then((response) => response.json())
      .catch(() => null);
    const absent = answer?.absent ?? "the server did not send them; Refresh asks again";
    const found = Array.isArray(answer?.findings) ? answer : { absent, location: null };
    this.explainedUpTo = found === answer ? upTo : -1;
    page.overview.setFindings(found, page.profile.records.sparkflame.final ? 0 : upTo);
  }
}
