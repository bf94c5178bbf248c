// The review queue: what needs a human's eye, most pressing first.

import { get } from "../api.js";
import { h } from "../dom.js";
import { capitalised, counted, number } from "../format.js";
import { action, forget, keep } from "../parts/actions.js";
import { badge, empty, heading, kindLabel, loading, textLink, triggerNote } from "../parts/labels.js";
import { lessonList } from "../parts/lessons.js";
import { proposalChoice } from "../parts/proposal.js";
import { settle, sides } from "../parts/sides.js";
import { redraw } from "../region.js";

/** @import { View } from "../types.js" */
/** @import { Outcome } from "../parts/actions.js" */
/** @import { Lesson } from "../parts/lessons.js" */
/** @typedef {Lesson & {concern: string, reason: string, other: {id: string, label: string | null, text: string} | null}} Finding */
/** @typedef {{findings: Finding[], total: number}} Queue */

/** @type {Record<string, {tone: string, keep?: string} | undefined>} */
const CONCERNS = {
  proposal: { tone: "warn" },
  conflict: { tone: "bad" },
  unconfirmed_rule: { tone: "warn", keep: "Confirm" },
  differs: { tone: "warn" },
  stale: { tone: "warn", keep: "Still true" },
};

/**
 * The server finishes a check even if its request is dropped, so quick clicks wait for this one
 * and do not start one each.
 * @type {Promise<Queue> | undefined}
 */
let checking;

/** @returns {View} */
export function reviewView() {
  const region = h("div", {}, loading("Checking every record…"));
  /** @type {Queue} */
  let queue = { findings: [], total: 0 };

  const lessons = lessonList(({ id }) => takeAway(keyOf({ id, concern: "lesson", other: null })));

  const draw = () => {
    lessons.show(queue.findings.filter(isLesson));
    redraw(region, queue, ({ findings, total }) => {
      if (!total) return empty("Nothing needs your attention.");
      const part = total > findings.length ? `The first ${number(findings.length)} of ` : "";
      const others = findings.filter((finding) => !isLesson(finding));
      const cards = others.map((finding) => card(finding, (write) => resolve(finding, write)));
      return [
        h("p", { class: "note" }, part, counted(total, "finding")),
        h("ul", { class: "findings" }, cards),
      ];
    });
  };

  /**
   * At once, since a large memory takes seconds to check again.
   * @param {string} key
   */
  function takeAway(key) {
    const findings = queue.findings.filter((other) => keyOf(other) !== key);
    queue = { findings, total: queue.total - (queue.findings.length - findings.length) };
    draw();
  }

  /**
   * @param {Finding} finding
   * @param {Promise<Outcome>} write
   */
  async function resolve(finding, write) {
    const outcome = await write;
    takeAway(keyOf(finding));
    return outcome;
  }

  return {
    element: h(
      "div",
      {},
      heading("Review", "What only you can decide, most pressing first."),
      region,
      lessons.element,
    ),
    async load(signal) {
      await Promise.allSettled([checking]);
      signal.throwIfAborted();
      const fresh = await (checking = get("review"));
      signal.throwIfAborted();
      queue = fresh;
      draw();
    },
  };
}

/** @param {Finding} finding */
function isLesson({ concern }) {
  return concern === "lesson";
}

/** @param {Pick<Finding, "id" | "concern" | "other">} finding */
function keyOf({ id, concern, other }) {
  return [id, concern, other?.id].join(" ");
}

/**
 * @param {Finding} finding
 * @param {(write: Promise<Outcome>) => Promise<Outcome>} resolve
 */
function card(finding, resolve) {
  const { id, concern, other } = finding;
  const keeper = (/** @type {string} */ label) => action(label, () => resolve(keep(finding, concern)));
  const body = () => {
    if (concern === "proposal") {
      const replaced = other && h("p", { class: "note" }, "In place of: ", textLink(other));
      return [h("div", { class: "proposal" }, textLink(finding), replaced, proposalChoice(finding, resolve))];
    }
    if (concern === "conflict") {
      return [sides([finding, ...finding.conflicts], (side) => resolve(settle(finding, side)))];
    }
    if (other) {
      const pair = [{ id, label: finding.label, text: finding.text }, other];
      const choice = sides(pair, (side) => resolve(forget(side.id === id ? other.id : id)));
      return [choice, h("div", { class: "buttons" }, keeper("Keep both"))];
    }
    const forgetter = action("Forget", () => resolve(forget(id)), { class: "danger" });
    const buttons = h("div", { class: "buttons" }, keeper(CONCERNS[concern]?.keep ?? "Keep"), forgetter);
    return [h("div", { class: "single" }, textLink(finding), buttons)];
  };
  return h(
    "li",
    { class: "card", "data-item": keyOf(finding), "data-concern": concern },
    h(
      "header",
      { class: "meta" },
      badge(capitalised(concern), CONCERNS[concern]?.tone),
      h("span", { class: "reason" }, finding.reason),
      kindLabel(finding),
    ),
    body(),
    triggerNote(finding),
  );
}
