// The element's attributes, methods and events.
import { execFileSync } from "node:child_process";
import { root } from "../scripts/shell.mjs";
import {
  drawn,
  expect,
  expectRedrawn,
  hear,
  heard,
  host,
  reference,
  scores,
  set,
  test,
} from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

test("it trains in a worker, and tells of its progress", async ({ page, show }) => {
  const demo = await show();
  expect((await hear(page, "shnn-trained")).eps_h).toBeLessThan(5.3e-7);
  expect((await heard(page, "shnn-progress")).at(-1)).toMatchObject({ solver: "direct", done: true });
  expect(page.workers()).toHaveLength(1);
  await expect(demo.locator(".legend li")).toHaveText([
    /true/,
    /midpoint modified Hamiltonian/,
    /midpoint corrected to order/,
  ]);
});

test("the status leads with the verdict, and shows its warnings whatever the controls", async ({
  page,
  show,
}) => {
  const demo = await show('scheme="forward-euler" h="0.4"');
  const { verdict, warnings } = await hear(page, "shnn-trained");
  expect((await demo.locator(".status").textContent()).toLowerCase().indexOf(verdict.toLowerCase())).toBe(0);
  expect(warnings.length).toBeGreaterThan(0);
  for (const controls of ["full", "minimal", "none"]) {
    await set(demo, { controls });
    await expect(demo.locator(".warnings li:visible")).toContainText(warnings, { ignoreCase: true });
  }
});

test("the element's script can be imported where there is no DOM, as when a server renders a page", () => {
  const script = `await import("shnn/element"); console.log("imported")`;
  expect(
    execFileSync(process.execPath, ["--input-type=module", "--eval", script], {
      cwd: root,
      encoding: "utf8",
    }),
  ).toBe("imported\n");
});

test("of many quick changes, the last wins and the stale ones are dropped", async ({ page, show }) => {
  const demo = await show('scheme="all"');
  await hear(page, "shnn-trained");
  await demo.evaluate(async (element) => {
    for (let step = 1; step <= 20; step++) {
      element.setAttribute("h", `${step / 50}`);
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  await hear(page, "shnn-trained", 2);
  expect(metadataOf(await exported(demo))).toMatchObject({
    h: 0.4,
    scheme: "midpoint",
    training: { settings: { samples: 2000 } },
  });
  expect(await heard(page, "shnn-trained")).toHaveLength(2);
});

test("train and load work before the element is in a page, and supersede start-up", async ({
  page,
  site,
}) => {
  await page.goto(site.add("/host.html", host("")));
  const outcome = await page.evaluate(
    async (bytes) => {
      const detached = document.createElement("shnn-demo");
      detached.setAttribute("system", "spring");
      const { eps_h } = await detached.train();
      const shown = document.body.appendChild(document.createElement("shnn-demo"));
      shown.setAttribute("h", "0.7");
      await shown.load(new Uint8Array(bytes));
      return { eps_h, energies: await shown.energy([[0, 0, 0, 0]], "raw") };
    },
    [...reference("net-midpoint.safetensors")],
  );
  expect(outcome.eps_h).toBeLessThan(1e-6);
  expect(outcome.energies).toHaveLength(1);
  await drawn(page.locator("shnn-demo"));
  expect(await heard(page, "shnn-trained")).toEqual([]);
});

test("a change of order redraws without retraining", async ({ page, show }) => {
  const demo = await show('scheme="symplectic-euler" order="2"');
  await hear(page, "shnn-trained");
  await settled(demo);
  const [before, [raw, second]] = [await drawn(demo), await scores(demo)];
  expect(raw).toBeCloseTo(0.16, 1);
  expect(second).toBeCloseTo(0.012, 2);
  await demo.getByRole("slider", { name: "Correction order" }).fill("6");
  await expectRedrawn(demo, before);
  await expect.poll(async () => (await scores(demo))[1] ?? Infinity).toBeLessThan(second / 100);
  expect(await heard(page, "shnn-trained")).toHaveLength(1);
});

test("a bad setting gets a message, and the demo goes on without it", async ({ page, show }) => {
  const demo = await show('h="fast" width="1e9"');
  await expect(demo.getByRole("alert")).toHaveText(
    /h is “fast”, but must be a number from 0.001 to 4.*width is “1e9”/,
  );
  await drawn(demo);
  expect(await heard(page, "shnn-error")).toHaveLength(1);
  await expect(demo.evaluate((element) => element.train())).rejects.toThrow(/h is “fast”/);
  await set(demo, { h: "0.5", width: "100" });
  await expect(demo.getByRole("alert")).toHaveCount(0);
});

test("a diverging run is reported, and the next one works", async ({ show }) => {
  const demo = await show('solver="adamw" width="16" learning-rate="1e8"');
  await expect(demo.evaluate((element) => element.train())).rejects.toThrow(
    /diverged.*Lower the learning rate/,
  );
  await expect(demo.getByRole("alert")).toHaveText(/diverged/);
  await expect(demo.locator(".status")).toHaveText("These settings have no model.");
  await expect(demo.locator(".legend li")).toHaveCount(0);
  await set(demo, { "learning-rate": "0.01", epochs: "20" });
  expect(await demo.evaluate((element) => element.train())).toMatchObject({ epochs: 20 });
  await expect(demo.getByRole("alert")).toHaveCount(0);
});

test("bad questions are refused by name", async ({ show }) => {
  const demo = await show('scheme="forward-euler"');
  const ask = (...args) => demo.evaluate((element, given) => element.energy(...given), args);
  await expect(ask([[0, 1]], 4)).rejects.toThrow(/cannot be corrected/);
  await expect(ask([[0, 1, 2]])).rejects.toThrow(/has 3 numbers, and the model needs 2/);
  await expect(ask([[0, NaN]])).rejects.toThrow(/not finite/);
  await expect(ask([[0, 1]], 99)).rejects.toThrow(/is no order/);
  await expect(ask([0, 1])).rejects.toThrow(/list of states/);
  expect(await ask([])).toEqual([]);
  await set(demo, { hamiltonian: "p^2 +" });
  await expect(ask([[0, 1]])).rejects.toThrow(/formula/);
});

test("an orbit that leaves the data stops, and says so", async ({ show }) => {
  const demo = await show('start="3,3"');
  await expect(demo.locator(".notes")).toHaveText(/Orbits stop where they leave the data/);
  await set(demo, { start: "9,0" });
  await expect(demo.locator(".notes")).toHaveText(/start lies outside the region/);
});
