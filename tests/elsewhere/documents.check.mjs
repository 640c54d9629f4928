// The example notebook in JupyterLab, and the example document through Quarto.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { drawn, expect, expectToTrain, hear, test } from "../support/fixtures.mjs";
import { serve } from "../support/server.mjs";
import { withService } from "./service.mjs";

test("the notebook trains in its widget, and Python gets the model", async ({ page }, info) => {
  // A copy, since JupyterLab saves what it runs.
  for (const folder of ["dist", "examples"])
    cpSync(join(root, folder), info.outputPath(folder), { recursive: true });
  const token = randomUUID();
  const offline = [
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  ];
  const flags = [
    "--no-browser",
    "--allow-root",
    `--IdentityProvider.token=${token}`,
    `--notebook-dir=${info.outputPath()}`,
  ];
  await page.setViewportSize({ width: 1280, height: 1150 });
  await withService(
    (port) => ["jupyter-lab", `--port=${port}`, ...flags, ...offline],
    async (origin) => {
      await page.goto(`${origin}/lab/tree/examples/notebook.ipynb?reset&token=${token}`);
      await expect(page.getByText(/\| Idle/)).toBeVisible();
      const run = async (index) => {
        await page.locator(".jp-CodeCell .cm-content").nth(index).click();
        await page.keyboard.press("Control+Enter");
      };
      await run(0);
      await hear(page, "shnn-trained");
      await drawn(page.locator("shnn-demo"));
      // The model reaches the kernel a moment after it is drawn.
      await expect(async () => {
        await run(1);
        await expect(page.locator(".jp-OutputArea").last()).toHaveText(
          /\(1, 0\): 0\.5\d+\s+error of the corrected H: \d\.\de-0[78]/,
          { timeout: 5000 },
        );
      }).toPass();
      await page.screenshot({ path: info.outputPath("jupyter.png") });
    },
  );
});

for (const embeds of [true, false]) {
  test(`the Quarto document trains, with embed-resources: ${embeds}`, async ({ page, site }, info) => {
    cpSync(join(root, "examples", "notes.qmd"), info.outputPath("notes.qmd"));
    cpSync(join(root, "dist", "shnn.js"), info.outputPath("shnn.js"));
    execFileSync("quarto", ["render", "notes.qmd", "--metadata", `embed-resources:${embeds}`], {
      cwd: info.outputPath(),
      stdio: "pipe",
    });
    const folder = await serve(info.outputPath());
    // A document that embeds its resources is served with nothing beside it.
    await page.goto(
      embeds
        ? site.add("/alone/notes.html", readFileSync(info.outputPath("notes.html")))
        : `${folder.origin}/notes.html`,
    );
    await expectToTrain(page.locator("shnn-demo")).finally(folder.close);
    await page.screenshot({ path: info.outputPath("quarto.png") });
  });
}
