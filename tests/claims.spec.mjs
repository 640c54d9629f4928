// What the lesson says is what its figures show.
import { drawn, expect, figureRows, scores, set, test } from "./support/fixtures.mjs";
import { settled } from "./support/reader.mjs";

/** The demo of one step, with the controls that can export its numbers. */
async function step(page, site, number, figure = 0) {
  await page.goto(`${site.origin}/#autoplay=off`);
  const section = page.locator("section").nth(number - 1);
  await expect(section.locator(".try")).toHaveCount(1);
  const demo = section.locator("shnn-demo").nth(figure);
  await demo.scrollIntoViewIfNeeded();
  await drawn(demo);
  await set(demo, { controls: "full" });
  await settled(demo);
  return demo;
}

/** Retrains with `attributes`, and returns a function from a series' name to its points. */
async function curves(page, demo, attributes = {}, mark = "line") {
  await set(demo, attributes);
  await demo.evaluate((element) => element.train());
  const rows = (await figureRows(page, demo)).filter((row) => row.mark === mark);
  return (name) => rows.filter(({ series }) => series.includes(name));
}

test("1: the network without a Hamiltonian spirals, more slowly at a shorter step", async ({
  page,
  site,
}) => {
  const demo = await step(page, site, 1);
  const energy = ({ x, y }) => y ** 2 / 2 + 1 - Math.cos(x);
  const kept = (curve) => energy(curve.at(-1)) / energy(curve[0]);
  const [usual, shorter] = [
    await curves(page, demo, {}, "orbit"),
    await curves(page, demo, { h: "0.05" }, "orbit"),
  ];
  expect(kept(usual("plain HNN"))).toBeCloseTo(1, 1);
  expect(kept(usual("no H"))).toBeLessThan(kept(shorter("no H")));
  expect(kept(shorter("no H"))).toBeLessThan(0.5);
});

test("2: the plain HNN stalls at a floor that falls as h², and the others go on", async ({ page, site }) => {
  const demo = await step(page, site, 2);
  const [usual, halved] = [
    await curves(page, demo, {}, "held-out loss"),
    await curves(page, demo, { h: "0.2" }, "held-out loss"),
  ];
  const floor = usual("forward Euler").at(-1).y;
  expect(floor / usual("forward Euler").find(({ x }) => x >= 200).y).toBeGreaterThan(0.8);
  expect(Math.abs(Math.log2(floor / halved("forward Euler").at(-1).y) - 2)).toBeLessThan(0.25);
  for (const name of ["symplectic Euler", "midpoint"]) expect(usual(name).at(-1).y).toBeLessThan(floor / 100);
});

test("3: the modified Hamiltonian is tilted by (h/2) p sin q, and its error is about proportional to h", async ({
  page,
  site,
}) => {
  const demo = await step(page, site, 3);
  const [usual] = await scores(demo);
  const modified = (await curves(page, demo, { h: "0.3" }, "level set"))("modified").filter(
    ({ curve }) => curve === 2,
  );
  await settled(demo);
  expect(Math.abs(Math.log2(usual / (await scores(demo))[0]) - 1)).toBeLessThan(0.1);
  const spread = (tilt) => {
    const energies = modified.map(({ x, y }) => y ** 2 / 2 - Math.cos(x) + tilt * y * Math.sin(x));
    return Math.max(...energies) - Math.min(...energies);
  };
  expect(modified.length).toBeGreaterThan(50);
  expect(spread(0.3 / 2)).toBeLessThan(spread(0) / 5);
});

test("4: the error falls with the order, and then turns round", async ({ page, site }) => {
  const demo = await step(page, site, 4);
  const errors = [];
  for (const order of ["2", "4", "6", "12"]) {
    await set(demo, { order });
    await expect(demo.locator(".legend")).toContainText(`order ${order}`);
    await settled(demo);
    errors.push((await scores(demo))[1]);
  }
  expect(errors.slice(0, 3)).toEqual(errors.slice(0, 3).toSorted((a, b) => b - a));
  expect(errors[3]).toBeGreaterThan(2 * errors[2]);
  await expect(demo.getByText(/has diverged/).first()).toBeVisible();
  await set(demo, { order: "auto" });
  await expect(demo.locator(".legend")).not.toContainText("order 12");
  await settled(demo);
  expect((await scores(demo))[1]).toBeLessThan(1.5 * Math.min(...errors));
});

