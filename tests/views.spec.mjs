// Each view and each system, and the exports.
import { SWING_ROWS, swingArchive } from "./support/archive.mjs";
import {
  downloadBy,
  drawn,
  expect,
  expectRedrawn,
  figureRows,
  hear,
  heard,
  inkOf,
  mainCanvas,
  scores,
  set,
  test,
} from "./support/fixtures.mjs";
import { drop, settled } from "./support/reader.mjs";

const TITLES = {
  "phase-portrait": /^The field, the level sets/,
  "level-sets": /^Level sets/,
  trajectories: /^Trajectories/,
  "error-map": /^Error of H: midpoint, corrected/,
  loss: /^Held-out loss/,
  energy: /^Energy along/,
  coordinate: /^Position, and the distance/,
  unstructured: /network for the field/,
};

test("each view stands alone, with a summary and values under the pointer", async ({ page, show }) => {
  const demo = await show('controls="none" view="mechanism"');
  await expect(mainCanvas(demo)).toHaveAccessibleName(/^The motion/);
  expect((await inkOf(demo.locator(".main canvas").last())).coloured).toBeGreaterThan(100);
  const pictures = new Set();
  for (const [view, title] of Object.entries(TITLES)) {
    await set(demo, { view });
    await expect(mainCanvas(demo)).toHaveAccessibleName(title);
    await settled(demo);
    await expect(demo.locator(".frame:visible")).toHaveCount(1);
    pictures.add(await drawn(demo, 20));
    await mainCanvas(demo).hover({ position: { x: 300, y: 100 } });
    await expect(demo.locator(".main .tip"), view).toHaveText(/: −?\d/);
  }
  expect(pictures.size).toBe(Object.keys(TITLES).length);
  expect(await heard(page, "shnn-error")).toEqual([]);
});

test("a figure exports as PNG, SVG and CSV", async ({ page, show }) => {
  const demo = await show('view="level-sets"');
  await drawn(demo);
  const get = (format) =>
    downloadBy(page, demo.getByRole("button", { name: `Export the figure as ${format}` }));
  const rows = await figureRows(page, demo);
  expect(Object.keys(rows[0].values)).toEqual(["position q", "momentum p"]);
  const level = rows.filter(({ series, curve }) => series.includes("corrected") && curve === 2);
  const energies = level.map(({ x, y }) => y ** 2 / 2 - Math.cos(x));
  expect(energies.length).toBeGreaterThan(40);
  expect(Math.max(...energies) - Math.min(...energies)).toBeLessThan(2e-3);
  expect((await get("SVG")).toString()).toMatch(/corrected to order \d+: ε_H = \d\.\d×10⁻/);

  for (const [format, type] of [
    ["PNG", "image/png"],
    ["SVG", "image/svg+xml"],
  ]) {
    const canvas = await page.evaluateHandle(
      async (src) => {
        const image = Object.assign(new Image(), { src });
        await image.decode();
        const copy = Object.assign(document.createElement("canvas"), {
          width: image.width,
          height: image.height,
        });
        copy.getContext("2d").drawImage(image, 0, 0);
        return copy;
      },
      `data:${type};base64,${(await get(format)).toString("base64")}`,
    );
    expect((await inkOf(canvas)).coloured, format).toBeGreaterThan(3000);
  }
});

test("the double pendulum opens trained, with its command, slices and section", async ({ page, show }) => {
  const demo = await show('system="double-pendulum" view="level-sets"');
  await hear(page, "shnn-loaded");
  await expect(demo.locator("code")).toHaveText(/^shnn train double-pendulum --h 0.1 .*--epochs 60/);
  await settled(demo);
  expect((await scores(demo)).at(-1)).toBeLessThan(4e-3);
  const first = await drawn(demo);
  await set(demo, { plane: "2" });
  await expect(mainCanvas(demo)).toHaveAccessibleName(/Level sets of H \(q1 = 0.80/);
  await expectRedrawn(demo, first);

  await demo.getByRole("button", { name: "Poincaré section" }).click();
  await expect(mainCanvas(demo)).toHaveAccessibleName(/^Poincaré section/);
  await drawn(demo, 200);
  const rows = await figureRows(page, demo);
  const [truth, learned] = ["true", "midpoint"].map((name) =>
    rows.find(({ series }) => series.startsWith(name)),
  );
  expect(Math.hypot(learned.x - truth.x, learned.y - truth.y)).toBeLessThan(0.02);
});

for (const system of ["double-pendulum", "henon-heiles", "kepler", "fput"]) {
  test(`${system} trains here, and moves`, async ({ page, show }) => {
    const demo = await show(
      `system="${system}" solver="lm" layers="1" width="16" samples="1000" epochs="5" order="4"`,
    );
    const report = await demo.evaluate((element) => element.train());
    expect(report.test_loss).toBeLessThan((await heard(page, "shnn-progress"))[0].test_loss);
    await drawn(demo);
    const masses = demo.locator(".beside canvas").last();
    const { digest } = await inkOf(masses);
    await demo.getByRole("slider", { name: "Time", exact: true }).fill("0.1");
    expect((await inkOf(masses)).digest).not.toBe(digest);
    expect(await heard(page, "shnn-error")).toEqual([]);
  });
}

test("a view that does not suit the system says what to do", async ({ show }) => {
  const demo = await show('view="poincare"');
  await expect(demo.getByRole("alert")).toHaveText(/needs two or more degrees of freedom/);
  await demo.getByRole("button", { name: "Level sets" }).click();
  await drawn(demo);
  await expect(demo.getByRole("alert")).toHaveCount(0);
});

test("a series that has diverged says so, and the controls still answer", async ({ show }) => {
  const demo = await show('h="1" scheme="all" order="12"');
  await expect(demo.getByText(/symplectic Euler has diverged/).first()).toBeVisible();
  await set(demo, { order: "2", view: "level-sets" });
  await expect(mainCanvas(demo)).toHaveAccessibleName(/^Level sets.*corrected to order 2/);
  await expect(demo.getByText(/has diverged/)).toHaveCount(0);
});

test("an archive is unpacked by a module that is fetched only then", async ({ page, site, show }) => {
  const demo = await show();
  await drawn(demo);
  expect(site.requests).not.toContain("/shnn-unpack.js");
  await drop(demo.locator(".main"), ["swing.npz", swingArchive()]);
  await expect.poll(async () => (await heard(page, "shnn-trained")).at(-1)?.data?.rows).toBe(SWING_ROWS);

  site.add("/shnn-unpack.js", "throw new Error()");
  await drop((await show()).locator(".main"), ["swing.npz", swingArchive()]);
  await expect(demo.getByRole("alert")).toHaveText(/Save the table as CSV/);
});
