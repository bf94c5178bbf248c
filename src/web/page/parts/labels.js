// The small pieces that name a record in every view.

import { h } from "../dom.js";
import { day, daysUntil } from "../format.js";
import { recordAddress } from "../route.js";

/** @import { MemoryRecord } from "../types.js" */
/** @import { Child } from "../dom.js" */

/** @type {Record<string, string | undefined>} */
const TONES = {
  conflict: "bad",
  refuted: "bad",
  stale: "warn",
  verified: "good",
  confirmed: "good",
  done: "good",
};

/**
 * @param {string} text
 * @param {string} [tone]
 */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {string} word A status or a state. */
export function wordBadge(word) {
  return badge(word, TONES[word]);
}

/** @param {MemoryRecord} record */
export function kindLabel({ kind }) {
  return h("span", { class: "kind", "data-kind": kind }, kind);
}

/**
 * What is out of the ordinary about a record. Most records have no badge.
 * @param {MemoryRecord} record
 */
export function badges(record) {
  return [
    record.status !== "unverified" && wordBadge(record.status),
    record.unconfirmed && badge("unconfirmed", "warn"),
    record.proposal && badge("proposal waits", "warn"),
    record.state && wordBadge(record.state),
    dueBadge(record),
    record.layer !== "warm" && badge(record.layer),
    record.scope !== "project" && badge(record.scope === "user" ? "all projects" : record.scope),
  ];
}

/** @param {MemoryRecord} record */
export function dueBadge({ due, state }) {
  if (!due || state === "done") return null;
  return daysUntil(due) < 0 ? badge(`was due ${day(due)}`, "bad") : badge(`due ${day(due)}`);
}

/** @param {string} id */
export function idLink(id) {
  return h("a", { class: "id", href: recordAddress(id) }, id);
}

/**
 * The link that stands for a record in a list; `j` and `k` stop at it.
 * @param {{id: string, text: string, label?: string | null}} record
 * @param {Child | Child[]} [text]
 */
export function textLink({ id, label, text: whole }, text = whole) {
  const link = { class: "text", href: recordAddress(id), "data-stop": true };
  return h("a", link, titled(label, text));
}

/**
 * @param {string | null | undefined} title
 * @param {Child | Child[]} text
 */
export function titled(title, text) {
  return [title && h("strong", {}, `${title}: `), text].flat();
}

/**
 * @param {string} title
 * @param {string} [lead]
 */
export function heading(title, lead) {
  return h("header", { class: "heading" }, h("h1", {}, title), lead && h("p", {}, lead));
}

/** @param {string} text */
export function empty(text) {
  return h("p", { class: "empty" }, text);
}

/** @param {string} [text] Shown only while the view is loading for the first time. */
export function loading(text = "Loading…") {
  return h("p", { class: "empty loading" }, text);
}

/** @param {[name: string, value: Child | Child[]][]} pairs Those without a value are left out. */
export function facts(pairs) {
  const filled = pairs.filter(([, value]) => (Array.isArray(value) ? value.length : value));
  return h(
    "dl",
    { class: "facts" },
    filled.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/**
 * What the person also agrees to by confirming it.
 * @param {Pick<MemoryRecord, "on_commands" | "on_paths" | "on_finish" | "enforce">} record
 */
export function triggerNote({ on_commands, on_paths, on_finish, enforce }) {
  const triggers = [...on_commands, ...on_paths, ...(on_finish ? ["the finish"] : [])];
  if (triggers.length === 0) return null;
  const effect = enforce ? "Refuses every time" : "Holds the agent once";
  return h("p", { class: "note" }, `${effect} at ${triggers.join(", ")}`);
}
