// One record: its text and fields, the graph around it, and its history.

import { get, recordPath } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, date, moment, toDate } from "../format.js";
import { action, button, forget, keep, restore } from "../parts/actions.js";
import { editor, hasDraft } from "../parts/editor.js";
import { graphPicture } from "../parts/graph.js";
import { historyList } from "../parts/history.js";
import { badges, facts, idLink, kindLabel, loading } from "../parts/labels.js";
import { proposalChoice } from "../parts/proposal.js";
import { settle, sides } from "../parts/sides.js";
import { all, redraw } from "../region.js";
import { address, currentRoute } from "../route.js";

/** @import { Catalog, Graph, MemoryRecord, Revision, View } from "../types.js" */

/**
 * @param {Catalog} catalog
 * @returns {View}
 */
export function recordView(catalog) {
  const path = recordPath(currentRoute().query.get("id") || "-");
  const reading = h("div", {}, loading());
  const editing = h("div");
  const [graphRegion, historyRegion] = [h("section"), h("section")];
  const factsRegion = h("aside", { "aria-label": "Fields" });
  /** @type {ReturnType<typeof editor> | null} */
  let form = null;

  /** @param {MemoryRecord} record */
  function edit(record) {
    form = editor(record, catalog, () => {
      [form, reading.hidden] = [null, false];
      fill(editing);
      all(reading, "[aria-keyshortcuts=e]")[0]?.focus();
    });
    reading.hidden = true;
    fill(editing, form.element);
    form.focus();
  }

  const back = button("← Back", goBack, { class: "quiet back", "aria-keyshortcuts": "Escape" });
  const card = h("article", { class: "card" }, reading, editing);
  return {
    element: h(
      "div",
      { class: "record" },
      back,
      card,
      graphRegion,
      h("div", { class: "columns" }, historyRegion, factsRegion),
    ),
    async load(signal) {
      /** @type {[{record: MemoryRecord, history: Revision[]}, Graph]} */
      const [{ record, history }, graph] = await Promise.all([
        get(path, signal),
        get(`${path}/graph`, signal),
      ]);
      redraw(reading, record, () => summary(record, () => edit(record)));
      redraw(factsRegion, record, () => [h("h2", {}, "Fields"), fields(record)]);
      redraw(graphRegion, graph, () => graph.edges.length > 0 && links(graph, record.id));
      redraw(historyRegion, history, () => [h("h2", {}, "History"), historyList(history, record.version)]);
      if (!form && hasDraft(record.id)) edit(record);
      form?.update(record);
    },
  };
}

/** In a tab of its own, a record has no list behind it. */
function goBack() {
  if (history.length > 1) history.back();
  else location.hash = address("records");
}

/**
 * @param {MemoryRecord} record
 * @param {() => void} edit
 */
function summary(record, edit) {
  const { id, status } = record;
  const isLive = status !== "forgotten" && status !== "superseded";
  return [
    h(
      "header",
      {},
      h("h1", { class: "meta" }, kindLabel(record), h("span", { class: "id" }, id), badges(record)),
      h(
        "div",
        { class: "buttons" },
        isLive &&
          record.unconfirmed &&
          !record.would_replace.length &&
          action("Confirm", () => keep(record, "unconfirmed_rule")),
        status !== "forgotten" && button("Edit", edit, { "aria-keyshortcuts": "e" }),
        isLive
          ? action("Forget", () => forget(id), { class: "danger" })
          : action("Restore", () => restore(id), { class: "primary" }),
      ),
    ),
    (record.label || record.title) && h("h2", {}, record.label || record.title),
    h("p", { class: "prose" }, record.text),
    caution(record),
    waiting(record),
  ];
}

/** @param {MemoryRecord} record */
function waiting(record) {
  const { proposal, would_replace } = record;
  if (!proposal && !would_replace.length) return null;
  const words = proposal
    ? [`A proposal from ${proposal.by} would ${proposal.forgotten ? "forget" : "change"} this.`]
    : ["This is proposed in place of ", ...idLinks(would_replace), "."];
  const notice = h(
    "p",
    { class: "notice warn" },
    words,
    " Agents follow what you confirmed until you agree.",
  );
  return h("div", { class: "proposal" }, notice, proposalChoice(record));
}

/** @param {MemoryRecord} record */
function caution(record) {
  switch (record.status) {
    case "forgotten":
      return h("p", { class: "notice" }, "Forgotten: agents no longer see it.");
    case "superseded":
      return h("p", { class: "notice" }, "Replaced by ", idLinks(record.superseded_by), ".");
    case "stale":
      return h(
        "div",
        { class: "notice warn buttons" },
        h("p", {}, `Stale: ${record.cause}`),
        action("Still true", () => keep(record, "stale")),
      );
    case "conflict":
      return h(
        "div",
        { class: "conflict" },
        h("p", { class: "notice bad" }, "These disagree. Agents are shown all of them until you keep one."),
        sides([record, ...record.conflicts], (side) => settle(record, side)),
      );
    default:
      return null;
  }
}

/**
 * @param {Graph} graph
 * @param {string} id
 */
function links(graph, id) {
  return [
    h("h2", {}, "Links"),
    graphPicture(graph, id),
    graph.truncated &&
      h("p", { class: "note" }, `The nearest ${graph.nodes.length} records. Open one to see further.`),
  ];
}

/** @param {MemoryRecord} record */
function fields(record) {
  const code = (/** @type {string | null} */ text) => text && h("code", {}, text);
  const calendar = (/** @type {string | null} */ day) => day && date(toDate(day));
  return facts([
    ["Answers", record.answers.map((question) => h("p", {}, question))],
    ["You said", record.said.map(({ time, quote }) => h("p", {}, `${date(toDate(time))}: ${quote}`))],
    ["At commands", record.on_commands.join(", ")],
    ["At paths", record.on_paths.join(", ")],
    ["At the finish", record.on_finish && "yes"],
    ["Enforced", record.enforce && "yes"],
    ["Context", record.context],
    ["Redacted", record.redactions.map(({ rule, reason }) => h("p", {}, `${rule}, as ${reason}`))],
    ["Result", record.result],
    ["Due", calendar(record.due)],
    ["Remind from", calendar(record.from)],
    ["For", record.for_days && counted(record.for_days, "day")],
    ["Claimed by", record.claimed_by],
    ["Blocked by", idLinks(record.blocked_by)],
    ["Overridden by", record.overridden_by && idLink(record.overridden_by)],
    ["Fact key", code(record.fact_key)],
    ["Source", code(record.source_id)],
    ["Imported from", code(record.imported_from)],
    ["Tags", record.tags.join(", ")],
    ["Status", record.status],
    ["Layer", record.layer],
    ["Scope", record.scope],
    ["Subagent", record.agent],
    ["Workspace", record.workspace !== "default" && record.workspace],
    ["Confidence", String(record.confidence)],
    ["Author", `${record.author} (${record.origin})`],
    ["Created", moment(record.created_at)],
  ]);
}

/** @param {string[]} ids */
function idLinks(ids) {
  return ids.flatMap((id, at) => [at > 0 && ", ", idLink(id)]);
}
