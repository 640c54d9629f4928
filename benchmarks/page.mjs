// Times the built page in headless Chromium. Run `npm run build` first, on an idle machine.
import { chromium } from "@playwright/test";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { launchOptions } from "../tests/support/browser.mjs";
import { serve } from "../tests/support/server.mjs";
import { shnn } from "../tests/support/command.mjs";
import { tensorflowStep } from "./tensorflow.mjs";
import { root } from "../scripts/shell.mjs";

const site = await serve();
const browser = await chromium.launch(launchOptions);
const spread = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted.at(-1).toFixed(0)} ms`;
};

/** Runs in the page, before its own script. */
function instrument() {
  window.next = (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true }));
  // A scene's legend is replaced in the task that draws it, and the next frame shows both.
  window.drawn = async () => {
    await customElements.whenDefined("shnn-demo");
    const legend = document.querySelector("shnn-demo").shadowRoot.querySelector(".legend ul");
    await new Promise((resolve) => {
      const observer = new MutationObserver(
        () => legend.children.length > 0 && resolve(observer.disconnect()),
      );
      observer.observe(legend, { childList: true });
    });
    await new Promise(requestAnimationFrame);
    return performance.now();
  };
  // This event also waits for the legend's numbers and the verdict.
  window.shown = () => window.next("shnn-trained").then(() => performance.now());
  window.firstDrawn = window.next("DOMContentLoaded").then(window.drawn);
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

/** For each change of h, the milliseconds to the figure, and to its numbers and the verdict. */
const retrain = (page, steps) =>
  page.evaluate(async (values) => {
    const [demo, durations] = [document.querySelector("shnn-demo"), []];
    for (const h of values) {
      while (!demo.shadowRoot.querySelector(".main[aria-busy=false]"))
        await new Promise(requestAnimationFrame);
      const [begun, ends] = [performance.now(), [window.drawn(), window.shown()]];
      demo.setAttribute("h", `${h}`);
      durations.push((await Promise.all(ends)).map((end) => end - begun));
    }
    return durations;
  }, steps);

async function retrained(page, steps) {
  const times = await retrain(page, steps);
  const [figure, numbers] = [0, 1].map((index) => spread(times.map((pair) => pair[index])));
  return `figure ${figure}; numbers ${numbers}; longest task ${await longestTask(page)}`;
}

/** The milliseconds of an AdamW epoch on 2,000 pairs, of which 1,600 are trained on. */
const ourStep = (width, epochs) =>
  onPage("/#controls=none&autoplay=off&scheme=midpoint", (page) =>
    page.evaluate(
      async (attributes) => {
        const demo = document.createElement("shnn-demo");
        for (const pair of Object.entries(attributes)) demo.setAttribute(...pair);
        await demo.train();
        return (1000 * (await demo.train()).seconds) / (attributes.epochs + 1);
      },
      { solver: "adamw", device: "cpu", layers: 2, width, samples: 2000, epochs, "raw-angles": "on" },
    ),
  );

/** How long it takes to load a 4 × 600 model, and then to draw each view for the first time. */
async function wideViews(system, views) {
  const folder = mkdtempSync(join(tmpdir(), "shnn-"));
  const flags = "--solver adamw --layers 4 --width 600 --samples 1000 --epochs 30 -o".split(" ");
  shnn("train", system, ...flags, join(folder, "model"));
  site.add("/wide", readFileSync(join(folder, "model")));
  rmSync(folder, { recursive: true });
  return onPage("/", async (page) => {
    const timed = async (name, work) => {
      const begun = performance.now();
      await work();
      return `${name} ${((performance.now() - begun) / 1000).toFixed(1)} s`;
    };
    const times = [
      await timed("first figure", () =>
        page.evaluate(() => document.querySelector("shnn-demo").load("/wide")),
      ),
    ];
    times.push(
      await timed("corrected, with whole orbits", () =>
        page.locator("#hero .main[aria-busy=false]").waitFor({ timeout: 0 }),
      ),
    );
    for (const view of views) {
      const before = await page.locator("#hero .main figcaption").textContent();
      await page.locator("#hero").getByRole("button", { name: view, exact: true }).click();
      times.push(
        await timed(view, () =>
          page.locator("#hero .main figcaption", { hasNotText: before }).waitFor({ timeout: 0 }),
        ),
      );
    }
    return `${system}: ${times.join(", ")}`;
  });
}

const MEASURES = {
  async adamw() {
    const results = [];
    for (const [width, epochs] of [
      [64, 200],
      [200, 40],
      [147, 60],
    ]) {
      const [ours, theirs] = [
        await ourStep(width, epochs),
        await tensorflowStep(browser, site, width, epochs / 4),
      ];
      const peer = theirs
        ? `TensorFlow.js ${theirs.toFixed(1)} ms (${(theirs / ours).toFixed(1)}×)`
        : "TensorFlow.js skipped: not installed";
      results.push(`2 × ${width}: ${ours.toFixed(1)} ms, ${peer}`);
    }
    return results.join("; ");
  },
  async wide() {
    const views = ["Level sets", "Error map", "Loss", "Energy", "Position"];
    return `${await wideViews("pendulum", views)}; ${await wideViews("double-pendulum", [...views, "Poincaré section"])}`;
  },
  own: () =>
    onPage("/", async (page) => {
      const times = [];
      for (const source of ["formula", "example"]) {
        const begun = await page.evaluate(() => ((window.due = window.shown()), performance.now()));
        await page.locator("#hero").getByLabel("System").selectOption(source);
        times.push(`${source} ${((await page.evaluate(() => window.due)) - begun).toFixed(0)} ms`);
      }
      return times.join(", ");
    }),
  async size() {
    site.requests.length = 0;
    await onPage("/", () => undefined);
    const bytes = [...new Set(site.requests)].map(
      (path) => gzipSync(readFileSync(join(root, "dist", path))).length,
    );
    const standalone = statSync(join(root, "dist", "shnn-standalone.html")).size;
    return `first load ${bytes.reduce((a, b) => a + b)} bytes gzipped; standalone file ${standalone} bytes`;
  },
  async start() {
    const times = [];
    for (let run = 0; run < 5; run++)
      times.push(
        await onPage("/", async (page, shownAt) => [await page.evaluate(() => window.firstDrawn), shownAt]),
      );
    const [figure, numbers] = [0, 1].map((index) => spread(times.map((pair) => pair[index])));
    return `three trained pendulums on screen: ${figure}; with their numbers: ${numbers}`;
  },
  async retrain() {
    const timed = (page) =>
      retrained(
        page,
        Array.from({ length: 16 }, (_, index) => (1 + (index % 8)) / 10),
      );
    return `all three: ${await onPage("/", timed)}. Midpoint alone: ${await onPage("/#scheme=midpoint", timed)}`;
  },
  exact: () => onPage("/#scheme=exact&h=0.4", (page) => retrained(page, [0.8, 1.6, 0.8, 1.6])),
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
