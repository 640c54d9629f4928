// A seeded random walk over all that a reader can do in the page. `SHNN_SEED` chooses another.
import fc from "fast-check";
import { expect, reference, test } from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import { drop, press, PROSE, recording, settled } from "./support/reader.mjs";

const STEPS = 300;
/** After this many steps the reader waits, and compares all that the page says of its model. */
const STEPS_TO_A_REST = 10;
const ANSWER_MS = 2000;

const FORMULAS = ["p^2/2 + q^4/4", "p^2/2 - cos(q)", "p^2/2 + 1/q", "p^2/2 + *", "p1^2 + p2^2 + q1^2 + q2^4"];
const BOXES = {
  "Units in a layer": ["1", "12", "many", ""],
  "Learning rate": ["0.01", "1e8", ""],
  Noise: ["0.01", "10", ""],
  Epochs: ["0", "5", ""],
  "Start (p, q)": ["0,0.5", "99,99", "1", ""],
};

const among = (list, chance) => list[chance % list.length];

/** Acts on one of the matching controls that the reader could use now. Returns what it was. */
async function use(locator, chance, act) {
  const control = among(
    await locator.filter({ visible: true }).and(locator.page().locator(":enabled")).all(),
    chance,
  );
  if (!control) return undefined;
  // The page may take the control away first, as when a run ends.
  return act(control).catch((error) => {
    if (error.name !== "TimeoutError") throw error;
  });
}

const SOON = { timeout: ANSWER_MS };
const click = async (control) => {
  const label = await control.evaluate((element) => element.closest("label, button").textContent, null, SOON);
  await control.click(SOON);
  return label;
};

/** Each takes two random numbers, and says what it did. */
function actionsOn(page, demo, files) {
  const choose = (name, values) => (chance) =>
    use(
      demo.getByRole("combobox", { name }),
      0,
      async (list) => `${name} ${await list.selectOption(among(values, chance), SOON)}`,
    );
  const slide = (chance, place) =>
    use(demo.locator(".controls input[type=range]"), chance, async (slider) => {
      for (const key of among(
        [["Home"], ["End"], ["End"], ["Home", "PageUp", "PageUp", "ArrowRight"]],
        place,
      ))
        await slider.press(key, SOON);
      return `slider ${await slider.evaluate((input) => input.closest("label").textContent, null, SOON)}`;
    });
  const tab = (chance) => use(demo.locator(".tabs button"), chance, click);
  const button = (chance) => use(demo.locator(".controls button, input[type=checkbox]"), chance, click);
  const system = choose("System", [
    "pendulum",
    "pendulum",
    "spring",
    "formula",
    "formula",
    "example",
    "double-pendulum",
    "kepler",
  ]);
  async function file(chance) {
    const given = among(files, chance);
    await drop(page.locator("h1"), given);
    return `drop ${given[0]}`;
  }
  return [
    ...[slide, slide, slide, tab, tab, button, button, system, system, file, file],
    choose("Scheme in the loss", ["all", "midpoint", "symplectic-euler", "forward-euler", "exact"]),
    choose("Position", ["x", "x", "y", ""]),
    choose("Position", ["x"]),
    choose("Solver", ["auto", "direct", "lm", "adamw"]),
    (chance) =>
      use(demo.getByLabel("H(p, q)"), 0, (box) =>
        box.fill(among(FORMULAS, chance), SOON).then(() => among(FORMULAS, chance)),
      ),
    async (chance, value) => {
      const [label, values] = among(Object.entries(BOXES), chance);
      await demo.getByLabel(label, { exact: true }).fill(among(values, value));
      await page.keyboard.press("Enter");
      return `${label} ${among(values, value)}`;
    },
    async (x, y) => {
      await demo.locator(".main .frame").click({ position: { x: 60 + (x % 500), y: 20 + (y % 300) } });
      await page.keyboard.press("ArrowUp");
      return "click the figure";
    },
    async (chance) => {
      const fragment = among(
        ["h=1&scheme=all&order=12", "model=missing", "data=example", "h=0&view=poincare"],
        chance,
      );
      await page.evaluate((hash) => (location.hash = hash), fragment);
      return `#${fragment}`;
    },
    async () => {
      await page.reload();
      await demo.getByText("More").click();
      return "reload";
    },
  ];
}

/** Runs in the page: what the reader has in view. */
function inView(demo) {
  const shows = (selector) =>
    [...demo.shadowRoot.querySelectorAll(selector)].some((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return element.checkVisibility({ opacityProperty: true }) && bottom > 0 && top < innerHeight;
    });
  const hasFigure =
    shows(".main[aria-busy=false]:not(.stale) canvas") && shows(".main figcaption:not(:empty)");
  return hasFigure
    ? "figure"
    : shows(".working")
      ? "progress"
      : shows("[role=alert], .reason")
        ? "message"
        : "nothing";
}

