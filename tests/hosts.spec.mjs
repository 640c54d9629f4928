// The places where course material lives. In each, a model trains and is drawn.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/shell.mjs";
import { CLASSROOM } from "./support/browser.mjs";
import {
  built,
  drawn,
  expect,
  expectRedrawn,
  expectToTrain,
  hear,
  heard,
  host,
  inkOf,
  mainCanvas,
  set,
  test,
} from "./support/fixtures.mjs";
import { settled } from "./support/reader.mjs";
import { serve } from "./support/server.mjs";

const DEMO = "<shnn-demo></shnn-demo>";
const firstDemo = (page) => page.locator("shnn-demo").first();
/** The same server under another name, which makes it another origin. */
const renamed = (url, name) => url.replace("127.0.0.1", name);
const framed = (src, more = "") =>
  `<iframe src="${src}" width="1000" height="700" title="Demo" ${more}></iframe>`;

/** Counts the frames that the page asks for and the messages that it sends to workers. */
const countWork = (page) =>
  page.addInitScript(() => {
    window.work = 0;
    for (const [owner, name] of [
      [window, "requestAnimationFrame"],
      [Worker.prototype, "postMessage"],
    ]) {
      const original = owner[name];
      owner[name] = function (...args) {
        window.work += 1;
        return original.apply(this, args);
      };
    }
  });

async function expectIdle(page) {
  const workInASecond = () =>
    page.evaluate(
      () =>
        new Promise((resolve) => setTimeout((before) => resolve(window.work - before), 1000, window.work)),
    );
  await expect.poll(workInASecond).toBe(0);
}

test("a course page that allows only a plain iframe", async ({ page, site }) => {
  const src = `${renamed(site.origin, "localhost")}/shnn-standalone.html#h=0.8&amp;controls=minimal`;
  await page.goto(site.add("/course.html", framed(src)));
  const demo = firstDemo(page.frameLocator("iframe"));
  await expect(demo).toHaveAttribute("h", "0.8");
  await expectToTrain(demo);
});

test("an uploaded file with no siblings, of at most 1.5 MB", async ({ page, site }) => {
  const file = built("shnn-standalone.html");
  expect(file.length).toBeLessThanOrEqual(1.5e6);
  await page.goto(site.add("/files/17/view.html", file));
  await expectToTrain(firstDemo(page));
  await page.evaluate(() => (location.hash = "system=double-pendulum"));
  await hear(page, "shnn-loaded");
  expect(site.requests).toEqual(["/files/17/view.html"]);
});

for (const name of ["shnn-standalone.html", "index.html"]) {
  test(`file://, offline: ${name}`, async ({ page, context }) => {
    await context.setOffline(true);
    await page.goto(pathToFileURL(join(root, "dist", name)).href);
    await expectToTrain(firstDemo(page));
    expect(page.workers()).toHaveLength(1);
  });
}

test("a sub-path", async ({ page }) => {
  const site = await serve(undefined, "/~user/course/");
  await page.goto(`${site.origin}/~user/course/`);
  await expectToTrain(firstDemo(page)).finally(site.close);
  expect(site.requests.filter((path) => !path.startsWith("/~user/course/"))).toEqual([]);
});

test("shnn.js from a second origin, without CORS", async ({ page, site }) => {
  await page.goto(site.add("/host.html", host(DEMO, `${renamed(site.origin, "localhost")}/shnn.js`)));
  await expectToTrain(firstDemo(page));
  expect(page.workers()).toHaveLength(1);
});

for (const name of ["shnn-standalone.html", "index.html"]) {
  test(`a sandboxed iframe: ${name}`, async ({ page, site }) => {
    await page.goto(site.add("/course.html", framed(name, 'sandbox="allow-scripts"')));
    await expectToTrain(firstDemo(page.frameLocator("iframe")));
  });
}

test("a worker that fails without a word", async ({ page, show }) => {
  await page.addInitScript(() => (Worker.prototype.postMessage = () => undefined));
  await expectToTrain(await show());
  await expect.poll(() => page.workers()).toHaveLength(0);
});

test("static hosting, with no isolation and no wasm type", async ({ page, site }) => {
  await page.goto(site.origin);
  await expectToTrain(firstDemo(page));
  expect(await page.evaluate(() => [crossOriginIsolated, typeof SharedArrayBuffer])).toEqual([
    false,
    "undefined",
  ]);
});

