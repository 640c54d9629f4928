import { test as base, expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { serve } from "./server.mjs";

export { shnn } from "./command.mjs";
export { expect };

export const test = base.extend({
  /** `dist/` on a server of its own. */
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const site = await serve();
    await use(site);
    site.close();
  },

  /** Fails the test on any uncaught error, and records the demos' events in `window.heard`. */
  page: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    await page.addInitScript(() => {
      window.heard = [];
      for (const type of ["shnn-progress", "shnn-trained", "shnn-loaded", "shnn-error"]) {
        addEventListener(type, ({ detail }) => window.heard.push({ type, detail }));
      }
    });
    await use(page);
    expect(errors).toEqual([]);
  },

  /** Opens a page with one demo that has these attributes. */
  show: async ({ page, site }, use) => {
    await use(async (attributes = "") => {
      await page.goto(site.add("/host.html", host(`<shnn-demo ${attributes}></shnn-demo>`)));
      return page.locator("shnn-demo");
    });
  },
});

export const host = (body, script = "shnn.js") =>
  `<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="data:,"><script src="${script}"></script>${body}`;

export const reference = (name) => readFileSync(join(root, "tests", "reference", name));
export const built = (name) => readFileSync(join(root, "dist", name));

export const set = (demo, attributes) =>
  demo.evaluate(
    (element, pairs) => pairs.forEach((pair) => element.setAttribute(...pair)),
    Object.entries(attributes),
  );

/** The details of the events of one type so far. */
export const heard = (page, type) =>
  page.evaluate(
    (wanted) => window.heard.filter((event) => event.type === wanted).map((event) => event.detail),
    type,
  );

/** Waits for the `count`th event of a type, and returns its detail. */
export async function hear(page, type, count = 1) {
  await expect
    .poll(async () => (await heard(page, type)).length, { message: type })
    .toBeGreaterThanOrEqual(count);
  return (await heard(page, type))[count - 1];
}

export const mainCanvas = (demo) => demo.locator(".main canvas[role=img]");

/** A digest of a canvas, and how many of its pixels have a hue. Axes and the truth are grey. */
export const inkOf = (canvas) =>
  canvas.evaluate((element) => {
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    let [digest, coloured] = [0, 0];
    for (let at = 0; at < data.length; at += 4) {
      digest = (Math.imul(digest, 31) + data[at] + data[at + 3]) | 0;
      if (
        data[at + 3] > 100 &&
        Math.abs(data[at] - data[at + 1]) + Math.abs(data[at + 1] - data[at + 2]) > 50
      )
        coloured += 1;
    }
    return { digest, coloured };
  });

/** Waits until a learned model is on the canvas, and returns the picture's digest. */
export async function drawn(demo, least = 100) {
  await expect
    .poll(async () => (await inkOf(mainCanvas(demo))).coloured, { message: "coloured pixels" })
    .toBeGreaterThan(least);
  return (await inkOf(mainCanvas(demo))).digest;
}

export async function expectRedrawn(demo, before) {
  await expect.poll(() => drawn(demo), { message: "the picture's digest" }).not.toBe(before);
}

/** The demo draws by itself, and then learns and draws another model. */
export async function expectToTrain(demo, h = "0.3") {
  const before = await drawn(demo);
  await set(demo, { h });
  const report = await demo.evaluate((element) => element.train());
  expect(report.eps_h).toBeLessThan(1e-6);
  await expectRedrawn(demo, before);
}

/** The legend's ε_H of each series that has one. */
export const scores = (demo) =>
  demo.locator(".legend data").evaluateAll((all) => all.map((data) => Number(data.value)));

/** Presses a button, and returns the file that it gives. */
export async function downloadBy(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

/**
 * The rows of the main figure's CSV export, for a figure whose title and series hold no quotes.
 * `x` and `y` are the first two quantities that a row has, and `values` has them all by name.
 */
export async function figureRows(page, demo) {
  await expect(demo.locator(".main")).toHaveAttribute("aria-busy", "false");
  const csv = await downloadBy(page, demo.getByRole("button", { name: "Export the figure as CSV" }));
  const cells = (line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map((cell) => cell.replaceAll('"', ""));
  const [header, ...rows] = csv.toString().trim().split("\n").map(cells);
  return rows.map(([panel, series, mark, curve, ...numbers]) => {
    const filled = numbers.flatMap((text, column) =>
      text === "" ? [] : [[header[4 + column], Number(text)]],
    );
    return {
      panel,
      series,
      mark,
      curve: Number(curve),
      x: filled[0][1],
      y: filled[1][1],
      values: Object.fromEntries(filled),
    };
  });
}
