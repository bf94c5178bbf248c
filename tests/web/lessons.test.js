import assert from "node:assert/strict";

import { expectTexts, scenario } from "./support/scenario.js";

const LESSONS = [
  { text: "Squash commits", quote: "squash it <img src=x onerror=alert(1)> please" },
  { text: "Отвечай по-русски", quote: "пиши по-русски" },
  { text: "Use pnpm", quote: "pnpm, not npm" },
];

scenario("a lesson shows the person's words, and takes one key", async ({ store, page, open }) => {
  const [oldest, middle, newest] = store.learn(LESSONS);
  await open("review");
  await expectTexts(page, ".lessons blockquote", LESSONS.map(({ quote }) => quote).reverse());
  for (const [id, key, message] of [
    [newest, "p", "Confirmed and shared"],
    [middle, "e", "Confirmed for every project"],
    [oldest, "r", "Rejected"],
  ]) {
    await page.locator(`[data-item^="${id}"] a`).focus();
    await page.keyboard.press(key);
    await page.getByText(`${message}: ${id}.`).waitFor();
  }
  assert.deepEqual([store.show(newest).scope, store.show(newest).unconfirmed], ["project", false]);
  assert.equal(store.show(middle).scope, "user");
  assert.equal(store.show(oldest).status, "forgotten");
});

scenario("many lessons are rejected at once, and that is undone", async ({ store, page, open, button }) => {
  const ids = store.learn(LESSONS);
  await open("review");
  await button("Tick all").click();
  await page.getByLabel(`Tick ${ids[0]}`).uncheck();
  await button("Reject").click();
  await page.getByText("Rejected: 2 lessons.").waitFor();
  assert.deepEqual(
    ids.map((id) => store.show(id).status),
    ["unverified", "forgotten", "forgotten"],
  );
  await page.keyboard.press("u");
  await page.getByText("Restored 2 lessons.").waitFor();
  assert.equal(store.run(["review"]).length, 3);
});

scenario("a reworded lesson is confirmed, and keeps its quotes", async ({ store, page, open, button }) => {
  const [id] = store.learn(LESSONS.slice(2));
  await open("review");
  await page.getByLabel(`Tick ${id}`).check();
  await button("Reword").click();
  await page.getByLabel(`New words for ${id}`).fill("Install with pnpm");
  await page.keyboard.press("Enter");
  await page.getByText(`Reworded and confirmed ${id}.`).waitFor();
  const { text, unconfirmed, said } = store.show(id);
  assert.deepEqual([text, unconfirmed, said.length], ["Install with pnpm", false, 1]);
});
