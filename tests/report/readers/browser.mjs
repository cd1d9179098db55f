// Uses the report as a person would.

import assert from "node:assert/strict";
import { onPage } from "./page.mjs";
import "./findings.mjs";
import "./navigation.mjs";
import "./phone.mjs";

onPage("varied", "scores by folder, file and function", async ({ page, sees }) => {
  await sees("#score", "30.0%");
  await page.click("#tree a[title='lib.rs']");
  await sees(".node.function", "url75%");
  const rows = await page.locator(".node").allTextContents();
  assert.deepEqual(rows, ["src/30%", "lib.rs30%", "matches0%", "fee0%", "url75%"]);
});

onPage("varied", "a mutant has its grounds, its commands and a link", async ({ page, sees }) => {
  await page.click(".row:has-text('with local in url')");
  const expected = ['+    if local {', "tests::by_name", "left == right", "192.0.2.7:80", "skip(arithmetic)"];
  for (const text of expected) await sees("#detail", text);
  const [, id] = (await page.textContent("#detail")).match(/nsmut replay (\w{16})/);
  await page.goto(`${page.url().split("#")[0]}#mutant=${id.slice(0, 10)}`);
  await page.reload();
  await sees(".line .chosen", "!local");
  await page.click(".pin[title^='unviable']");
  await sees("#detail", "error[E0369]");
  // The line has a character that takes two UTF-16 units.
  assert.deepEqual(await page.locator(".chosen").allTextContents(), ["||"]);
  await page.goBack();
  await sees("#detail", id);
});

onPage("varied", "filters and search narrow the list", async ({ page, sees }) => {
  await page.click("[data-verdict=blocked]");
  await sees("#scope", /^1 mutant/);
  await page.click("[data-verdict=unreached]");
  await sees("#scope", /^4 mutants/);
  await page.click("text=Show all");
  await page.selectOption("#family", "logical");
  await sees("#scope", /^5 mutants/);
  await page.fill("#search", "e0369 MATCHES");
  await sees("#scope", /^1 mutant/);
  await page.fill("#search", "no such thing");
  await sees("#view", "No mutant matches");
});

onPage("varied", "the keyboard is enough", async ({ page, sees }) => {
  await page.keyboard.type("/fee");
  await page.keyboard.press("Enter");
  await page.keyboard.type("jjjk");
  await sees("#detail h2", "replace * with / in fee");
  await page.keyboard.type("2");
  await sees(".pin[aria-current]", "/");
  await page.keyboard.type("n");
  await sees("#detail h2", "replace + with - in fee");
  await page.keyboard.press("Escape");
  await sees("#detail h2", "Score");
});

onPage("varied", "the view by test tells which tests add nothing", async ({ page, sees }) => {
  await page.click("#tabs >> text=Tests");
  await sees(".row.test", "kills nothing smoke shop/test/api");
  await page.click(".row.test a:has-text('none of its own tests::by_price')");
  await sees("#scope", "killed by shop/lib tests::by_price");
  assert.equal(await page.locator("#view .row").count(), 1);
});

onPage("varied", "light and dark follow the system and the switch", async ({ page }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.click("#theme");
  assert.equal(await background(), light);
});

onPage("stopped", "a run without a verdict says that it is incomplete", ({ sees }) => sees("#caveats", "incomplete"));

onPage("hostile", "text stays text in every view", async ({ page, sees }) => {
  await sees("#view", "<img src=x");
  for (let round = 0; round < 25; round += 1) {
    await page.keyboard.type("1jj2j3", { delay: 5 });
    await page.evaluate(() => (location.hash = location.hash.replace(/path=[^&]*/, "")));
    assert.equal(await page.locator("img, script:not(body > script)").count(), 0);
  }
  await sees("#detail", "XYZZY");
});

for (const name of ["wide", "long"]) {
  onPage(name, "20,000 mutants make a small page, and the last is in reach", async ({ page, sees, context }) => {
    await sees("#scope", "20,000 mutants");
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    context.diagnostic(`drawn after ${Math.round(await page.evaluate(frame))} ms`);
    await page.fill("#search", name === "wide" ? "file99.rs:50: %" : ":5000: %");
    await sees("#scope", /^1 mutant/);
    await page.click("#view .row");
    await page.click("#detail a[title^='A link']");
    await sees(".line .chosen", "*");
    const { y } = await page.locator(".chosen").boundingBox();
    assert.ok(y > 0 && y < 800, `the mutant is at ${y}`);
    assert.ok((await page.locator("*").count()) < 10_000);
  });
}
