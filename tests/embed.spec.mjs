// The Embed dialog, and settings from a framing page.
import { drawn, expect, hear, heard, mainCanvas, reference, scores, set, test } from "./support/fixtures.mjs";
import { exported, metadataOf, pick, withMetadata } from "./support/models.mjs";
import { downloadSingleFile, openEmbedDialog } from "./support/reader.mjs";

const HOSTILE = `</script></title><!--"'><img src=x onerror="window.ran=1">&amp; $& $'`;

async function openDownload(page, dialog, path) {
  const url = await downloadSingleFile(page, dialog, path);
  await page.context().setOffline(true);
  await page.goto(url);
  await hear(page, "shnn-loaded");
}

test("the link and both snippets bring back the settings and the view", async ({ page, site, show }) => {
  const demo = await show(
    'system="spring" scheme="midpoint" h="0.7" order="4" view="level-sets" controls="minimal" start="0.5,-1"',
  );
  const model = await exported(demo);
  const dialog = await openEmbedDialog(demo);
  await expect(dialog.getByRole("alert")).toHaveText(/Students could not open.*localhost.*one HTML file/);
  const [link, iframe, element] = await Promise.all(
    ["Link", "Iframe", "Element"].map((name) => dialog.box(name).inputValue()),
  );
  await dialog.box("Base URL").fill("https://example.edu/~me/shnn");
  await expect(dialog.getByRole("alert", { includeHidden: true })).toBeEmpty();
  await expect(dialog.box("Link")).toHaveValue(link.replace(site.origin, "https://example.edu/~me/shnn"));
  const copy = dialog.locator(".snippet button").first();
  await copy.click();
  await expect(copy).toHaveText("Copied");
  await set(demo, { h: "0.6" });
  await expect(copy).toHaveText("Copy");
  for (const name of ["192.168.1.7:8080", "10.0.0.2", "172.20.1.1", "[fd00::1]", "lab.local", "physics"]) {
    await dialog.box("Base URL").fill(`http://${name}/shnn/`);
    await expect(dialog.getByRole("alert"), name).toHaveText(/only inside your own network/);
  }
  await dialog.box("Base URL").fill("javascript:alert(1)");
  await expect(dialog.getByRole("alert")).toHaveText(/must begin with https/);
  await expect(dialog.box("Iframe")).not.toHaveValue(/javascript/);

  for (const [url, scope] of [
    [link, page],
    [site.add("/a.html", iframe), page.frameLocator("iframe")],
    [site.add("/b.html", element), page],
  ]) {
    await page.goto(url);
    const copy = scope.locator("shnn-demo");
    await expect(mainCanvas(copy)).toHaveAccessibleName(/^Level sets.*corrected to order 4.*start at 0.5,-1/);
    expect(await exported(copy)).toEqual(model);
  }
});

for (const [width, controls] of [
  [600, "minimal"],
  [600, "full"],
  [360, "minimal"],
  [360, "full"],
]) {
  test(`the iframe has its figure and main controls in view at ${width} px, with ${controls} controls`, async ({
    page,
    site,
    show,
  }) => {
    const demo = await show(`h="0.4" scheme="all" controls="${controls}"`);
    const iframe = await (await openEmbedDialog(demo)).box("Iframe").inputValue();
    await page.setViewportSize({ width, height: 900 });
    await page.goto(site.add("/course.html", `<body style="margin: 0">${iframe}`));
    const framed = page.frameLocator("iframe").locator("shnn-demo");
    await drawn(framed);
    await expect(framed.locator(".main")).toBeInViewport({ ratio: 1 });
    for (const name of [/Time between/, "Correction order"])
      await expect(framed.getByRole("slider", { name })).toBeInViewport({ ratio: 1 });
  });
}

test("a model with a URL goes into the snippets, and one without gets a warning", async ({
  page,
  site,
  show,
}) => {
  const url = site.add("/models/net.safetensors", reference("net-midpoint.safetensors"));
  const demo = await show('model="models/net.safetensors"');
  await hear(page, "shnn-loaded");
  await expect((await openEmbedDialog(demo)).box("Element")).toHaveValue(new RegExp(`model="${url}"`));
  await page.keyboard.press("Escape");

  await pick(demo, reference("net-symplectic-euler.safetensors"));
  await hear(page, "shnn-loaded", 2);
  const dialog = await openEmbedDialog(demo);
  await dialog.box("Base URL").fill("https://example.edu/");
  await expect(dialog.getByRole("alert")).toHaveText(/Students could not open this model.*one HTML file/);
  await expect(dialog.box("Element")).toHaveValue(/model="local"/);
});

