// The scope, the filters and the history.

import assert from "node:assert/strict";
import { onPage } from "./page.mjs";

const PEEK = "#tree a[title$=peek_at_the_next_word] >> nth=0";

onPage("varied", "a link to a mutant keeps the filters", async ({ page, sees }) => {
  await page.click("[data-verdict=survived]");
  await page.selectOption("#family", "logical");
  await page.fill("#search", "matches");
  await page.click(".row:has-text('with &&')");
  await page.click("#detail a[title^='A link']");
  await page.reload();
  await sees("#detail h2", "with &&");
  await sees("[aria-pressed=true]", "survived");
  assert.deepEqual([await page.inputValue("#family"), await page.inputValue("#search")], ["logical", "matches"]);
  assert.equal(await page.locator(".pin").count(), 3);
});

onPage("varied", "Back undoes one filter at a time, and a whole search at once", async ({ page, sees }) => {
  await page.click("[data-verdict=survived]");
  await page.selectOption("#family", "logical");
  await page.locator("#search").pressSequentially("with &&");
  await sees("#scope", /^1 mutant/);
  await page.goBack();
  await sees("#scope", /^3 mutants/);
  assert.deepEqual([await page.inputValue("#family"), await page.inputValue("#search")], ["logical", ""]);
  await page.goBack();
  await page.goBack();
  await sees("#scope", /^12 mutants/);
  assert.equal(await page.inputValue("#family"), "");
});

onPage("crowded", "the source of a function counts its own mutants, and n stays in it", async ({ page, sees }) => {
  await page.click(PEEK);
  await sees("#scope", /word5 mutants/);
  await page.keyboard.type("nnnn");
  await sees("#detail h2", /with \^ in .*peek/);
});

onPage("crowded", "going to the source and back keeps the list", async ({ page, sees }) => {
  await page.click("#view .row");
  await page.click("#tabs >> text=Source");
  await sees("#scope", "7 mutants in src/lib.rs");
  await page.click("#tabs >> text=Mutants");
  await sees("#scope", /^8 mutants$/);
});

onPage("crowded", "closing a mutant keeps its file on show", async ({ page, sees }) => {
  await page.click(".row:has-text('replace local')");
  await page.keyboard.type("2");
  await page.keyboard.press("Escape");
  await sees("#detail h2", "Score");
  await sees("#scope", "1 mutant in src/other.rs");
});

onPage("crowded", "the view by test applies the scope and the filters", async ({ page, sees, rows }) => {
  await page.keyboard.type("3");
  await sees("#scope", /^120 tests/);
  await page.click("[data-verdict=killed]");
  await sees("#scope", /^5 tests of 4 mutants/);
  await page.click("#tree a[title='other.rs']");
  await sees("#scope", "1 test of 1 mutant");
  assert.match((await rows()).join(), /^ tokenizer.*case_004 shop\/test\/api11$/);
});

onPage("crowded", "after choosing a family, n goes to a miss", async ({ page, sees }) => {
  await page.focus("#family");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("n");
  await sees("#detail h2", "replace * with +");
  assert.equal(await page.inputValue("#family"), "arithmetic");
});

onPage("varied", "search finds verdicts, and shows a match that the row would hide", async ({ page, sees, rows }) => {
  await page.fill("#search", "unreached");
  await sees("#scope", /^3 mutants/);
  assert.equal(await page.locator("mark").count(), 0);
  await page.fill("#search", "LINKER");
  await sees(".row mark", /^linker$/);
  assert.match((await rows()).join(), /evidence: the linker was killed/);
  await page.fill("#search", "by_price");
  await sees(".row .match", "detected by: shop/lib tests::by_price");
});

onPage("varied", "the theme outlasts a reload", async ({ page }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.keyboard.type("t");
  await page.reload();
  assert.notEqual(await background(), light);
});
