// The packed tarball, in an empty project outside the checkout.
import { execFileSync, execSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, createServer, preview } from "vite";
import { root } from "../scripts/shell.mjs";
import { SWING_ROWS, swingArchive } from "./support/archive.mjs";
import { downloadBy, expect, expectToTrain, test } from "./support/fixtures.mjs";

let project;
const node = (...args) =>
  execFileSync(process.execPath, args, { cwd: project, encoding: "utf8", stdio: "pipe" });

test.beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "shnn-consumer-"));
  // `dist/` is built already, and other tests are reading it.
  const [{ filename }] = JSON.parse(execSync(`npm pack "${root}" --ignore-scripts --json`, { cwd: project }));
  cpSync(join(root, "tests", "consumer"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(join(project, "swing.npz"), swingArchive());
  execSync(`npm install --offline --no-audit ./${filename}`, { cwd: project });
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("it trains, loads and follows orbits in Node", () => {
  const { report, energies, orbit, steps, refusals, outside, unpacked } = JSON.parse(node("node.mjs"));
  expect(report.eps_h).toBeLessThan(5.3e-7);
  expect(energies[1] - energies[0]).toBeCloseTo(1.5 - Math.cos(2), 5);
  expect(outside).toEqual([[1], [1]]);
  expect(unpacked).toBe(SWING_ROWS);
  expect(orbit.times).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  const [p, q] = orbit.states.at(-1);
  expect(p ** 2 / 2 - Math.cos(q)).toBeCloseTo(-Math.cos(2), 5);
  expect(steps.states.at(-1)).toEqual([expect.closeTo(p, 4), expect.closeTo(q, 4)]);
  expect(refusals).toEqual(
    [/not a model file/, /h is -1/, /aborted/, /a list of states/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

for (const module of ["nodenext", "preserve"]) {
  test(`its types check, with module ${module}`, () => {
    const compiler = join(root, "node_modules", "typescript", "bin", "tsc");
    expect(node(compiler, "--noEmit", "--strict", "--target", "es2022", "--module", module, "main.ts")).toBe(
      "",
    );
  });
}

const SERVERS = {
  async development(options) {
    return (await createServer(options)).listen();
  },
  async production(options) {
    await build(options);
    return preview(options);
  },
};

for (const [mode, start] of Object.entries(SERVERS)) {
  test(`it trains under Vite, in ${mode}`, async ({ page, site }) => {
    const server = await start({
      root: project,
      configFile: false,
      logLevel: "error",
      server: { port: 0 },
      preview: { port: 0 },
    });
    try {
      await page.goto(server.resolvedUrls.local[0]);
      const demo = page.locator("shnn-demo");
      await expectToTrain(demo);
      await expect.poll(async () => Number(await page.title())).toBeLessThan(5.3e-7);
      // A bundler has rewritten the function whose text the single file is made of.
      await demo.getByRole("button", { name: "Embed" }).click();
      await page.goto(
        site.add("/copy.html", await downloadBy(page, demo.getByRole("button", { name: /^Download/ }))),
      );
      await expectToTrain(demo, "0.2");
    } finally {
      await server.close();
    }
  });
}
