// The first screen, and what a reader does there.
import { gzipSync } from "node:zlib";
import {
  built,
  drawn,
  expect,
  expectRedrawn,
  hear,
  heard,
  inkOf,
  mainCanvas,
  scores,
  test,
} from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

async function open(page, site, fragment = "") {
  await page.goto(`${site.origin}/${fragment}`);
  return page.locator("#hero");
}

const startOf = async (demo) => (await demo.getAttribute("start")).split(",").map(Number);

test("the first screen has three trained pendulums in motion, from a small download", async ({
  page,
  site,
}) => {
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));
  const demo = await open(page, site);
  await hear(page, "shnn-trained");
  for (const part of [
    "h1",
    "#hero .main",
    "#hero .beside",
    "#hero .legend",
    "#hero .controls",
    "#hero .tools",
  ]) {
    await expect(page.locator(part), part).toBeInViewport({ ratio: 1 });
  }
  await settled(demo);
  const [plain, symplectic, midpoint] = await scores(demo);
  expect(plain).toBeGreaterThan(0.1);
  expect(symplectic).toBeLessThan(0.01);
  expect(midpoint).toBeLessThan(2e-4);
  const bobs = demo.locator(".beside canvas").last();
  const { digest, coloured } = await inkOf(bobs);
  expect(coloured).toBeGreaterThan(100);
  await expect.poll(async () => (await inkOf(bobs)).digest).not.toBe(digest);

  expect(urls.filter((url) => !url.replace(/^blob:/, "").startsWith(site.origin))).toEqual([]);
  const sizes = site.requests.map((path) => gzipSync(built(path)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(750_000);
  // The lesson's demos are below the screen, and wait.
  expect(page.workers()).toHaveLength(1);
});

test("dragging h retrains, and the address restores every setting without adding history", async ({
  page,
  site,
}) => {
  const demo = await open(page, site);
  const [before, entries] = [await drawn(demo), await page.evaluate(() => history.length)];
  const box = await demo.getByRole("slider", { name: /Time between/ }).boundingBox();
  await page.mouse.move(box.x + 0.39 * box.width, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x - 20, box.y + box.height / 2, { steps: 12 });
  await page.mouse.up();
  await demo.getByRole("checkbox", { name: "Show training pairs" }).check();
  await demo.getByRole("button", { name: "Level sets" }).click();
  const model = await exported(demo);
  expect(metadataOf(model).h).toBe(0.05);
  await expectRedrawn(demo, before);
  await expect(demo.locator("code")).toHaveText("shnn train pendulum --h 0.05 --scheme midpoint");
  await expect(page).toHaveURL(/#system=pendulum&h=0.05&scheme=all&view=level-sets&pairs=on&autoplay=on$/);
  expect(await page.evaluate(() => history.length)).toBe(entries);

  await page.reload();
  expect(await exported(demo)).toEqual(model);
  await expect(mainCanvas(demo)).toHaveAccessibleName(/^Level sets/);
});

test("nonsense in the address gets a message, as text, and the page works", async ({ page, site }) => {
  const demo = await open(page, site, "#h=-1&scheme=%3Cimg%20src%3Dx%3E&unknown=1&%");
  await expect(demo.getByRole("alert")).toHaveText(/h is “-1”.*scheme is “<img src=x>”, but must be one of/);
  await drawn(demo);
  await page.evaluate(() => (location.hash = "system=spring"));
  await expect(demo.getByRole("alert")).toHaveCount(0);
  expect(metadataOf(await exported(demo))).toMatchObject({ system: "spring", h: 0.4 });
});

test("a click on the portrait or a drag of the bob starts a new orbit", async ({ page, site }) => {
  const demo = await open(page, site, "#h=0.3");
  await settled(demo);
  const before = await drawn(demo);
  const position = { x: 420, y: 150 };
  await mainCanvas(demo).hover({ position });
  const tip = (await demo.locator(".main .tip").innerText()).replaceAll("−", "-");
  const [q, p, energy] = [/q: (.+)/, /p: (.+)/, /H, true: (.+)/].map((pattern) =>
    Number(pattern.exec(tip)[1]),
  );
  expect(energy).toBeCloseTo(p ** 2 / 2 + 1 - Math.cos(q), 2);
  await mainCanvas(demo).click({ position });
  // The values are those of the nearest point at which the models were evaluated.
  const [startP, startQ] = await startOf(demo);
  expect(Math.max(Math.abs(startP - p), Math.abs(startQ - q))).toBeLessThan((2 * Math.PI) / 40);
  await expectRedrawn(demo, before);

  const box = await demo.locator(".beside .frame").boundingBox();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x, y + 100);
  await page.mouse.down();
  await page.mouse.move(x - 80, y + 80, { steps: 4 });
  await page.mouse.up();
  expect(await startOf(demo)).toEqual([0, expect.closeTo(-Math.PI / 4, 1)]);
});

