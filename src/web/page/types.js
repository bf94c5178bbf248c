// The shapes of the server's JSON, and of a view. Only the type checker reads this file.

/**
 * @typedef {object} MemoryRecord
 * @property {string} id
 * @property {number} version
 * @property {string} kind
 * @property {string} text Lists cut it short.
 * @property {string | null} title
 * @property {string | null} context
 * @property {string | null} label The headings, lead-in and title that go before the text.
 * @property {string[]} tags
 * @property {string[]} answers
 * @property {string} status
 * @property {string | null} cause
 * @property {string | null} state
 * @property {string} layer
 * @property {string} scope
 * @property {string | null} agent
 * @property {string} workspace
 * @property {string | null} fact_key
 * @property {number} confidence
 * @property {boolean} unconfirmed
 * @property {Proposal | null} proposal
 * @property {string[]} would_replace Confirmed records that hold until the person agrees.
 * @property {{rule: string, reason: string}[]} redactions
 * @property {{session: string, turn: number, time: string, quote: string}[]} said Oldest first.
 * @property {string[]} on_commands
 * @property {string[]} on_paths
 * @property {boolean} on_finish
 * @property {boolean} enforce
 * @property {string | null} source_id
 * @property {string | null} due
 * @property {string | null} from
 * @property {number | null} for_days
 * @property {string | null} claimed_by
 * @property {string | null} result
 * @property {string} origin
 * @property {string} author
 * @property {string} created_at
 * @property {string} updated_at
 * @property {string | null} imported_from
 * @property {Rival[]} conflicts
 * @property {string[]} superseded_by
 * @property {string | null} overridden_by
 * @property {string[]} blocked_by
 * @property {string} [passage] The part that matched a search.
 * @property {string[]} [warnings] Only in the answer to a write.
 * @property {string[]} [redacted] Only in the answer to a write.
 */

/** @typedef {{id: string, version: number, label: string | null, text: string, author: string, updated_at: string}} Rival */
/** @typedef {{version: number, by: string, text: string, forgotten: boolean, diff: string[]}} Proposal */
/** @typedef {MemoryRecord & {changed_by: string, changed_via: string, diff: string[]}} Revision */
/** @typedef {{from: string, relation: string, to: string, changed: boolean}} Edge */
/** @typedef {{nodes: MemoryRecord[], edges: Edge[], truncated: boolean}} Graph */
/** @typedef {{day: string, passed: number, stopped: number, went_on: number, asked_anyway: number}} Day */

/**
 * @typedef {object} Catalog
 * @property {string} current
 * @property {{id: string, name: string, off: boolean}[]} projects
 * @property {string[]} kinds
 * @property {string[]} layers
 * @property {string[]} statuses
 * @property {string[]} scopes
 * @property {Record<string, string[] | undefined>} states By kind.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(signal: AbortSignal) => Promise<void>} load Reads and draws; called again on every change.
 */

export {};
