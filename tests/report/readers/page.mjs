// Opens the pages in the current folder in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const DESKTOP = { viewport: { width: 1400, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };

/** Fails if the page throws, opens a dialog or asks for anything but itself. */
export function onPage(name, title, body, device = DESKTOP) {
  test(`${name}: ${title}`, async (context) => {
    const page = await browser.newPage({ ...device, colorScheme: "light" });
    const url = pathToFileURL(`${name}.html`).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ timeout: 10_000 });
    const rows = () => page.locator("#view .row:not(.heading)").allTextContents();
    await body({ page, sees, rows, context });
    assert.deepEqual(faults, []);
    await page.close();
  });
}
