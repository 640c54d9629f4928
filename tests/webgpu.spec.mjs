// WebGPU, on Chromium's software adapter.
import { readFileSync, writeFileSync } from "node:fs";
import { launchOptions } from "./support/browser.mjs";
import { drawn, expect, hear, heard, scores, set, shnn, test } from "./support/fixtures.mjs";
import { exported, metadataOf, pick } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, "--enable-unsafe-webgpu"] } });

const SMALL = 'solver="adamw" width="19" samples="300" learning-rate="0.01"';
const train = (demo) => demo.evaluate((element) => element.train());
const fetchedModule = (site) => site.requests.includes("/shnn-webgpu.js");

async function webgpuWorker(page) {
  for (const worker of page.workers())
    if (await worker.evaluate(() => "checkGpu" in self).catch(() => false)) return worker;
  throw new Error("No worker has the WebGPU module.");
}

test("it matches PyTorch's values and the CPU's training", async ({ page, show }) => {
  await train(await show(`${SMALL} epochs="1" device="webgpu"`));
  const checks = await (await webgpuWorker(page)).evaluate(() => self.checkGpu());
  expect(checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["midpoint gradient", "40 epochs with a split batch"]),
  );
  expect(checks.filter(({ error, limit }) => error === null || error > limit)).toEqual([]);
});

test("it trains the paper's pendulum network as the command does, and says where", async ({ show }, info) => {
  const demo = await show('solver="adamw" layers="2" width="200" samples="500" epochs="8" device="webgpu"');
  const report = await train(demo);
  const flags = "--solver adamw --layers 2 --width 200 --samples 500 --epochs 8 --json -o".split(" ");
  const native = JSON.parse(shnn("train", "pendulum", ...flags, info.outputPath("native")));
  expect(report).toMatchObject({ device: "webgpu", epochs: 8 });
  expect(report.test_loss / native.test_loss).toBeCloseTo(1, 3);
  await expect(demo.locator(".status")).toContainText("on WebGPU");
  await drawn(demo);
  writeFileSync(info.outputPath("model"), await exported(demo));
  expect(shnn("rollout", info.outputPath("model"), "--from", "0,1", "--duration", "0")).toContain("t,p,q,H");
});

test("it draws a natively trained 4 × 600 model as the CPU does", async ({ page, show }, info) => {
  const flags = "--solver adamw --layers 4 --width 600 --samples 200 --epochs 3 -o".split(" ");
  shnn("train", "pendulum", ...flags, info.outputPath("wide"));
  const errors = [];
  for (const device of ["cpu", "webgpu"]) {
    const demo = await show(`device="${device}" view="level-sets" order="raw" controls="minimal"`);
    await hear(page, "shnn-trained");
    await pick(demo, readFileSync(info.outputPath("wide")));
    await hear(page, "shnn-loaded");
    await settled(demo);
    expect((await demo.locator(".status").textContent()).includes("Drawn with WebGPU")).toBe(
      device === "webgpu",
    );
    errors.push((await scores(demo)).at(-1));
  }
  expect(errors[1] / errors[0]).toBeCloseTo(1, 3);
});

test("the module is fetched only when it is used, and never for a software adapter by itself", async ({
  page,
  site,
  show,
}) => {
  const demo = await show();
  await train(demo);
  await set(demo, { solver: "adamw", width: "200", epochs: "5000" });
  await expect
    .poll(async () => (await heard(page, "shnn-progress")).at(-1))
    .toMatchObject({ solver: "adamw", device: "cpu" });
  expect(fetchedModule(site)).toBe(false);
});

for (const [name, sabotage, note] of [
  ["a missing API", () => delete Navigator.prototype.gpu, /has no WebGPU/],
  ["a null adapter", () => (GPU.prototype.requestAdapter = async () => null), /no WebGPU adapter/],
]) {
  test(`with ${name}, it trains on the CPU and says so`, async ({ page, site, show }) => {
    await page.addInitScript(sabotage);
    const demo = await show(`${SMALL} epochs="20" device="webgpu"`);
    expect(await train(demo)).toMatchObject({ device: "cpu", epochs: 20 });
    await expect(demo.locator(".notes")).toHaveText(note);
    expect(fetchedModule(site)).toBe(false);
  });
}

test("a module that cannot be fetched leaves the work to the CPU", async ({ site, show }) => {
  site.add("/shnn-webgpu.js", "");
  const demo = await show(`${SMALL} epochs="20" device="webgpu"`);
  expect(await train(demo)).toMatchObject({ device: "cpu", epochs: 20 });
  await expect(demo.locator(".notes")).toContainText("could not be loaded");
});

test("a destroyed device loses nothing: the CPU goes on from the best weights", async ({ page, show }) => {
  const demo = await show(`${SMALL} epochs="1500" device="webgpu"`);
  const onGpu = async () => (await heard(page, "shnn-progress")).filter(({ device }) => device === "webgpu");
  await expect.poll(async () => (await onGpu()).length).toBeGreaterThan(1);
  await (
    await webgpuWorker(page)
  ).evaluate(() => {
    const create = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (...args) {
      this.destroy();
      return create.apply(this, args);
    };
  });
  expect(await hear(page, "shnn-trained")).toMatchObject({ device: "cpu", epochs: 1500 });
  await expect(demo.locator(".notes")).toHaveText(/went on on the CPU/);
  const { history } = metadataOf(await exported(demo)).training;
  const [first] = await onGpu();
  expect(
    Math.max(...history.filter(({ epoch }) => epoch > first.epoch).map(({ test }) => test)),
  ).toBeLessThan(0.5 * history[0].test);
});
