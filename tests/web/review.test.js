import assert from "node:assert/strict";

import { expectTexts, scenario } from "./support/scenario.js";

const CLEAR = "Nothing needs your attention.";
const RIVALS = ["Резерв держим 30 минут.", "Резерв держим 15 минут."].map((text) => ({
  text,
  fact_key: "orders.reservation.lifetime",
}));
const TWINS = ["started first", "started"].map(
  (end) => `Run the integration tests with make test-db; they need the local Postgres container ${end}.`,
);

for (const side of ["first", "last"]) {
  scenario(`one click keeps the ${side} side of a conflict`, async ({ store, page, open }) => {
    const ids = store.remember(RIVALS);
    await open("review");
    const [left, right] = await Promise.all([0, 1].map((at) => page.locator(".side").nth(at).boundingBox()));
    assert.ok(left.y === right.y && left.x + left.width < right.x);
    assert.deepEqual((await page.locator(".side mark").allTextContents()).sort(), ["15", "30"]);
    const chosen = page.locator(".side")[side]();
    const kept = await chosen.locator(".id").textContent();
    await chosen.getByRole("button").click();
    await page.getByText(CLEAR).waitFor();
    for (const id of ids) assert.equal(store.show(id).status, id === kept ? "unverified" : "superseded");
  });
}

scenario("a conflict is also settled from its record", async ({ store, page, open, button }) => {
  const [own, rival] = store.remember(RIVALS);
  await open(`record?id=${own}`);
  await button(`Keep this one: ${rival}`).click();
  await page.getByText(`Replaced by ${rival}.`).waitFor();
});

scenario("two versions of one record are told apart by number", async ({ store, page, open, button }) => {
  const [id] = store.remember(["Edited here."]);
  const earlier = store.show(id);
  const later = store.run(["edit", id, "--text", "Edited there."]);
  // Two heads need two machines, so the finding is made up. The write that follows is real.
  const finding = { ...later, concern: "conflict", reason: "two heads", other: null, conflicts: [earlier] };
  await page.route(/api\/review/, (route) => route.fulfill({ json: { findings: [finding], total: 1 } }));
  await open("review");
  await button(`Keep this one: ${id}, version 1`).click();
  await page.getByText("Kept version 1.").waitFor();
  assert.equal(store.show(id).text, "Edited here.");
});

scenario("of near duplicates, one or both are kept", async ({ store, page, open, button }) => {
  const [kept, dropped] = store.remember(TWINS);
  await open("review");
  await button(`Keep this one: ${kept}`).click();
  await page.getByText(CLEAR).waitFor();
  assert.equal(store.show(dropped).status, "forgotten");
  await page.keyboard.press("u");
  await button("Keep both").click();
  await page.getByText(CLEAR).waitFor();
  assert.deepEqual([store.run(["review"]), store.run(["list"]).length], [[], 2]);
});

scenario("other findings are confirmed, kept or forgotten", async ({ store, page, open, button }) => {
  store.writeFile("deploy.md", "From develop.");
  const [rule, stale, missing] = store.remember([
    { kind: "rule", text: "Never force-push.", on_commands: ["git push -f"] },
    { text: "Staging follows develop.", source: "deploy.md" },
    "Rounding lives in src/billing/tax.py.",
  ]);
  store.writeFile("deploy.md", "From develop, on every merge.");
  await open("review");
  await expectTexts(page, ".findings .badge", ["Unconfirmed rule", "Stale", "Missing file"]);
  await page.getByText("Holds the agent once at git push -f").waitFor();
  await button("Forget", page.locator("[data-concern=missing_file]")).click();
  await button("Confirm").click();
  await button("Still true").click();
  await page.getByText(CLEAR).waitFor();
  assert.deepEqual(
    [store.show(rule).unconfirmed, store.show(stale).status, store.show(missing).status],
    [false, "verified", "forgotten"],
  );
});

scenario("the second half of a double click does nothing", async ({ store, page, open, button }) => {
  store.remember(["Never force-push.", "Пиши тесты."].map((text) => ({ kind: "rule", text })));
  await open("review");
  await button("Confirm").first().click();
  await page.getByText("1 finding", { exact: true }).waitFor();
  await button("Confirm").dispatchEvent("click", { detail: 2 });
  assert.equal(await button("Confirm").getAttribute("aria-disabled"), null);
  assert.equal(store.run(["review"]).length, 1);
});

scenario(
  "an agent's change to a confirmed rule is shown, declined or agreed to",
  async ({ store, page, open, button }) => {
    const [id] = store.remember([{ kind: "rule", context: "Git > Never", text: "Push to main" }]);
    await open("review");
    await page.getByText("Git > Never: Push to main").waitFor();
    await button("Confirm").click();
    await page.getByText(CLEAR).waitFor();

    store.run(["edit", id, "--text", "Push to release"]);
    await expectTexts(page, "[data-concern=proposal] ins", ["Push to release"]);
    await button("Decline").click();
    await page.getByText(CLEAR).waitFor();
    assert.equal(store.show(id).text, "Push to main");

    store.run(["forget", id]);
    await page.evaluate((id) => (location.hash = `#/record?id=${id}`), id);
    await page.getByText("A proposal from an agent would forget this.").waitFor();
    await button("Agree").click();
    await page.getByText("Forgotten: agents no longer see it.").waitFor();
  },
);

scenario(
  "a rule that would replace a confirmed one is shown with it",
  async ({ store, page, open, button }) => {
    const [own] = store.remember([{ kind: "rule", text: "Never force-push." }]);
    await open("review");
    await button("Confirm").click();
    await page.getByText(CLEAR).waitFor();
    store.remember([{ text: "Force-push when needed.", supersedes: own }]);
    await page.getByText("In place of: Never force-push.").waitFor();
    await button("Agree").click();
    await page.getByText(CLEAR).waitFor();
    assert.equal(store.show(own).status, "superseded");
  },
);
