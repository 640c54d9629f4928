// Nothing is lost by a wrong file, and nothing of one model is shown as another's.
import { readFileSync, writeFileSync } from "node:fs";
import { drawn, expect, hear, heard, inkOf, mainCanvas, set, shnn, test } from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import { drop, press, PROSE, recording, settled, sight } from "./support/reader.mjs";

test.use({ reducedMotion: "reduce" });

const position = (demo) => demo.getByRole("combobox", { name: "Position" });

async function open(page, site, fragment) {
  await page.goto(`${site.origin}/#${fragment}`);
  return page.locator("#hero");
}

/** The words of the command on show, for arguments that hold no quotes of their own. */
const wordsOf = async (demo) =>
  (await demo.locator("code").textContent()).match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));

test("a refused file changes nothing: not a paused run, a formula or chosen columns", async ({
  page,
  site,
}) => {
  const demo = await open(page, site, "hamiltonian=p^2%2Bq^4&solver=adamw&width=8&epochs=1000000&order=raw");
  async function expectRefusals() {
    const [before, status] = [await sight(demo), await demo.locator(".status").textContent()];
    for (const file of [
      ["wrong.safetensors", PROSE],
      ["notes.txt", PROSE],
      ["sheet.xlsx", "PK\x03\x04"],
    ]) {
      // Far down the lesson, where no demo is.
      await page.locator("footer").scrollIntoViewIfNeeded();
      await drop(page.locator("footer"), file);
      await expect(demo.getByRole("alert")).toHaveText(new RegExp(`^“${file[0]}” was not opened`));
      await expect(demo.getByRole("alert")).toBeInViewport();
    }
    await expect(demo.getByRole("alert")).not.toHaveText(/model/);
    const after = await sight(demo);
    expect({ ...after, words: after.words.slice(1) }).toEqual(before);
    await expect(demo.locator(".status")).toHaveText(status);
  }
  await expect(demo.locator(".status")).toHaveText(/epoch \d\d/);
  await press(demo, "Pause");
  await expectRefusals();

  await drop(page.locator("h1"), ["run.csv", recording()]);
  await position(demo).selectOption("x");
  await expectRefusals();
  await drop(page.locator("h1"), ["next.csv", recording(3)]);
  await expect(demo.locator("code")).toHaveText("shnn train next.csv --q x");
  await demo.getByLabel("System").selectOption("formula");
  await expect(demo.getByLabel("H(p, q)")).toHaveValue("p^2+q^4");
});

