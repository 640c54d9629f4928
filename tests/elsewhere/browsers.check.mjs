// The page and the standalone file in Firefox and WebKit, over WebDriver.
import { expect, test } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/shell.mjs";
import { serve } from "../support/server.mjs";
import { withService } from "./service.mjs";

const BROWSERS = {
  Firefox: [(port) => ["geckodriver", `--port=${port}`], { "moz:firefoxOptions": { args: ["-headless"] } }],
  WebKit: [(port) => ["xvfb-run", "--auto-servernum", "WebKitWebDriver", `--port=${port}`], {}],
};

async function post(url, body, method = "POST") {
  const headers = { "content-type": "application/json" };
  const { value } = await (await fetch(url, { method, headers, body: JSON.stringify(body) })).json();
  if (value?.error) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

/** Runs in the browser. */
async function trainTwice() {
  const demo = document.querySelector("shnn-demo");
  const canvas = demo.shadowRoot.querySelector(".main canvas");
  const results = [];
  for (const h of ["0.4", "0.2"]) {
    demo.setAttribute("h", h);
    const { eps_h } = await demo.train();
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    results.push({
      eps_h,
      green: data.filter((value, at) => at % 4 === 1 && value > data[at - 1] + 100).length,
    });
  }
  return results;
}

for (const [name, [command, alwaysMatch]] of Object.entries(BROWSERS)) {
  test(`the page and the standalone file train in ${name}`, async () => {
    const site = await serve();
    const urls = {
      page: site.origin,
      standalone: pathToFileURL(join(root, "dist", "shnn-standalone.html")).href,
    };
    await withService(command, async (driver) => {
      const { sessionId, capabilities } = await post(`${driver}/session`, { capabilities: { alwaysMatch } });
      const session = `${driver}/session/${sessionId}`;
      console.log(name, capabilities.browserVersion);
      // As generous as the tests, since no check is about time.
      await post(`${session}/timeouts`, { script: test.info().timeout });
      await post(`${session}/window/rect`, { width: 1280, height: 860 });
      for (const [page, url] of Object.entries(urls)) {
        await post(`${session}/url`, { url });
        const [first, second] = await post(`${session}/execute/sync`, {
          script: `return (${trainTwice})()`,
          args: [],
        });
        expect(first.eps_h, page).toBeLessThan(5.3e-7);
        expect(first.green, page).toBeGreaterThan(100);
        expect(second.green, page).not.toBe(first.green);
        const screenshot = await post(`${session}/screenshot`, undefined, "GET");
        writeFileSync(test.info().outputPath(`${page}.png`), screenshot, "base64");
      }
      await post(session, undefined, "DELETE");
    }).finally(site.close);
  });
}
