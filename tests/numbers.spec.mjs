// The browser computes what the reference and the command do.
import { writeFileSync } from "node:fs";
import { expect, figureRows, hear, reference, scores, shnn, test } from "./support/fixtures.mjs";
import { exported, load } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

const FORMULAS = [
  ["p^2/2 - 1/q + 1/(2*q^2)", "p=-1:1,q=0.5:5"],
  ["p^2/2 + (q^2-1)^2 + cos(9*q)/3", "-2:2"],
  ["p^2/2 + q^4/4 - q^2/2", "-2:2"],
  ["p^2/2 + (1 - exp(-q))^2", "p=-1:1,q=-0.7:3"],
  ["sqrt(1 + p^2) + q^2/2", "-2:2"],
  ["sqrt(1+p^2+q^2*p^2)+q^4/4", "-1.5:1.5"],
  ["p^2/2 + sqrt(q^2 + 0.01)", "-2:2"],
  ["exp(p) - p + exp(q) - q", "-1.5:1"],
  ["p^2/2 - 1/cosh(q)^2", "-2:2"],
  ["p^2/2 + q^2/2 - log(q)", "p=-1:1,q=0.4:3"],
  ["-cos(p) - cos(q)", "-3:3"],
  ["p^2/(2 + 2*q^2) + tanh(3*q)^2", "-2:2"],
];

const corrections = JSON.parse(reference("corrections.json"));
const worstGap = (found, wanted) =>
  Math.max(...wanted.flat().map((value, index) => Math.abs(found.flat()[index] - value)));
const nativeReport = (info, ...flags) =>
  JSON.parse(shnn("train", "pendulum", ...flags, "--json", "-o", info.outputPath("model")));

for (const scheme of ["symplectic-euler", "midpoint"]) {
  test(`the corrections of ${scheme} match the reference at every order`, async ({ show }) => {
    const demo = await show();
    await load(demo, reference(`net-${scheme}.safetensors`));
    const orders = Object.entries(corrections[scheme]);
    expect(orders).toHaveLength(10);
    for (const [order, { H, field }] of orders) {
      const ask = (method) =>
        demo.evaluate(
          (element, [name, ...args]) => element[name](...args),
          [method, corrections.points, Number(order)],
        );
      expect(worstGap(await ask("energy"), H), `H at order ${order}`).toBeLessThan(1e-10);
      expect(worstGap(await ask("field"), field), `the field at order ${order}`).toBeLessThan(1e-10);
    }
  });
}

for (const seed of ["0", "7"]) {
  test(`the pendulum has the command's error, with seed ${seed}`, async ({ show }, info) => {
    const report = await (await show(`h="0.4" seed="${seed}"`)).evaluate((element) => element.train());
    const native = nativeReport(info, "--h", "0.4", "--seed", seed);
    expect(Object.keys(report)).toEqual(expect.arrayContaining(Object.keys(native)));
    expect(report).toMatchObject({ order: native.order, solver: "direct", device: "cpu" });
    expect(report.eps_h).toBeLessThan(5.3e-7);
    expect(Math.abs(report.eps_h / native.eps_h - 1)).toBeLessThan(0.01);
  });
}

test("AdamW starts from the command's data and weights", async ({ show }, info) => {
  const report = await (
    await show('solver="adamw" width="16" epochs="30" seed="3"')
  ).evaluate((element) => element.train());
  const native = nativeReport(info, "--solver", "adamw", "--width", "16", "--epochs", "30", "--seed", "3");
  expect(Math.abs(report.test_loss / native.test_loss - 1)).toBeLessThan(1e-4);
});

test("the command reads a saved model to the same energies", async ({ show }, info) => {
  const demo = await show();
  writeFileSync(info.outputPath("model"), await exported(demo));
  writeFileSync(info.outputPath("points.csv"), "p,q\n0.5,-1\n");
  const row = shnn("energy", info.outputPath("model"), "--at", info.outputPath("points.csv"))
    .trim()
    .split("\n")[1];
  const [energy] = await demo.evaluate((element) => element.energy([[0.5, -1]]));
  expect(energy).toBeCloseTo(Number(row.split(",")[2]), 9);
});

for (const [hamiltonian, region] of FORMULAS) {
  test(`the legend has the error of \`shnn eval\`, for ${hamiltonian}`, async ({ show }, info) => {
    const demo = await show(`hamiltonian="${hamiltonian}" region="${region}"`);
    await demo.evaluate((element) => element.train());
    await settled(demo);
    writeFileSync(info.outputPath("model"), await exported(demo));
    const { eps_h } = JSON.parse(shnn("eval", info.outputPath("model"), "--json"));
    expect(Math.abs((await scores(demo)).at(-1) / eps_h - 1)).toBeLessThan(0.01);
  });
}

test("the spring's drawn orbits run at the speeds of the closed forms", async ({ page, show }) => {
  const demo = await show('system="spring" h="0.8" view="coordinate" start="0,1"');
  await hear(page, "shnn-trained");
  const rows = (await figureRows(page, demo)).filter(({ panel }) => panel !== "");
  for (const [name, speed] of [
    ["true", 1],
    ["modified", Math.tan(0.4) / 0.4],
    ["corrected", 1],
  ]) {
    const curve = rows.filter(({ series }) => series.includes(name));
    expect(curve.at(-1).x).toBeCloseTo(60);
    expect(
      worstGap(
        curve.map(({ y }) => y),
        curve.map(({ x }) => Math.cos(speed * x)),
      ),
      name,
    ).toBeLessThan(1e-3);
  }
});