test.describe("a content security policy", () => {
  const under = (page, site, policy) =>
    page.goto(
      site.add("/host.html", host(DEMO), {
        "content-security-policy": `default-src 'none'; img-src data:; ${policy}`,
      }),
    );

  test("that allows wasm and a blob worker", async ({ page, site }) => {
    await page.addInitScript(() =>
      addEventListener("securitypolicyviolation", ({ type }) => window.heard.push({ type })),
    );
    await under(page, site, "script-src 'self' 'wasm-unsafe-eval'; worker-src blob:");
    await expectToTrain(firstDemo(page));
    expect(page.workers()).toHaveLength(1);
    expect(await heard(page, "securitypolicyviolation")).toEqual([]);
  });

  test("that allows no worker", async ({ page, site }) => {
    await under(page, site, "script-src 'self' 'wasm-unsafe-eval'");
    await expectToTrain(firstDemo(page));
    expect(page.workers()).toHaveLength(0);
    // A run that would take hours leaves the page its turns, and gives way to the next.
    await set(firstDemo(page), { solver: "adamw", width: "8", epochs: "1000000" });
    await expect(firstDemo(page).locator(".status")).toHaveText(/Training on the CPU: epoch \d\d/);
    await set(firstDemo(page), { epochs: "5" });
    await expect(firstDemo(page).locator(".status")).toHaveText(/5 epochs of adamw/);
  });

  test("that allows no wasm", async ({ page, site }) => {
    await under(page, site, "script-src 'self'");
    await expect(firstDemo(page).getByRole("alert")).toHaveText(/needs WebAssembly.*'wasm-unsafe-eval'/);
  });
});

