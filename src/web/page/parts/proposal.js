// What somebody else would make of a confirmed record, for the person to agree to or decline.

import { post } from "../api.js";
import { h } from "../dom.js";
import { action } from "./actions.js";
import { diffBlock } from "./history.js";

/** @import { MemoryRecord } from "../types.js" */
/** @import { Outcome } from "./actions.js" */

/**
 * Each choice names the version on screen, so that it applies to nothing newer.
 * @param {MemoryRecord} record It has a proposal, or would replace a confirmed record.
 * @param {(write: Promise<Outcome>) => Promise<Outcome>} [resolve]
 */
export function proposalChoice({ id, version, proposal }, resolve = (write) => write) {
  const seen = { concern: "proposal", version: proposal?.version ?? version };
  const choose = async (/** @type {"keep" | "decline"} */ choice, /** @type {string} */ message) => {
    await post(id, choice, seen);
    return { message };
  };
  return [
    proposal && !proposal.forgotten && diffBlock(proposal.diff),
    h(
      "div",
      { class: "buttons" },
      action("Agree", () => resolve(choose("keep", `Agreed to the proposal on ${id}.`))),
      action("Decline", () => resolve(choose("decline", `Declined the proposal on ${id}.`))),
    ),
  ];
}
