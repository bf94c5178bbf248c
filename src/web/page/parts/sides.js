// Records side by side, each with a button that keeps it.

import { post } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { action } from "./actions.js";
import { textLink } from "./labels.js";
import { markDifferences } from "./marks.js";

/** @import { Outcome } from "./actions.js" */
/** @typedef {{id: string, text: string} & Partial<import("../types.js").Rival>} Side */

/**
 * @param {Side[]} all Two or more.
 * @param {(side: Side) => Promise<Outcome>} choose
 */
export function sides(all, choose) {
  const card = (/** @type {Side} */ side, /** @type {number} */ at) => {
    const { id, label, text, version, author, updated_at } = side;
    const hasTwin = all.some((other) => other !== side && other.id === id);
    const name = hasTwin ? `${id}, version ${version}` : id;
    return h(
      "div",
      { class: "side" },
      textLink({ id, label, text }, markDifferences(text, all[at ? 0 : 1].text)),
      h(
        "footer",
        {},
        action("Keep this one", () => choose(side), { "aria-label": `Keep this one: ${name}` }),
        h(
          "p",
          { class: "meta" },
          h("span", { class: "id" }, name),
          [author, updated_at && moment(updated_at)].map((fact) => fact && h("span", {}, fact)),
        ),
      ),
    );
  };
  return h("div", { class: "sides" }, all.map(card));
}

/**
 * Ends the conflict of `record` in favour of `side`.
 * @param {import("../types.js").MemoryRecord} record
 * @param {Side} side
 * @returns {Promise<Outcome>}
 */
export async function settle(record, side) {
  const isOwnVersion = side.id === record.id && record.conflicts.some(({ id }) => id === record.id);
  await post(side.id, "settle", isOwnVersion ? { version: side.version } : {});
  return {
    message: isOwnVersion ? `Kept version ${side.version}.` : `Kept ${side.id} in place of the rest.`,
  };
}
