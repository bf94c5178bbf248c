// The lessons that wait in the review, with a choice for one or for many at once.

import { messageOf, post } from "../api.js";
import { fill, h } from "../dom.js";
import { capitalised, counted, date, toDate } from "../format.js";
import { all, redraw } from "../region.js";
import { action, button, restore } from "./actions.js";
import { textLink, triggerNote } from "./labels.js";

/** @import { MemoryRecord } from "../types.js" */
/** @import { Outcome } from "./actions.js" */
/** @typedef {MemoryRecord & {also_in: string[], advice: string | null}} Lesson */
/** @typedef {{label: string, key: string, decision: string, done: string}} Choice */

const QUOTES = 2;
/** @type {Choice[]} */
const CHOICES = [
  { label: "Confirm", key: "c", decision: "confirm", done: "Confirmed" },
  { label: "Reject", key: "r", decision: "reject", done: "Rejected" },
  { label: "Share with the project", key: "p", decision: "share", done: "Confirmed and shared" },
  { label: "Apply to every project", key: "e", decision: "widen", done: "Confirmed for every project" },
];

/** @param {(decided: Lesson) => void} onDecided */
export function lessonList(onDecided) {
  const list = h("div");
  const rewording = h("div");
  /** @type {Lesson[]} */
  let lessons = [];
  /** A tick is for the version that was on screen. @type {Set<string>} */
  const ticked = new Set();

  const focused = () => {
    const item = document.activeElement?.closest("[data-item]")?.getAttribute("data-item");
    return lessons.filter((lesson) => keyOf(lesson) === item);
  };

  function chosen() {
    const own = lessons.filter((lesson) => ticked.has(keyOf(lesson)));
    return own.length ? own : focused();
  }

  /** @param {Lesson[]} some They are ticked, unless all of them are already. */
  function toggle(some) {
    const areTicked = some.every((lesson) => ticked.has(keyOf(lesson)));
    for (const lesson of some) {
      if (areTicked) ticked.delete(keyOf(lesson));
      else ticked.add(keyOf(lesson));
    }
    for (const box of all(list, "input")) {
      if (box instanceof HTMLInputElement) box.checked = ticked.has(box.value);
    }
  }

  /** @returns {Promise<Outcome>} */
  async function reword() {
    const [lesson, another] = chosen();
    if (!lesson || another) throw new Error("Tick one lesson first.");
    fill(rewording, rewordForm(lesson, onDecided));
    all(rewording, "input")[0]?.focus();
    return { message: `Rewording ${lesson.id}.` };
  }

  const shortcut = (/** @type {string} */ key) => ({ "aria-keyshortcuts": key, title: `Key: ${key}` });
  const toolbar = h(
    "div",
    { class: "buttons" },
    CHOICES.map((choice) =>
      action(choice.label, () => decide(chosen(), choice, onDecided), shortcut(choice.key)),
    ),
    action("Reword", reword, shortcut("w")),
    button("Tick all", () => toggle(lessons), { class: "quiet", ...shortcut("a") }),
  );
  const element = h(
    "section",
    { class: "lessons", "aria-label": "Lessons", hidden: true },
    h("h2", {}, "Learned from your words"),
    h(
      "p",
      { class: "note" },
      "Agents get these already. A choice is for the ticked lessons, or else for the focused one.",
    ),
    h("div", { class: "toolbar" }, toolbar, rewording),
    list,
  );
  return {
    element,
    /** @param {Lesson[]} fresh */
    show(fresh) {
      lessons = fresh;
      element.hidden = !lessons.length;
      const line = (/** @type {Lesson} */ lesson) =>
        row(lesson, ticked.has(keyOf(lesson)), () => toggle([lesson]));
      redraw(list, lessons, () => h("ul", { class: "card" }, lessons.map(line)));
    },
  };
}

/** @param {Lesson} lesson */
function keyOf({ id, version }) {
  return `${id} ${version}`;
}

/**
 * @param {Lesson[]} lessons
 * @param {Choice} choice
 * @param {(decided: Lesson) => void} onDecided
 * @returns {Promise<Outcome>}
 */
async function decide(lessons, { decision, done }, onDecided) {
  if (!lessons.length) throw new Error("Tick a lesson first.");
  /** @type {string[]} */
  const ids = [];
  let failure = "";
  for (const lesson of lessons) {
    try {
      await post(lesson.id, "decide", { decision, version: lesson.version });
      ids.push(lesson.id);
      onDecided(lesson);
    } catch (error) {
      failure = messageOf(error);
    }
  }
  if (!ids.length) throw new Error(failure);
  const undo = async () => {
    for (const id of ids) await restore(id);
    return { message: `Restored ${counted(ids.length, "lesson")}.` };
  };
  return {
    message: `${done}: ${ids.length === 1 ? ids.join() : counted(ids.length, "lesson")}. ${failure}`.trim(),
    undo: decision === "reject" ? undo : undefined,
    isLasting: Boolean(failure),
  };
}

/**
 * @param {Lesson} lesson
 * @param {(decided: Lesson) => void} onDecided
 */
function rewordForm(lesson, onDecided) {
  const field = h("input", { value: lesson.text, "aria-label": `New words for ${lesson.id}` });
  const save = action("Save and confirm", async () => {
    await post(lesson.id, "decide", { decision: "confirm", version: lesson.version, text: field.value });
    form.remove();
    onDecided(lesson);
    return { message: `Reworded and confirmed ${lesson.id}.` };
  });
  const cancel = button("Cancel", () => form.remove(), { class: "quiet" });
  const form = h("div", { class: "buttons" }, field, save, cancel);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) save.click();
  });
  return form;
}

/**
 * @param {Lesson} lesson
 * @param {boolean} isTicked
 * @param {() => void} toggle
 */
function row(lesson, isTicked, toggle) {
  const { said, advice, also_in } = lesson;
  const box = h("input", {
    type: "checkbox",
    value: keyOf(lesson),
    checked: isTicked,
    "aria-label": `Tick ${lesson.id}`,
  });
  box.addEventListener("change", toggle);
  const last = said.at(-1);
  const times = said.length === 1 ? "once, on" : `${said.length} times, last on`;
  const body = h(
    "div",
    {},
    textLink(lesson),
    last && h("p", { class: "note" }, `You have said this ${times} ${date(toDate(last.time))}`),
    said.slice(-QUOTES).map(({ quote }) => h("blockquote", {}, quote)),
    triggerNote(lesson),
    advice && h("p", { class: "notice warn" }, `${capitalised(advice)}.`),
    also_in.length > 0 &&
      h(
        "p",
        { class: "notice" },
        `You say it in ${also_in.join(", ")} too; it could apply to every project.`,
      ),
  );
  const item = h("li", { "data-item": keyOf(lesson) }, box, body);
  item.addEventListener("keydown", (event) => {
    if (event.key === " " && event.target !== box) {
      event.preventDefault();
      toggle();
    }
  });
  return item;
}
