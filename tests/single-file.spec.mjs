// The downloaded file is the figure on screen: for each kind of source, in every view, also after a reload.
import { VIEWS } from "../web/element/attributes.ts";
import { expect, heard, mainCanvas, set, test } from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import {
  downloadSingleFile,
  drop,
  openEmbedDialog,
  press,
  recording,
  settled,
  sight,
} from "./support/reader.mjs";

test.use({ reducedMotion: "reduce" });

const position = (demo) => demo.getByRole("combobox", { name: "Position" });

/** Each has the address of its page, what the reader does there, and what the dialog must say of the file. */
const SOURCES = {
  "three schemes, with noise and pairs": [
    "h=0.5&scheme=all&noise=0.002&seed=3&width=40&samples=400&pairs=on&order=4&view=unstructured",
  ],
  "a formula": ["hamiltonian=p^2/2%2Bq^2/4&region=-1:1&h=0.3&order=4&view=error-map"],
  "the example recording": ["data=example&pairs=on&view=misfit"],
  "a recording from a URL": ["data=spring.csv&q=x", undefined, /every row and column of spring.csv/],
  "the reader's own recording": [
    "",
    async (demo) => {
      await drop(demo.locator(".main"), ["my run.csv", recording()]);
      await position(demo).selectOption("x");
    },
    /every row and column of my run.csv/,
  ],
  "an opened model of a recording": [
    "data=spring.csv&q=x",
    async (demo) => drop(demo.locator(".main"), ["mine.safetensors", await exported(demo)]),
    /some rows of your data/,
  ],
  "the double pendulum that ships": ["system=double-pendulum&order=raw&plane=2&view=level-sets"],
  "a run that is paused": [
    "solver=adamw&width=8&samples=200&epochs=100000&order=raw&pairs=on&view=loss",
    async (demo) => {
      await expect(demo.locator(".status")).toHaveText(/epoch \d\d/);
      await press(demo, "Pause");
    },
    /Training has not ended/,
  ],
};

for (const [name, [fragment, prepare, contents = /^$/]] of Object.entries(SOURCES)) {
  test(`the single file matches the page for ${name}`, async ({ page, site, context }, info) => {
    test.slow();
    site.add("/spring.csv", recording());
    await page.goto(`${site.origin}/shnn-standalone.html#${fragment}`);
    const demo = page.locator("shnn-demo");
    await prepare?.(demo);
    await expect(demo.locator(".legend li").first()).toBeVisible();
    if (name.includes("opened")) await expect(demo.locator(".status")).toHaveText(/Opened mine/);
    const seen = await sight(demo);
    expect(seen.ink.coloured).toBeGreaterThan(50);
    const dialog = await openEmbedDialog(demo);
    await expect(dialog.locator(".contents")).toHaveText(contents);
    const url = await downloadSingleFile(page, dialog, info.outputPath("demo.html"));

    const file = await context.newPage();
    await context.setOffline(true);
    await file.goto(url);
    const copy = file.locator("shnn-demo");
    expect(await sight(copy)).toEqual(seen);

    for (const each of [demo, copy]) {
      await press(each, "Phase portrait");
      await settled(each);
      await mainCanvas(each).click({ position: { x: 380, y: 180 } });
    }
    await expect(file).toHaveURL(/start=/);
    await file.reload();
    for (const view of Object.keys(VIEWS)) {
      await Promise.all([demo, copy].map((each) => set(each, { view })));
      const [original, saved] = await Promise.all([demo, copy].map(sight));
      expect(saved, view).toEqual(original);
    }
    expect(await exported(copy)).toEqual(await exported(demo));
  });
}

test("a download during training holds the run of its title, and the file can train on", async ({
  page,
  site,
}, info) => {
  await page.goto(`${site.origin}/shnn-standalone.html`);
  const demo = page.locator("shnn-demo");
  await settled(demo);
  const dialog = await openEmbedDialog(demo);
  await set(demo, { system: "spring", solver: "adamw", width: "8", epochs: "1000000" });
  await page.goto(await downloadSingleFile(page, dialog, info.outputPath("demo.html")));
  await expect(page).toHaveTitle("Learning a Hamiltonian: Spring");
  expect(metadataOf(await exported(demo))).toMatchObject({ system: "spring", training: { solver: "adamw" } });
  await expect(demo.locator(".status")).toHaveText(/saved during training, at epoch \d+/);
  expect(await heard(page, "shnn-progress")).toEqual([]);
  await press(demo, "Train");
  await expect(demo.locator(".status")).toHaveText(/Training on the CPU/);
});
