// Formulas and recordings in the page.
import { AxeBuilder } from "@axe-core/playwright";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";
import { drawn, expect, expectRedrawn, hear, heard, shnn, test } from "./support/fixtures.mjs";
import { exported, load, metadataOf, pick } from "./support/models.mjs";

const EXAMPLE = join(root, "examples", "swing.csv");
const latest = async (page) => (await heard(page, "shnn-trained")).at(-1);

/** A spring of angular frequency 2, as a spreadsheet in a German locale saves it. */
function spring(header, amplitudes) {
  const row = (size, t) =>
    [t, size * Math.cos(2 * t), -2 * size * Math.sin(2 * t)]
      .map((x) => x.toFixed(9).replace(".", ","))
      .join(";");
  return Buffer.from(
    [
      header,
      ...amplitudes.flatMap((size) => Array.from({ length: 90 }, (_, tick) => row(size, 0.05 * tick))),
    ].join("\r\n"),
  );
}

test("a formula retrains as it is typed, is pointed at when wrong, and goes into the link", async ({
  page,
  site,
}) => {
  await page.goto(`${site.origin}/#h=0.2&scheme=midpoint`);
  const demo = page.locator("#hero");
  await hear(page, "shnn-trained");
  await demo.getByLabel("System").selectOption("formula");
  expect((await hear(page, "shnn-trained", 2)).eps_h).toBeLessThan(1e-5);
  const box = demo.getByLabel("H(p, q)");

  await box.fill("p^2/2 + q^2/2 + sin(q)^2/10 + q^4/100 + * + q^6/1000 + q^8/10000");
  await expect(demo.locator(".formula").getByRole("alert")).toContainText("At character 41");
  expect(await demo.locator("samp").textContent()).toBe(`… q^4/100 + * + q^6/1000…\n${" ".repeat(12)}^`);
  expect(await demo.locator("samp").evaluate((samp) => samp.scrollWidth - samp.clientWidth)).toBe(0);
  await expect(demo.locator(".main")).toHaveClass(/stale/);
  await expect(demo.locator(".legend li")).toHaveCount(0);

  await box.fill("p^2/2 + q^2/2 + ");
  await box.pressSequentially("0.3*p*q");
  const formula = "p^2/2 + q^2/2 + 0.3*p*q";
  expect(metadataOf(await exported(demo)).formula).toBe(formula);
  await expect(demo.locator("code")).toHaveText(`shnn train --hamiltonian "${formula}" --region -2:2`);
  await expect(page).toHaveURL(/0\.3\*p\*q/);
  await page.reload();
  await expect(box).toHaveValue(formula);
  expect((await hear(page, "shnn-trained")).eps_h).toBeLessThan(1e-5);
});

test("a formula gives the command's model, and the command's model brings its formula", async ({
  show,
}, info) => {
  const formula = "p^2/2 - cos(q) + p*sin(q)/4";
  const flags = [
    "--hamiltonian",
    formula,
    "--angles",
    "q",
    "--h",
    "0.5",
    "--json",
    "-o",
    info.outputPath("model"),
  ];
  const native = JSON.parse(shnn("train", ...flags));
  const report = await (
    await show(`hamiltonian="${formula}" angles="q" h="0.5"`)
  ).evaluate((element) => element.train());
  expect(report.eps_h / native.eps_h).toBeCloseTo(1, 1);

  const demo = await show();
  await load(demo, readFileSync(info.outputPath("model")));
  await expect(demo.getByLabel("H(p, q)")).toHaveValue(formula);
  await demo.getByRole("button", { name: "Train", exact: true }).click();
  await expect(demo).toHaveAttribute("angles", "q");
});

