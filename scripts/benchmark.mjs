// Times the built page in headless Chromium. Run `npm run build` first, on an idle machine.
import { chromium } from "@playwright/test";
import { readFileSync, statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { launchOptions } from "../tests/support/browser.mjs";
import { serve } from "../tests/support/server.mjs";
import { root } from "./shell.mjs";

const site = await serve();
const browser = await chromium.launch(launchOptions);
const spread = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted.at(-1).toFixed(0)} ms`;
};

/** Runs in the page, before its own script. */
function instrument() {
  window.next = (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true }));
  // The event follows the drawing, and the next frame shows it.
  window.shown = () =>
    window
      .next("shnn-trained")
      .then(() => new Promise(requestAnimationFrame))
      .then(() => performance.now());
  window.firstShown = window.shown();
  window.longTasks = [];
  new PerformanceObserver((list) =>
    window.longTasks.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  window.frameRate = async (milliseconds) => {
    const begun = await new Promise(requestAnimationFrame);
    for (let frames = 1; ; frames++) {
      const elapsed = (await new Promise(requestAnimationFrame)) - begun;
      if (elapsed > milliseconds) return ((1000 * frames) / elapsed).toFixed(1);
    }
  };
}

async function onPage(path, measure) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(instrument);
  await page.goto(site.origin + path);
  const result = await measure(page, await page.evaluate(() => window.firstShown));
  await page.close();
  return result;
}

const longestTask = (page) =>
  page.evaluate(() =>
    window.longTasks.length > 0 ? `${Math.max(...window.longTasks.splice(0))} ms` : "under 50 ms",
  );

const retrain = (page, count) =>
  page.evaluate(async (times) => {
    const durations = [];
    for (let index = 0; index < times; index++) {
      const begun = performance.now();
      document.querySelector("shnn-demo").setAttribute("h", `${0.1 + (index % 8) / 10}`);
      durations.push((await window.shown()) - begun);
    }
    return durations;
  }, count);

const MEASURES = {
  async size() {
    await onPage("/", () => undefined);
    const bytes = [...new Set(site.requests)].map(
      (path) => gzipSync(readFileSync(join(root, "dist", path))).length,
    );
    const standalone = statSync(join(root, "dist", "shnn-standalone.html")).size;
    return `first load ${bytes.reduce((a, b) => a + b)} bytes gzipped; standalone file ${standalone} bytes`;
  },
  async start() {
    const times = [];
    for (let run = 0; run < 5; run++) times.push(await onPage("/", (_, shownAt) => shownAt));
    return `three trained pendulums on screen: ${spread(times)}`;
  },
  async retrain() {
    const timed = async (page) =>
      `${spread(await retrain(page, 16))}, longest task ${await longestTask(page)}`;
    return `all three: ${await onPage("/", timed)}; midpoint alone: ${await onPage("/#scheme=midpoint", timed)}`;
  },
  frames: () =>
    onPage("/", async (page) => {
      const still = await page.evaluate(() => window.frameRate(3000));
      await longestTask(page);
      await page.getByRole("button", { name: "Watch it learn" }).click();
      const training = await page.evaluate(() => window.frameRate(3000));
      return `${still} a second; ${training} while AdamW trains, longest task ${await longestTask(page)}`;
    }),
  figure3: () =>
    onPage("/", async (page) => {
      const begun = performance.now();
      await page.getByRole("button", { name: "Error against h" }).click();
      await page.locator("#hero [aria-busy=false] [aria-label^='Error of H against']").waitFor();
      return `${(performance.now() - begun).toFixed(0)} ms`;
    }),
  six() {
    const demos =
      '<shnn-demo controls="none" view="phase-portrait" style="--shnn-height: 200px"></shnn-demo>'.repeat(6);
    site.add(
      "/six.html",
      `<script src="shnn.js"></script><div style="display: grid; grid: none / 1fr 1fr 1fr">${demos}</div>`,
    );
    return onPage("/six.html", async (page) => {
      await page.locator("[aria-label^='The field']").nth(5).waitFor();
      const drawnAt = await page.evaluate(() => performance.now());
      const session = await browser.newBrowserCDPSession();
      const cpu = async () =>
        (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce(
          (sum, { cpuTime }) => sum + cpuTime,
          0,
        );
      await page.waitForTimeout(2000);
      const before = await cpu();
      await page.waitForTimeout(3000);
      return `all drawn after ${drawnAt.toFixed(0)} ms; then ${(1000 * ((await cpu()) - before)).toFixed(0)} ms of CPU in 3 s, browser included`;
    });
  },
};

console.log(
  `${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Chromium ${browser.version()}`,
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
for (const name of chosen) console.log(`${name}: ${await MEASURES[name]()}`);
await browser.close();
site.close();