for (const solver of ["adamw", "lm"]) {
  test(`${solver} can be paused, stepped, reset and reseeded, and ends by itself`, async ({ page, site }) => {
    const demo = await open(
      page,
      site,
      `#solver=${solver}&width=8&samples=400&epochs=20&scheme=midpoint&autoplay=off`,
    );
    const press = (name) => demo.getByRole("button", { name, exact: true }).click();
    const status = demo.locator(".status");
    const first = await hear(page, "shnn-trained");
    expect(first).toMatchObject({ solver, epochs: 20, ending: "finished" });

    await press("Reset");
    await expect(status).toHaveText(/Paused at epoch [01],/);
    const [epoch, picture] = [(await heard(page, "shnn-progress")).at(-1).epoch, await drawn(demo)];
    await press("Step");
    await expect(status).toHaveText(new RegExp(`Paused at epoch ${epoch + 1},`));
    await expectRedrawn(demo, picture);
    await press("Play");
    expect((await hear(page, "shnn-trained", 2)).test_loss).toBe(first.test_loss);
    await press("New seed");
    expect((await hear(page, "shnn-trained", 3)).test_loss).not.toBe(first.test_loss);
  });
}

test("pausing a long run holds it", async ({ page, site }) => {
  const demo = await open(page, site, "#solver=adamw&width=8&epochs=1000000");
  await hear(page, "shnn-progress", 3);
  await demo.getByRole("button", { name: "Pause", exact: true }).click();
  // The model so far comes after any slice that was under way.
  expect(metadataOf(await exported(demo)).training.solver).toBe("adamw");
  const count = (await heard(page, "shnn-progress")).length;
  await page.waitForTimeout(1500);
  expect((await heard(page, "shnn-progress")).length).toBeLessThanOrEqual(count + 1);
});

test("memory is flat over 200 retrains", async ({ page, show }) => {
  // Without a worker, the lab and the pictures share one module, whose memory can be read.
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...args) => (window.instance = await instantiate(...args));
    delete window.Worker;
  });
  const demo = await show('scheme="midpoint" samples="100" width="20"');
  await drawn(demo);
  const devtools = await page.context().newCDPSession(page);
  async function useAfter(count) {
    const wasm = await demo.evaluate(async (element, times) => {
      for (let index = 0; index < times; index++) {
        element.setAttribute("h", `${0.1 + (index % 5) / 20}`);
        await new Promise((resolve) => element.addEventListener("shnn-trained", resolve, { once: true }));
      }
      window.heard = [];
      return window.instance.exports.memory.buffer.byteLength;
    }, count);
    await devtools.send("HeapProfiler.collectGarbage");
    const [{ usedSize }, { nodes }] = [
      await devtools.send("Runtime.getHeapUsage"),
      await devtools.send("Memory.getDOMCounters"),
    ];
    return { wasm, heap: usedSize, nodes };
  }
  const [early, late] = [await useAfter(20), await useAfter(200)];
  test.info().annotations.push({ type: "memory", description: JSON.stringify({ early, late }) });
  // One leaked scene is a quarter of a megabyte.
  expect(late.wasm - early.wasm).toBeLessThan(2 ** 20);
  expect(late.heap - early.heap).toBeLessThan(2 ** 20);
  expect(late.nodes - early.nodes).toBeLessThan(100);
});
