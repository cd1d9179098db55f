// The report at the width of a phone.

import assert from "node:assert/strict";
import { onPage, PHONE } from "./page.mjs";

/** Whether the middle of an element is on the screen, with nothing over it. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

async function tapsOpenInSight({ page, sees }) {
  for (const [tab, selector] of [["Mutants", "#view .row"], ["Source", ".pin"]]) {
    await page.tap(`#tabs >> text=${tab}`);
    await page.locator(selector).last().tap();
    await sees("#detail h2", "replace");
    assert.ok(await isInSight(page.locator("#detail h2")));
    assert.ok(await isInSight(page.locator("#view [aria-current]")));
    await page.tap("#detail .close");
    await sees("#detail h2", "Score");
  }
}

async function nothingIsCut({ page, sees }) {
  const isCut = (element) => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
  for (const [keys, text] of [["1j", "peek_at"], ["2", "pub fn"], ["3", "case_000"]]) {
    await page.keyboard.type(keys);
    await sees("#view", text);
    assert.deepEqual(await page.evaluate(`[...document.querySelectorAll("html, body *")].filter(${isCut}).map((it) => it.textContent)`), []);
  }
}

onPage("crowded", "on a phone, a tapped mutant opens in sight", tapsOpenInSight, PHONE);
onPage("crowded", "on a phone, long names wrap", nothingIsCut, PHONE);
onPage("crowded", "on a desktop, long names wrap", nothingIsCut);