test("the downloaded file holds all three models, works offline, and can copy itself", async ({
  page,
  site,
}, info) => {
  await page.goto(`${site.origin}/#h=0.4`);
  const demo = page.locator("shnn-demo").first();
  await hear(page, "shnn-trained");
  const [model, errors] = [await exported(demo), await scores(demo)];
  for (const name of ["first.html", "second.html"]) {
    await openDownload(page, await openEmbedDialog(demo), info.outputPath(name));
    expect(await exported(demo)).toEqual(model);
    // The file measures its errors afresh, so they may differ by the rounding of H, which is of order one.
    expect(await scores(demo)).toEqual(errors.map((error) => expect.closeTo(error, 15)));
    expect(await heard(page, "shnn-trained")).toEqual([]);
  }
  await demo.getByRole("slider", { name: /Time between/ }).fill("0.3");
  expect((await hear(page, "shnn-trained")).eps_h).toBeLessThan(1e-6);
  expect(await scores(demo)).toHaveLength(3);
});

test("a hostile title, URL or model stays text in the snippets and the file", async ({
  page,
  site,
  show,
}, info) => {
  const file = withMetadata(reference("net-midpoint.safetensors"), {
    format: 1,
    scheme: "midpoint",
    h: 0.3,
    system: HOSTILE,
  });
  site.add("/net", file);
  const demo = await show();
  await demo.evaluate((element, text) => element.load(`net?${text}`), HOSTILE);
  const dialog = await openEmbedDialog(demo);
  await dialog.box("Title").fill(HOSTILE);
  const parsed = async (name) =>
    page.evaluate(
      (html) => {
        const { body } = new DOMParser().parseFromString(`<body>${html}`, "text/html");
        return [...body.querySelectorAll("*")].map((node) => [
          node.localName,
          node.title,
          ...node.getAttributeNames(),
        ]);
      },
      await dialog.box(name).inputValue(),
    );
  expect(await parsed("Iframe")).toEqual([["iframe", HOSTILE, "src", "width", "height", "title"]]);
  expect(await parsed("Element")).toEqual([
    ["script", "", "src"],
    ["shnn-demo", "", "model", "controls"],
  ]);

  await openDownload(page, dialog, info.outputPath("demo.html"));
  await expect(page).toHaveTitle(HOSTILE);
  expect(metadataOf(await exported(demo)).system).toBe(HOSTILE);
  await expect(page.locator("img")).toHaveCount(0);
  await expect(page.locator("script")).toHaveCount(1);
});

test("a framing page sets attributes by message, and nothing else", async ({ page, site }) => {
  const listen = "<script>told = []; onmessage = ({ data }) => told.push(data)</script>";
  await page.goto(
    site.add(
      "/course.html",
      `${listen}<iframe src="shnn-standalone.html" sandbox="allow-scripts" width="900" height="700"></iframe>`,
    ),
  );
  const demo = page.frameLocator("iframe").locator("shnn-demo");
  const post = (message) => page.evaluate((data) => frames[0].postMessage(data, "*"), message);
  await drawn(demo);
  for (const noise of [null, "text", 7, { shnn: null }, { h: 0.9 }]) await post(noise);
  await post({
    shnn: {
      system: "spring",
      h: 0.25,
      pairs: true,
      onclick: "window.ran = 1",
      style: "color: red",
      seed: {},
    },
  });
  await expect(demo).toHaveAttribute("h", "0.25");
  expect(await demo.evaluate((element) => element.getAttributeNames())).toEqual(["system", "h", "pairs"]);
  expect(metadataOf(await exported(demo))).toMatchObject({ system: "spring", h: 0.25 });
  await expect.poll(() => page.evaluate(() => window.told)).toContainEqual({ type: "shnn-trained" });

  await demo.evaluate(() => postMessage({ shnn: { system: "kepler" } }, "*"));
  await post({ shnn: { samples: 1e9, pairs: null } });
  await expect(demo.getByRole("alert")).toHaveText(
    /samples is “1000000000”, but must be a whole number from 10 to 100000/,
  );
  expect(
    await demo.evaluate((element) => [element.getAttribute("system"), element.hasAttribute("pairs")]),
  ).toEqual(["spring", false]);
});
