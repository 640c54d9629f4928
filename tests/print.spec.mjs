// On paper, each demo has its figure.
import { root } from "../scripts/shell.mjs";
import { expect, hear, test } from "./support/fixtures.mjs";
import { serve } from "./support/server.mjs";

/** Prints the page, and returns what each demo's figure was just then. */
async function print(page) {
  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      window.printed = [...document.querySelectorAll("shnn-demo")].map(({ shadowRoot }) => {
        const canvas = shadowRoot.querySelector(".main canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const coloured = data.filter((value, at) => at % 4 === 1 && Math.abs(value - data[at - 1]) > 50);
        return { coloured: coloured.length, legend: shadowRoot.querySelectorAll(".legend li").length };
      });
    }),
  );
  await page.pdf({ path: test.info().outputPath("printed.pdf"), preferCSSPageSize: true });
  const figures = await page.evaluate(() => window.printed);
  for (const [index, { coloured, legend }] of figures.entries()) {
    expect(coloured, `the ink of figure ${index}`).toBeGreaterThan(100);
    expect(legend, `the legend of figure ${index}`).toBeGreaterThan(1);
  }
  // Another canvas over the figure would be printed as a white sheet.
  await page.emulateMedia({ media: "print" });
  await expect(page.locator(".main canvas:visible")).toHaveCount(figures.length);
  await page.emulateMedia({ media: "screen" });
  return figures;
}

test("the lesson prints with the figures that the reader has not reached", async ({ page, site }) => {
  await page.goto(`${site.origin}/#h=0.4`);
  await hear(page, "shnn-trained");
  expect(await print(page)).toHaveLength(await page.locator("shnn-demo").count());
  expect(page.workers()).toHaveLength(1);
  await page.locator("section shnn-demo").first().scrollIntoViewIfNeeded();
  await hear(page, "shnn-trained", 2);
});

test("the slides print with ?print-pdf", async ({ page }) => {
  const repository = await serve(root);
  await page.goto(`${repository.origin}/examples/slides.html?print-pdf`);
  await hear(page, "shnn-trained", 2).finally(repository.close);
  expect(await print(page)).toHaveLength(2);
});