test("a table with no position chosen shows no model, and asks at the picker", async ({ page, site }) => {
  const demo = await open(page, site, "system=double-pendulum&view=level-sets&order=raw");
  await drawn(demo);
  await drop(page.locator("h1"), ["run.csv", recording()]);
  await expect(position(demo)).toHaveAttribute("aria-invalid", "true");
  await expect(demo.locator(".roles").getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(demo.getByRole("alert")).not.toHaveText(/--/);
  expect((await inkOf(mainCanvas(demo))).coloured).toBe(0);
  await expect(demo.locator(".status")).toHaveText("These settings have no model.");
  await expect(demo.getByRole("button", { name: "Poincaré section" })).toBeHidden();
  await position(demo).selectOption("x");
  expect((await hear(page, "shnn-trained")).data.rows).toBe(400);
});

test("the shown command remakes a recording's model, also once that is saved and opened", async ({
  page,
  site,
}, info) => {
  const demo = await open(page, site, "");
  const name = "run 1 (good).csv";
  writeFileSync(info.outputPath(name), recording());
  await drop(page.locator("h1"), [name, recording()]);
  await position(demo).selectOption("x");
  const model = await exported(demo);
  async function expectRemade(table) {
    const words = (await wordsOf(demo))
      .slice(1)
      .map((word) => (word === table ? info.outputPath(name) : word));
    const { test_loss, h } = JSON.parse(shnn(...words, "--json", "-o", info.outputPath("model")));
    expect(h).toBeCloseTo(metadataOf(model).h, 9);
    expect(test_loss / metadataOf(model).training.best.test).toBeCloseTo(1, 2);
  }
  await expectRemade(name);
  await drop(page.locator("h1"), ["saved.safetensors", model]);
  await expect(demo.locator(".status")).toHaveText(/Opened saved/);
  await expectRemade("DATA.csv");
  await press(demo, "Train");
  await expect(demo.getByRole("alert")).toHaveText(/does not hold the data.*open that table/);
  expect(await exported(demo)).toEqual(model);
});

test("the address and the command follow a model from disk, and Train remakes it", async ({
  page,
  site,
}, info) => {
  const flags = ["--solver", "adamw", "--epochs", "10"];
  shnn(
    "train",
    "spring",
    ..."--h 0.2 --width 12 --noise 0.01 --seed 5".split(" "),
    ...flags,
    "-o",
    info.outputPath("first"),
  );
  shnn("train", "spring", "--resume", info.outputPath("first"), ...flags, "-o", info.outputPath("model"));
  const demo = await open(page, site, "start=0,1");
  await drop(page.locator("h1"), ["model", readFileSync(info.outputPath("model"))]);
  await expect(demo.locator("code")).toHaveText(
    /spring --h 0.2 .*--width 12 .*--epochs 20 .*--noise 0.01 --seed 5/,
  );
  await expect(page).toHaveURL(/#system=spring&h=0.2&.*noise=0.01&seed=5&.*model=local&autoplay=on$/);

  await press(demo, "Copy the command");
  await expect(demo.locator(".command button")).toHaveText("Copied");
  await demo.getByText("More").click();
  await demo.getByLabel("Pairs", { exact: true }).press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(demo.getByLabel("Pairs", { exact: true })).toHaveValue(
    await demo.locator("code").textContent(),
  );

  const remade = {
    system: "spring",
    h: 0.2,
    training: { epochs: 20, settings: { noise: 0.01, seed: 5, width: 12 } },
  };
  await page.reload();
  await expect(demo.getByRole("alert")).toHaveText(/a link cannot hold/);
  expect(metadataOf(await exported(demo))).toMatchObject(remade);
  await drop(page.locator("h1"), ["model", readFileSync(info.outputPath("model"))]);
  await expect(demo.locator(".status")).toHaveText(/Opened/);
  await press(demo, "Train");
  await expect(demo.locator(".status")).toHaveText(/Trained here/);
  expect(metadataOf(await exported(demo))).toMatchObject(remade);
});

test("any run that takes epochs has the player, and watching has a way back", async ({ page, show }) => {
  const demo = await show('learning-rate="0.01" width="8"');
  await press(demo, "Pause");
  await expect(demo.locator(".working")).toHaveText(/Paused at epoch/);
  await press(demo, "Solve at once");
  expect(await hear(page, "shnn-trained")).toMatchObject({ solver: "direct" });
  await expect(demo.locator(".player")).toBeHidden();
  await expect(demo.getByRole("button", { name: "Watch it learn" })).toBeVisible();
});

test("the order's slider offers the orders that the model has", async ({ show }) => {
  const demo = await show('scheme="midpoint" order="2"');
  const slider = demo.getByRole("slider", { name: "Correction order" });
  await settled(demo);
  await slider.press("ArrowRight");
  await expect(demo).toHaveAttribute("order", "4");
  await set(demo, { scheme: "symplectic-euler" });
  await settled(demo);
  await slider.press("ArrowRight");
  await expect(demo).toHaveAttribute("order", "5");
  await set(demo, { scheme: "forward-euler" });
  await expect(slider).toBeDisabled();
});

test("quick arrow keys add up", async ({ show }) => {
  const demo = await show('start="0,1"');
  await settled(demo);
  await mainCanvas(demo).evaluate((canvas) => {
    for (let count = 0; count < 6; count++)
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
  });
  expect(Number((await demo.getAttribute("start")).split(",")[0])).toBeCloseTo(6 * 0.05 * Math.PI, 2);
});

test("a bad value is named by its box, beside it", async ({ page, show }) => {
  const demo = await show();
  await demo.getByText("More").click();
  await demo.getByLabel("Units in a layer").fill("lots");
  await page.keyboard.press("Tab");
  await expect(demo.locator(".more").getByRole("alert")).toHaveText(
    /^Units in a layer is “lots”, but must be a whole number/,
  );
  await expect(demo.getByLabel("Units in a layer")).toHaveValue("lots");
  expect(await heard(page, "shnn-error")).toHaveLength(1);
});
