// A record's versions, newest first, each as a diff against the one it was built on.

import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { action, restore } from "./actions.js";
import { badge } from "./labels.js";
import { markDifferences } from "./marks.js";

/** @import { Revision } from "../types.js" */

const MOST_LINES = 200;

/**
 * @param {Revision[]} revisions Oldest first.
 * @param {number} current
 */
export function historyList(revisions, current) {
  const item = (/** @type {Revision} */ { id, version, status, updated_at, changed_by, changed_via, diff }) =>
    h(
      "li",
      {},
      h(
        "header",
        {},
        h("h3", {}, `Version ${version}`),
        h(
          "p",
          { class: "meta" },
          [moment(updated_at), `${changed_by} (${changed_via})`].map((fact) => h("span", {}, fact)),
        ),
        version === current && badge("current"),
        version !== current &&
          status !== "forgotten" &&
          action("Restore", () => restore(id, version), { "aria-label": `Restore version ${version}` }),
      ),
      diff.length > 0 && diffBlock(diff),
    );
  return h("ol", { class: "history" }, revisions.toReversed().map(item));
}

/** @param {string[]} diff Lines that start with "- " or "+ ". */
export function diffBlock(diff) {
  const lines = diff.slice(0, MOST_LINES);
  const rows = [];
  for (let at = 0; at < lines.length;) {
    const take = (/** @type {string} */ sign) => {
      const run = [];
      while (lines[at]?.startsWith("-") === (sign === "-")) run.push(lines[at++].slice(2));
      return run;
    };
    const [removed, added] = [take("-"), take("+")];
    rows.push(
      ...removed.map((line, place) => h("del", {}, markDifferences(line, added[place] ?? line))),
      ...added.map((line, place) => h("ins", {}, markDifferences(line, removed[place] ?? line))),
    );
  }
  const rest = diff.length - lines.length;
  return h("div", { class: "diff" }, rows, rest > 0 && h("p", {}, `and ${counted(rest, "more line")}`));
}
