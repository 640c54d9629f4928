// Every reader, on every screen.
import AxeBuilder from "@axe-core/playwright";
import { drawn, expect, expectRedrawn, hear, inkOf, mainCanvas, test } from "./support/fixtures.mjs";
import { exported, metadataOf } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

const violations = async (page) =>
  (await new AxeBuilder({ page }).analyze()).violations.map(({ id, nodes }) => [
    id,
    nodes.map(({ html }) => html),
  ]);

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing in the ${colorScheme} page, its dialog or the standalone file`, async ({
    page,
    site,
  }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.goto(`${site.origin}/#h=x`);
    const demo = page.locator("#hero");
    await drawn(demo);
    await demo.getByText("More").click();
    expect(await violations(page)).toEqual([]);
    await demo.getByRole("button", { name: "Embed" }).click();
    expect(await violations(page)).toEqual([]);
    await page.goto(`${site.origin}/shnn-standalone.html#solver=lm&epochs=2&width=4`);
    await hear(page, "shnn-trained");
    expect(await violations(page)).toEqual([]);
  });
}

test("the figures follow a change of colour scheme", async ({ page, site }) => {
  await page.goto(`${site.origin}/shnn-standalone.html`);
  await settled(page.locator("shnn-demo"));
  const light = await drawn(page.locator("shnn-demo"));
  await page.emulateMedia({ colorScheme: "dark" });
  await expectRedrawn(page.locator("shnn-demo"), light);
});

for (const deviceScaleFactor of [1, 1.5, 2]) {
  test.describe(() => {
    test.use({ deviceScaleFactor });
    test(`each canvas has the screen's pixels at a ratio of ${deviceScaleFactor}`, async ({ page, show }) => {
      await drawn(await show());
      const sizes = await page
        .locator("canvas")
        .evaluateAll((all) => all.map((canvas) => [canvas.width, canvas.getBoundingClientRect().width]));
      expect(sizes.length).toBeGreaterThan(4);
      for (const [pixels, width] of sizes) expect(pixels).toBe(Math.round(width * deviceScaleFactor));
    });
  });
}

test.describe(() => {
  test.use({ viewport: { width: 320, height: 640 }, hasTouch: true });
  test("it fits 320 pixels, and works by touch", async ({ page, site }) => {
    await page.goto(site.origin);
    const demo = page.locator("#hero");
    const before = await drawn(demo);
    await mainCanvas(demo).tap({ position: { x: 190, y: 110 } });
    await expect(demo).toHaveAttribute("start");
    await expectRedrawn(demo, before);
    for (const part of [mainCanvas(demo), ...(await demo.locator(".controls").getByRole("slider").all())])
      await expect(part).toBeInViewport({ ratio: 1 });
    await demo.getByText("More").tap();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  test("a finger drags the bob up its arc, and the page stays", async ({ page, site }) => {
    await page.goto(`${site.origin}/#autoplay=off`);
    const demo = page.locator("#hero");
    await drawn(demo);
    await demo.locator(".beside").evaluate((figure) => figure.scrollIntoView({ block: "center" }));
    const [box, scrolled] = [
      await demo.locator(".beside .frame").boundingBox(),
      await page.evaluate(() => scrollY),
    ];
    const at = (angle) => [
      { x: box.x + box.width / 2 + 80 * Math.sin(angle), y: box.y + box.height / 2 + 80 * Math.cos(angle) },
    ];
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", at(1.2));
    for (const angle of [1.4, 1.6, 1.8, 2, 2.2]) await touch("touchMove", at(angle));
    await touch("touchEnd", []);
    expect(Number((await demo.getAttribute("start")).split(",")[1])).toBeCloseTo(2.2, 1);
    expect(await page.evaluate(() => scrollY)).toBe(scrolled);
  });
});

test("it works by keyboard alone", async ({ page, site }) => {
  await page.goto(`${site.origin}/#h=0.3`);
  const demo = page.locator("#hero");
  await drawn(demo);
  async function tabTo(target) {
    for (
      let presses = 0;
      presses < 30 && !(await target.evaluate((element) => element.matches(":focus")));
      presses++
    ) {
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  }
  await tabTo(mainCanvas(demo));
  await page.keyboard.press("ArrowDown");
  await expect(demo).toHaveAttribute("start", "-0.1571,2");
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await tabTo(demo.getByRole("slider", { name: /Time between/ }));
  await page.keyboard.press("ArrowLeft");
  expect(metadataOf(await exported(demo)).h).toBe(0.29);
  await tabTo(demo.getByRole("button", { name: "Embed" }));
  await page.keyboard.press("Enter");
  await expect(demo.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(demo.getByRole("button", { name: "Embed" })).toBeFocused();
});

test("with reduced motion, nothing moves until it is asked to", async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`${site.origin}/#h=0.3`);
  await settled(page.locator("#hero"));
  const bobs = page.locator("#hero .beside canvas").last();
  const still = await inkOf(bobs);
  await page.waitForTimeout(500);
  expect(await inkOf(bobs)).toEqual(still);
  await page.locator("#hero").getByRole("button", { name: "Play the motion" }).click();
  await expect.poll(() => inkOf(bobs)).not.toEqual(still);
});