test("plain HTTP on a classroom network", async ({ page, site }) => {
  await page.goto(renamed(site.origin, CLASSROOM));
  expect(await page.evaluate(() => [isSecureContext, "gpu" in navigator, "clipboard" in navigator])).toEqual([
    false,
    false,
    false,
  ]);
  await expectToTrain(firstDemo(page));
  await firstDemo(page).getByRole("button", { name: "Embed" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("textbox", { name: "Title" }).fill("");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveValue(
    new RegExp(`^http://${CLASSROOM}.*h=0.3`),
  );
});

test("six demos on one page", async ({ page, site }) => {
  await countWork(page);
  await page.addInitScript(() => {
    const compile = WebAssembly.compile;
    WebAssembly.compile = (bytes) => window.heard.push({ type: "compile" }) && compile(bytes);
  });
  const steps = ["0.1", "0.15", "0.2", "0.25", "0.4", "0.5"];
  const six = steps
    .map((h) => `<shnn-demo h="${h}" view="phase-portrait" controls="none" autoplay></shnn-demo>`)
    .join("");
  const grid = `<div style="display: grid; grid: none / 1fr 1fr 1fr; margin: 2000px 0; --shnn-height: 160px">${six}</div>`;
  await page.goto(site.add("/host.html", host(grid)));
  await expectIdle(page);
  expect(page.workers()).toHaveLength(0);

  await page.locator("body > div").scrollIntoViewIfNeeded();
  await hear(page, "shnn-trained", 6);
  const demos = await page.locator("shnn-demo").all();
  await Promise.all(demos.map(settled));
  const pictures = await Promise.all(demos.map((demo) => drawn(demo)));
  expect(new Set(pictures).size).toBe(6);
  await expectToTrain(demos[0]);
  expect(await drawn(demos[1])).toBe(pictures[1]);
  expect(await heard(page, "compile")).toHaveLength(1);
  expect(site.requests).toEqual(["/host.html", "/shnn.js"]);

  // Off screen, neither the motion nor a long run goes on.
  await set(demos[2], { solver: "adamw", width: "8", epochs: "1000000" });
  await expect.poll(async () => (await heard(page, "shnn-progress")).at(-1).solver).toBe("adamw");
  await page.evaluate(() => scrollTo(0, 0));
  await expectIdle(page);
  expect(page.workers()).toHaveLength(6);
  await demos[2].evaluate((element) => element.remove());
  await expect.poll(() => page.workers()).toHaveLength(5);
});

test("a demo in view is idle once drawn, and comes back after removal", async ({ page, show }) => {
  await countWork(page);
  const demo = await show();
  await settled(demo);
  const picture = await drawn(demo);
  await expectIdle(page);
  const element = await demo.elementHandle();
  await element.evaluate((removed) => removed.remove());
  await expect.poll(() => page.workers()).toHaveLength(0);
  await element.evaluate((removed) => document.body.append(removed));
  await settled(demo);
  expect(await drawn(demo)).toBe(picture);
});

for (const [name, markup, reveal] of [
  ["a collapsed section", `<details><summary>Demo</summary>${DEMO}</details>`, (box) => (box.open = true)],
  ["a hidden tab", `<div style="display: none">${DEMO}</div>`, (box) => (box.style.display = "")],
]) {
  test(name, async ({ page, site }) => {
    await countWork(page);
    await page.goto(site.add("/host.html", host(markup)));
    await expectIdle(page);
    expect((await inkOf(mainCanvas(firstDemo(page)))).coloured).toBe(0);
    await page.locator("body > :first-child").evaluate(reveal);
    await expectToTrain(firstDemo(page));
  });
}

test("a host with its own CSS, history and keys", async ({ page, site }) => {
  const css =
    "<style>* { font: italic 40px serif; color: red; letter-spacing: 9px } canvas, label { display: none }</style>";
  const own =
    '<p class="status">Host</p><div style="height: 3000px"></div><script>onkeydown = (event) => (window.key = event.key)</script>';
  await page.goto(`${site.add("/host.html", host(css + DEMO + own))}#h=0.1`);
  const demo = firstDemo(page);
  const entries = await page.evaluate(() => history.length);
  await expectToTrain(demo);
  await expect(demo.locator(".legend .name").first()).toHaveCSS("font-size", "14px");
  await expect(demo.locator(".legend .name").first()).toHaveCSS("letter-spacing", "normal");
  await expect(page.locator("body > p")).toHaveCSS("margin-top", "40px");

  await demo.getByRole("slider", { name: /Time between/ }).fill("0.5");
  await hear(page, "shnn-trained", 2);
  expect(await page.evaluate(() => [history.length, location.hash])).toEqual([entries, "#h=0.1"]);
  await mainCanvas(demo).click();
  await page.keyboard.press("ArrowRight");
  expect(await page.evaluate(() => window.key)).toBe("ArrowRight");
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(100);
});

test("CSS variables theme a demo, also after it is drawn", async ({ page, show }) => {
  const demo = await show();
  await hear(page, "shnn-trained");
  const before = await drawn(demo);
  await demo.evaluate((element) =>
    element.style.setProperty("--shnn-midpoint-corrected", "oklch(62.8% 0.2577 29.23)"),
  );
  await expectRedrawn(demo, before);
  const sample = demo.locator(".legend canvas").last();
  expect(
    await sample.evaluate((canvas) => [...canvas.getContext("2d").getImageData(15, 5, 1, 1).data]),
  ).toEqual([255, 0, 0, 255]);
});

test.describe("the examples", () => {
  let repository;
  test.beforeAll(async () => (repository = await serve(root)));
  test.afterAll(() => repository.close());

  test("reveal.js scales its slides, and leaves one behind", async ({ page }) => {
    await countWork(page);
    await page.setViewportSize({ width: 900, height: 520 });
    await page.goto(`${repository.origin}/examples/slides.html#/1`);
    const demo = firstDemo(page);
    await expectToTrain(demo);
    const canvas = mainCanvas(demo);
    const [box, own] = [
      await canvas.boundingBox(),
      await canvas.evaluate(({ clientWidth, width }) => ({ clientWidth, width })),
    ];
    expect(box.width / own.clientWidth).toBeLessThan(0.9);
    expect(own.width).toBe(Math.round(box.width));

    // The axes' middle is the origin, and is found from the ink of their frame.
    const middle = await canvas.evaluate((element) => {
      const { width, height } = element;
      const { data } = element.getContext("2d").getImageData(0, 0, width, height);
      const centre = (count, length, at) => {
        const lines = [...Array(count).keys()].filter(
          (line) =>
            [...Array(length).keys()].filter((step) => data[4 * at(line, step) + 3] > 20).length >
            0.7 * length,
        );
        return (lines[0] + lines.at(-1) + 1) / 2;
      };
      return [centre(width, height, (x, y) => y * width + x), centre(height, width, (y, x) => y * width + x)];
    });
    await page.mouse.click(box.x + middle[0], box.y + middle[1]);
    expect((await demo.getAttribute("start")).split(",").map(Number)).toEqual([
      expect.closeTo(0, 1),
      expect.closeTo(0, 1),
    ]);
    // The arrows are the deck's, even on a focused figure. With Shift they move the start.
    const start = await demo.getAttribute("start");
    await canvas.press("Shift+ArrowRight");
    await expect(demo).not.toHaveAttribute("start", start);
    await canvas.press("ArrowLeft");
    await expect(page).toHaveURL(/slides.html$/);
    await page.keyboard.press("ArrowRight");

    await expect(demo.getByRole("button", { name: "Pause the motion" })).toBeVisible();
    expect(page.workers()).toHaveLength(1);
    await page.evaluate(() => window.Reveal.slide(0));
    await expectIdle(page);
  });

  test("the exercise drives its demo from the text, and marks the answer", async ({ page }) => {
    await page.goto(`${repository.origin}/examples/exercise.html`);
    await hear(page, "shnn-trained");
    const before = await drawn(firstDemo(page));
    await page.locator("#step").fill("1");
    await expectRedrawn(firstDemo(page), before);
    for (const [answer, verdict] of [
      ["1", /^Not yet/],
      [`${2 * Math.tan(0.5)}`, /^Right/],
    ]) {
      await page.locator("#answer").fill(answer);
      await page.getByRole("button", { name: "Check" }).click();
      await expect(page.locator("#verdict")).toHaveText(verdict);
    }
    await page.locator("#step").fill("0.5");
    await expect(page.locator("#verdict")).toBeEmpty();
  });
});

test("an anywidget host, which hands over the wasm and takes the model back", async ({ page, site }) => {
  await page.goto(site.add("/notebook.html", "<!doctype html><link rel='icon' href='data:,'><main></main>"));
  const handed = [built("widget.js").toString(), built("shnn.wasm.packed").toString()];
  await page.evaluate(async ([source, wasm]) => {
    const traits = {
      wasm: new DataView(new TextEncoder().encode(wasm).buffer),
      settings: { system: "spring", h: 0.5 },
    };
    const listeners = (window.listeners = new Map());
    window.model = {
      get: (name) => traits[name],
      set: (name, value) => (traits[name] = value) && listeners.get(`change:${name}`)?.(),
      save_changes: () => (window.saved = { bytes: traits.model_file.byteLength, ...traits.report }),
      on: (name, listener) => listeners.set(name, listener),
      off: (name) => listeners.delete(name),
    };
    // As anywidget does it: from a blob, beside which there are no files.
    const widget = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    window.cleanUp = widget.default.render({ model: window.model, el: document.querySelector("main") });
  }, handed);
  const before = await drawn(firstDemo(page));
  await expect.poll(() => page.evaluate(() => window.saved?.bytes)).toBeGreaterThan(6000);
  await page.evaluate(() => window.model.set("settings", { samples: 1500 }));
  await expect.poll(() => page.evaluate(() => window.saved.samples)).toBe(1500);
  await expectRedrawn(firstDemo(page), before);
  await page.evaluate(() => window.cleanUp());
  await expect.poll(() => page.workers()).toHaveLength(0);
  expect(await page.evaluate(() => window.listeners.size)).toBe(0);
  expect(site.requests).toEqual(["/notebook.html"]);
});

// `npm run check:hosts` runs Quarto itself. These are the two forms in which it writes a script.
test("a document that embeds its resources, as Quarto can", async ({ page, site }) => {
  const script = built("shnn.js");
  const forms = [
    `<script src="data:text/javascript;base64,${script.toString("base64")}"></script>`,
    `<script>${script}</script>`,
  ];
  for (const form of forms) {
    await page.goto(site.add("/notes.html", `<!doctype html><link rel="icon" href="data:,">${form}${DEMO}`));
    await expectToTrain(firstDemo(page));
  }
  expect(site.requests).toEqual(["/notes.html", "/notes.html"]);
});
