// Models in and out of a demo.
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import {
  downloadBy,
  drawn,
  expect,
  expectRedrawn,
  hear,
  reference,
  scores,
  set,
  shnn,
  test,
} from "./support/fixtures.mjs";
import { exported, load, metadataOf, pick, withMetadata } from "./support/models.mjs";
import { settled } from "./support/reader.mjs";

const good = reference("net-midpoint.safetensors");

const BAD_FILES = {
  truncated: [good.subarray(0, -9), /truncated/],
  empty: [Buffer.alloc(0), /not a model file/],
  "not safetensors": [Buffer.from("p,q\n1,2\n3,4\n"), /not a model file/],
  foreign: [withMetadata(good, undefined), /no `shnn` metadata/],
  newer: [withMetadata(good, { format: 2 }), /Upgrade/],
  "not finite": [Buffer.concat([good.subarray(0, -8), Buffer.alloc(8, 0xff)]), /not finite/],
};

test("a bad file gets its message, and the model stays", async ({ show }, info) => {
  const demo = await show();
  await settled(demo);
  const [model, picture] = [await exported(demo), await drawn(demo)];
  for (const [name, [file, message]] of Object.entries(BAD_FILES)) {
    await expect(load(demo, file), name).rejects.toThrow(message);
    await pick(demo, file);
    await expect(demo.getByRole("alert"), name).toHaveText(message);
  }
  writeFileSync(info.outputPath("huge.safetensors"), "");
  truncateSync(info.outputPath("huge.safetensors"), 200 * 2 ** 20);
  await demo.locator("input[type=file]").setInputFiles(info.outputPath("huge.safetensors"));
  await expect(demo.getByRole("alert")).toHaveText(/larger than the limit/);
  expect(await exported(demo)).toEqual(model);
  expect(await drawn(demo)).toBe(picture);
});

test("a natively trained model opens by the picker, with its history and command", async ({ show }, info) => {
  const flags = [
    "--h",
    "0.2",
    "--solver",
    "adamw",
    "--width",
    "16",
    "--epochs",
    "300",
    "--learning-rate",
    "0.01",
  ];
  const native = JSON.parse(shnn("train", "spring", ...flags, "--json", "-o", info.outputPath("model")));
  const demo = await show();
  const before = await drawn(demo);
  await pick(demo, readFileSync(info.outputPath("model")), "spring.safetensors");
  await expect(demo.locator(".status")).toHaveText(
    /Opened spring.safetensors: spring, midpoint at h = 0.2.*300 epochs of adamw on cpu/,
  );
  await expect(demo.locator("code")).toHaveText(
    /^shnn train spring --h 0.2 .*--epochs 300 --learning-rate 0.01/,
  );
  await expectRedrawn(demo, before);
  await settled(demo);
  expect((await scores(demo)).at(-1) / native.eps_h).toBeCloseTo(1, 1);

  const portrait = await drawn(demo);
  await demo.getByRole("button", { name: "Loss" }).click();
  await expectRedrawn(demo, portrait);
});

test("a dropped model opens, and saving gives it back", async ({ page, show }) => {
  const demo = await show();
  await drawn(demo);
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "net.safetensors"));
      return transfer;
    },
    [...good],
  );
  await demo.locator(".main").dispatchEvent("drop", { dataTransfer });
  expect(await hear(page, "shnn-loaded")).toMatchObject({
    coordinates: ["p1", "p2", "q1", "q2"],
    has_truth: false,
  });
  await expect(demo.locator(".status")).toHaveText(/The true H is unknown/);
  const saved = await downloadBy(page, demo.getByRole("button", { name: "Save model" }));
  expect(metadataOf(saved)).toMatchObject({ scheme: "midpoint", h: 0.3 });
  expect(saved.subarray(-400)).toEqual(good.subarray(-400));

  await expect(demo.getByRole("button", { name: "Error map" })).toBeHidden();
  await set(demo, { view: "error-map" });
  await expect(demo.getByRole("alert")).toHaveText(/needs the true H/);
});

test("a model opens from its URL, and a failed fetch leaves a working demo", async ({ page, site, show }) => {
  site.add("/net.safetensors", good);
  await drawn(await show('model="net.safetensors"'));
  expect(await hear(page, "shnn-loaded")).toMatchObject({ h: 0.3 });

  const demo = await show('model="missing.safetensors"');
  await hear(page, "shnn-trained");
  await expect(demo.getByRole("alert")).toHaveText(
    /“missing.safetensors” could not be fetched: the server answered 404/,
  );
  await drawn(demo);
});

test("names and metadata stay text", async ({ page, show }) => {
  const markup = '<img src=x onerror="window.ran=1">';
  const demo = await show();
  const trained = await exported(demo);
  const { training, ...rest } = metadataOf(trained);
  const settings = { h: 0.4, scheme: "x; echo hello", seed: markup };
  await pick(
    demo,
    withMetadata(trained, { ...rest, system: markup, training: { ...training, solver: markup, settings } }),
    markup,
  );
  await expect(demo.locator(".status")).toContainText(`Opened ${markup}: ${markup}`);
  await expect(demo.locator("code")).not.toHaveText(/echo|img/);
  await expect(page.locator("img")).toHaveCount(0);
});