test("5: after nine swings the modified spring is opposite the true one", async ({ page, site }) => {
  const series = await curves(page, await step(page, site, 5));
  const at = (name) => series(name).find(({ x }) => x > 18 * Math.PI).y;
  expect(at("modified") / at("true")).toBeCloseTo(-1, 1.5);
  expect(at("corrected") / at("true")).toBeCloseTo(1, 3);
});

test("5: the midpoint rule offers only even orders, and each lowers the distance", async ({ page, site }) => {
  const demo = await step(page, site, 5);
  await expect(demo.getByRole("slider", { name: /order/i })).toHaveAttribute("step", "2");
  const distances = [];
  for (const order of ["2", "4", "6", "8"]) {
    const rows = (await curves(page, demo, { order }))(order === "2" ? "modified" : `order ${order}`);
    distances.push(rows.at(-1).values.distance);
  }
  for (const index of [1, 2, 3]) expect(distances[index]).toBeLessThan(distances[index - 1] / 5);
});

test("6: slopes are orders, the paper's figures return, and noise favours long steps", async ({
  page,
  site,
}) => {
  const demo = await step(page, site, 6);
  const series = await curves(page, demo);
  const error = (name, h, from = series) => from(name).find(({ x }) => x === h).y;
  const orders = {
    "plain HNN": 1,
    "Euler, modified": 1,
    "Euler, corrected to order 2": 2,
    "midpoint, modified": 2,
    "midpoint, corrected to order 4": 4,
  };
  for (const [name, order] of Object.entries(orders)) {
    expect(Math.abs(Math.log2(error(name, 0.4) / error(name, 0.1)) / 2 - order), name).toBeLessThan(0.25);
  }
  const paper = {
    "plain HNN": 0.071,
    "Euler, modified": 0.16,
    "Euler, corrected to order 2": 0.012,
    "midpoint, modified": 5.3e-3,
  };
  for (const [name, value] of Object.entries(paper))
    expect(Math.abs(error(name, 0.4) / value - 1), name).toBeLessThan(0.2);
  expect(error("Euler, modified", 0.4)).toBeGreaterThan(error("plain HNN", 0.4));
  const best = "midpoint, corrected to order 4";
  expect(error(best, 0.8)).toBeLessThan(error("plain HNN", 0.05));

  for (const h of [0.05, 0.8, 1.6]) expect(error("exact flow", h)).toBeLessThan(1e-5);
  expect(error(best, 1.6)).toBeGreaterThan(1e3 * error("exact flow", 1.6));

  const noisy = await curves(page, demo, { noise: "0.002" });
  expect(error(best, 0.4, noisy)).toBeLessThan(error(best, 0.05, noisy));
});

/** The last ε_H of the legend, once `attributes` are on show. */
async function errorWith(demo, attributes) {
  await set(demo, attributes);
  await demo.evaluate((element) => element.exportModel().then(() => undefined));
  await settled(demo);
  return (await scores(demo)).at(-1);
}

test("7: at h = 1.6 no order comes close, and the error climbs by powers of ten", async ({ page, site }) => {
  const demo = await step(page, site, 7);
  const errors = [];
  for (const order of ["2", "4", "6", "8", "10", "12"]) errors.push(await errorWith(demo, { order }));
  expect(Math.min(...errors)).toBeGreaterThan(0.01);
  expect(errors[2]).toBeGreaterThan(errors[1]);
  expect(await errorWith(demo, { order: "auto", h: "0.4" })).toBeLessThan(1e-4 * Math.min(...errors));
});

test("7: the exact flow has nothing to correct, stays small, and takes several rounds", async ({
  page,
  site,
}) => {
  const demo = await step(page, site, 7, 1);
  for (const h of ["0.4", "1.6"]) expect(await errorWith(demo, { h })).toBeLessThan(2e-6);
  expect(await scores(demo)).toHaveLength(1);
  expect((await demo.evaluate((element) => element.train())).epochs).toBeGreaterThan(2);
});