/** Lets a short run end, and pauses a long one. Returns whether there is then a model. */
async function rest(demo) {
  await expect(async () => {
    if (/Training on/.test(await demo.locator(".status").textContent()))
      await demo.getByRole("button", { name: "Pause", exact: true }).click(SOON);
    await expect(demo.locator(".status")).toHaveText(/Trained|Opened|Paused|no model/, { timeout: 300 });
    await expect(demo.locator(".working").filter({ hasText: "Opening" })).toBeHidden({ timeout: 300 });
  }).toPass({ timeout: 60_000, intervals: [50] });
  // A section's orbits take long, and its legend is whole from the start.
  if ((await demo.getAttribute("view")) === "poincare")
    await press(demo, "Level sets").catch(() => undefined);
  await settled(demo);
  return !/no model/.test(await demo.locator(".status").textContent());
}

async function expectOneModel(page, demo) {
  const text = (selector) => demo.locator(selector).textContent();
  const { system, formula, snapshots, h, scheme, training } = metadataOf(await exported(demo));
  const [status, command] = [await text(".status"), await text("code")];
  const isOpened = status.includes("Opened");
  const flag = (name) => new RegExp(`--${name} (\\S+)`).exec(command)?.[1];

  if (training) {
    const source = formula ? `--hamiltonian "${formula}"` : (system ?? ".csv");
    expect(command, "the command's source").toContain(source);
    const named = status.includes("of the midpoint fit that comes first") ? "midpoint" : flag("scheme");
    expect([Number(flag("h") ?? h), named ?? scheme]).toEqual([h, scheme]);
    expect([Number(flag("seed") ?? 0), Number(flag("noise") ?? 0)]).toEqual([
      training.settings.seed,
      training.settings.noise ?? 0,
    ]);
    if (!status.includes("Paused"))
      expect(status).toContain(`loss ${training.best.test.toExponential(1).split("e")[0]}`);
  }
  await expect(() => {
    const address = Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1) || "h=0.8"));
    expect(address.model === "local", "the address names an opened model").toBe(isOpened);
    expect(address.hamiltonian).toBe(formula);
    expect(address.data !== undefined).toBe(snapshots !== undefined && !isOpened);
    if (system) expect(address.system || "pendulum").toBe(system);
    if (Number(address.h)) expect(Number(address.h)).toBe(h);
  }).toPass(SOON);

  const view = await demo.getAttribute("view");
  if ((await demo.locator(".reason").isVisible()) || view === "convergence") return;
  const legend = await demo.locator(".legend .name").allTextContents();
  expect(legend.at(-1).toLowerCase(), "the legend's model").toContain(scheme.replace("-", " "));
  expect(legend[0].startsWith("true"), "the legend's truth").toBe(Boolean(system ?? formula));
}

async function expectNoModel(demo) {
  await expect(demo.locator(".legend li")).toHaveCount(0);
  await expect(demo.getByRole("alert").first()).toBeVisible();
  await expect(exported(demo)).rejects.toThrow();
}

test("whatever a reader does, the page answers and describes one model", async ({ page, site }) => {
  test.setTimeout(900_000);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`${site.origin}/#system=spring&h=0.3&noise=0.001&seed=4`);
  const demo = page.locator("#hero");
  const model = await exported(demo);
  const files = [
    ["spring.safetensors", model],
    ["net.safetensors", reference("net-symplectic-euler.safetensors")],
    ["run.csv", recording()],
    ["other run.csv", recording(3)],
    ["cut.safetensors", model.subarray(0, 900)],
    ["notes.txt", PROSE],
    ["sheet.xlsx", "PK\x03\x04 and no more"],
    ["photo.jpg", Buffer.alloc(300, 0xff)],
  ];
  await demo.getByText("More").click();

  const actions = actionsOn(page, demo, files);
  const numbers = fc.noBias(fc.tuple(fc.nat(), fc.nat(), fc.nat()));
  const [done, counts] = [[], { figure: 0, progress: 0, message: 0, models: 0, failures: 0 }];
  for (const [choice, ...chances] of fc.sample(numbers, {
    seed: Number(process.env.SHNN_SEED ?? 1),
    numRuns: 3 * STEPS,
  })) {
    const did = await among(actions, choice)(...chances);
    if (did === undefined) continue;
    done.push(did);
    await test.step(`${done.length}: ${done.slice(-5).join(" → ")}`, async () => {
      let seen;
      await expect
        .poll(async () => (seen = await demo.evaluate(inView)), { ...SOON, intervals: [50] })
        .not.toBe("nothing");
      counts[seen] += 1;
      if (done.length % STEPS_TO_A_REST > 0) return;
      const hasModel = await rest(demo);
      counts[hasModel ? "models" : "failures"] += 1;
      await (hasModel ? expectOneModel(page, demo) : expectNoModel(demo));
    });
    if (done.length === STEPS) break;
  }
  test.info().annotations.push({ type: "seen", description: JSON.stringify(counts) });
  expect(done).toHaveLength(STEPS);
  expect(counts.models).toBeGreaterThan(STEPS / STEPS_TO_A_REST / 3);
});