test("the example recording is labelled, trains as on the command line, and shows its friction", async ({
  page,
  site,
}, info) => {
  await page.goto(`${site.origin}/#h=0.2&scheme=midpoint`);
  const demo = page.locator("#hero");
  await hear(page, "shnn-trained");
  await demo.getByLabel("System").selectOption({ label: "A recording (simulated)" });
  const report = await hear(page, "shnn-trained", 2);
  const native = JSON.parse(
    shnn("train", EXAMPLE, "--q", "atan2(x, -y)", "--angles", "q", "--json", "-o", info.outputPath("model")),
  );
  expect(report).toMatchObject({ h: native.h, data: native.data, eps_h: null });
  expect(report.test_loss / native.test_loss).toBeCloseTo(1, 3);
  await expect(demo.locator("caption")).toContainText("simulated");
  await expect(demo.locator(".notes")).toHaveText(/rows used.*constant mass/);
  await expect(demo.locator(".status .warnings")).toHaveText(/loses energy/);
  const portrait = await drawn(demo);
  await demo.getByRole("button", { name: "Misfit" }).click();
  await expectRedrawn(demo, portrait);
  expect((await new AxeBuilder({ page }).include("#hero").analyze()).violations).toEqual([]);
});

test("opened tables are previewed, and train once their columns are picked", async ({ page, show }) => {
  const demo = await show();
  await hear(page, "shnn-trained");
  const header = "Zeit (s);<b>x</b>;v";
  const file = (name, amplitudes) => ({ name, mimeType: "text/csv", buffer: spring(header, amplitudes) });
  await demo
    .locator("input[type=file]")
    .setInputFiles([file("a.csv", [1, 1.2]), file("b.CSV", [1.4, 1.6, 1.8])]);
  await expect(demo.getByRole("alert")).toHaveText(/No column is chosen for the time/);
  await expect(demo.locator("th")).toHaveText(header.split(";"));
  await demo.getByRole("combobox", { name: "Momentum" }).selectOption("v");
  await demo.getByRole("combobox", { name: "Position" }).selectOption("<b>x</b>");
  await demo.getByRole("combobox", { name: "Time" }).selectOption("Zeit (s)");
  await expect.poll(async () => (await latest(page)).data?.rows).toBe(450);
  const [[dp, dq]] = await demo.evaluate((element) => element.field([[2, 1]]));
  expect(Math.hypot(dp + 4, dq - 2)).toBeLessThan(1e-4);

  await demo.getByRole("button", { name: "Embed" }).click();
  await expect(demo.getByRole("dialog")).toBeVisible();
  await demo.getByLabel("Base URL").fill("https://example.org/course/");
  await expect(demo.getByRole("dialog").getByRole("alert")).toContainText("could not open this recording");
});

test("a table without time trains at a given rate, over the given times", async ({ page, show }) => {
  const demo = await show();
  const positions = Array.from({ length: 600 }, (_, tick) => Math.cos((2 * tick) / 20).toFixed(9));
  await pick(demo, Buffer.from(["q", ...positions].join("\n")), "run.csv");
  await expect(demo.locator(".roles").getByRole("alert")).toBeVisible();
  for (const [label, text] of [
    ["Times to use", "5:"],
    ["Rows a second", "20"],
  ]) {
    await demo.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
  }
  await expect(demo.locator("code")).toHaveText("shnn train run.csv --rate 20 --between 5:");
  const [[dp]] = await demo.evaluate((element) => element.field([[0, 1]]));
  expect(dp).toBeCloseTo(-4, 1);
  expect((await latest(page)).data.left_out.map(([, count]) => count)).toContain(100);
});

test("a recording opens from its URL, and a checkpoint is sent to the command line", async ({
  page,
  site,
  show,
}) => {
  site.add("/spring.csv", spring("t;q;p", [1, 1.3, 1.6]));
  const demo = await show('data="spring.csv"');
  expect((await hear(page, "shnn-trained")).data.rows).toBe(270);
  await pick(
    demo,
    readFileSync(join(root, "crates/shnn-import/tests/checkpoints/reference.tar")),
    "model.tar",
  );
  await expect(demo.getByRole("alert")).toHaveText(/PyTorch checkpoint.*shnn import/);
  await expect((await show('data="local"')).getByRole("alert")).toHaveText(/a link cannot hold/);
});
