// What the page says of each kind of mutant, test and run.

import assert from "node:assert/strict";
import { onPage } from "./page.mjs";

onPage("varied", "a survivor says why, where to test it, and with what", async ({ page, sees }) => {
  await page.click(".row:has-text('with && in')");
  await sees("#detail", "missing input: `a` always equalled `b`");
  await sees("#detail", "closest test: shop/lib tests::by_name at tests/shop.rs:7");
  await sees("#detail .paste", "assert!(matches(true, false));");
  await page.click(".row:has-text('with + in fee')");
  await sees("#detail", "nearest code that a test runs: src/lib.rs:2");
  await page.click("#detail a:has-text('replace + with -')");
  await sees("#detail h2", "replace + with - in fee");
});

onPage("crowded", "the further tests of a miss unfold, beyond those that its finding names", async ({ page, sees }) => {
  await page.click("#view .row");
  await page.click("#detail >> text=and 105 more");
  assert.equal(await page.locator("#detail a:has-text('case_11')").count(), 0);
  await page.click("#detail a:has-text('case_099')");
  await sees("#scope", /killed by .*case_099/);
});

onPage("crowded", "a test lists its own kills", async ({ page, sees, rows }) => {
  await page.keyboard.type("3/case_000");
  await page.click("a[title='List its own kills']");
  await sees("#scope", /killed only by .*case_000/);
  assert.match((await rows()).join("\n"), /^killed2:\d+replace a with 0[^\n]*$/);
  await page.goBack();
  await page.click("#view a[title='List its kills']");
  await sees("#scope", "2 mutants");
});

onPage("crowded", "tests that cover for each other get a warning", async ({ page, sees }) => {
  await page.keyboard.type("3");
  await sees("#view .alert", "Deleting all of them would lose 1 kill,");
  await page.click("#tree a[title='other.rs']");
  await sees("#scope", "1 test of");
  assert.equal(await page.locator("#view .alert").count(), 0);
});

onPage("varied", "a flaky mutant counts as a miss", async ({ page, sees }) => {
  await page.click("[data-verdict=flaky]");
  await page.keyboard.type("n");
  await sees("#detail", "flaky only flaky tests fail with this change");
});

onPage("varied", "an error is among the first, with its cause", async ({ page, sees, rows }) => {
  assert.ok((await rows()).slice(0, 3).some((row) => row.startsWith("error")));
  await page.click("#view .row:has(.badge:text-is('error'))");
  await sees("#detail", /nsmut could not judge this mutant.*the linker was killed/s);
});

onPage("varied", "a known miss is marked, comes after the new ones, and has a filter", async ({ page, sees, rows }) => {
  const misses = (await rows()).filter((row) => /^(survived|unreached|flaky)/.test(row));
  assert.match(misses.at(-1), /\(known\) replace \|\| with \^/);
  await page.click("[data-verdict=known]");
  await sees("#scope", /^1 mutant/);
  await page.keyboard.type("j");
  await sees("#detail", "known miss");
});

onPage("estimated", "an incomplete run gives its estimate, and calls no test idle", async ({ page, sees, rows }) => {
  await sees("#caveats", "it judged 12 of 400 mutants");
  await sees("#score", "≈66.0%95% interval 60% to 72%");
  await page.keyboard.type("3");
  await sees(".row.test", "smoke");
  assert.doesNotMatch((await rows()).join(), /kills nothing/);
});

onPage("varied", "a run of a change names lost killers and unjudged lines", async ({ page, sees }) => {
  await sees("#caveats", "Only what the change touches");
  await sees("#detail", "src/lib.rs:9: excluded by a filter");
  await page.click(".row:has-text('with == in')");
  await sees("#detail .alert", "before the change, detected by shop/lib tests::deleted");
  await page.keyboard.type("2");
  await sees(".unchecked [title='Changed, but not judged: excluded by a filter']", "9");
});

onPage("varied", "the first page lists every file without a mutant", ({ sees }) =>
  sees("#detail", /Files without a mutant.*src\/ffi.rs: skipped.*src\/tests.rs: test code/),
);
