// The element's state, without a browser.
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { patched, toAttributes } from "../web/element/attributes.ts";
import { trainCommand } from "../web/element/state/command.ts";
import {
  isFigureCurrent,
  isFigureWhole,
  linkOf,
  openedFile,
  tablesOf,
  viewsOf,
} from "../web/element/state/describe.ts";
import { isAtRest, isSettled } from "../web/element/state/schedule.ts";
import { faultOf, progressOf, statusOf } from "../web/element/state/status.ts";
import { BAD_FORMULA, DIVERGING_RATE, MODELS, nameFor, Pretend } from "./support/pretend.mjs";

const oneOf = (...values) => fc.constantFrom(...values);
const setting = (name, ...values) => oneOf(...values).map((value) => ({ [name]: value }));

const controls = fc.oneof(
  setting("h", "0.05", "0.4", "1"),
  setting("scheme", "all", "midpoint", "forward-euler"),
  setting("hamiltonian", "p^2 + q^2", "p^2 + q^4", BAD_FORMULA),
  setting("q", "x", "y", null),
  setting("solver", "adamw", null),
  setting("learning-rate", "0.01", DIVERGING_RATE, null),
  setting("width", "8", "many", null),
  setting("order", "2", "12", null),
  setting("view", "level-sets", "loss", "poincare", "convergence"),
  setting("start", "0,1", "0,0,1,1"),
);
const attributes = fc.oneof(
  controls,
  setting("system", "spring", "kepler", "double-pendulum", null),
  setting("data", "example", "local", "remote.csv", "missing.csv", null),
  setting(
    "model",
    ...Object.keys(MODELS).map((name) => `https://example.org/${name}`),
    "gone",
    "local",
    null,
  ),
);
const files = oneOf(...Object.keys(MODELS), "a.csv", "b.csv", "prose.csv", "photo.jpg");
const action = (name, value, act, weight = 1) => ({
  weight,
  arbitrary: value.map((given) => ({ name, given, act: (demo) => act(demo, given) })),
});

/** All that a reader, a host, a file or the engine can do next. */
const actions = fc.oneof(
  action("change", controls, (demo, patch) => demo.change(patch), 4),
  action("choose", oneOf("pendulum", "kepler", "double-pendulum", "formula", "example"), (demo, source) =>
    demo.send({ type: "source-chosen", source }),
  ),
  action(
    "set",
    fc.array(attributes, { minLength: 1, maxLength: 3 }),
    (demo, patches) =>
      demo.send({ type: "attributes-set", attributes: patches.reduce(patched, demo.state.attributes) }),
    2,
  ),
  action("follow the address", fc.constant(), (demo) =>
    demo.send({ type: "attributes-set", attributes: linkOf(demo.state) }),
  ),
  action("press", oneOf("toggle-pause", "step", "reset"), (demo, type) => demo.send({ type }), 2),
  action("train", oneOf("reader", "script"), (demo, by) => demo.send({ type: "train", by })),
  action(
    "offer",
    fc.tuple(files, oneOf("reader", "reader", "script")),
    (demo, given) => demo.offer(...given),
    2,
  ),
  action("scroll", oneOf(true, true, false), (demo, isVisible) =>
    demo.send({ type: "visibility", isVisible }),
  ),
  action("await", fc.constant(), (demo) =>
    demo.send({ type: "waiters", change: demo.state.waiters > 0 ? -1 : 1 }),
  ),
  action("remove", fc.constant(), (demo) => demo.closeEngine()),
  action("read", fc.constant(), (demo) => demo.read(), 4),
  action(
    "work",
    fc.tuple(oneOf(1, 1, 1, 2, 3, 5, 8, 13), oneOf(0.001, 0.05, 0.6)),
    (demo, [count, seconds]) => {
      for (let call = 0; call < count; call++) if (demo.work(seconds)) checkTruth(demo.state);
    },
    12,
  ),
  action("settle", fc.constant(), (demo) => demo.settle(), 2),
);

/** The model that the address stands for. */
function addressed(state) {
  const [link, file] = [linkOf(state), openedFile(state)];
  if (!file) return nameFor(link, tablesOf(state));
  assert.equal(link.model, file.urls?.[0] ?? "local");
  return file.name;
}

const systemOf = (name) =>
  MODELS[name]
    ? name
    : (/data=\S+/.exec(name) ??
        /hamiltonian/.exec(name) ??
        /system=\S+/.exec(name) ?? ["system=pendulum"])[0];

function checkTruth(state) {
  const { figure, options } = state;
  const name = addressed(state);
  const isWhole = figure.kind === "drawn" && isFigureWhole(state);
  assert.ok(isWhole || progressOf(state) || faultOf(state), "a figure, progress or a message");
  if (figure.kind === "drawn") {
    assert.equal(systemOf(figure.scene.name), systemOf(name), "even a stale figure is of this system");
    if (isFigureCurrent(state)) {
      assert.equal(figure.scene.name, name, "the figure is of the address's model");
      assert.equal(figure.scene.view, options.view ?? "phase-portrait");
    }
    if (!isWhole) assert.ok(progressOf(state), "an unfinished figure says so");
  }
  const { verdict, facts } = statusOf(state);
  if (verdict) assert.equal(/[Vv]erdict on (.*)\.$/.exec(verdict)[1], name);
  if (facts.startsWith("Opened")) assert.ok(facts.startsWith(`Opened ${name}:`));
  const [command, h] = [trainCommand(state), openedFile(state)?.about.h ?? options.h];
  if (command) assert.equal(/--h (\S+)/.exec(command)?.[1], h?.toString());
}

/** With no more interruptions there is a whole figure or a message, and the address brings it back. */
function checkEnding(demo) {
  const { state } = demo.send({ type: "visibility", isVisible: true }).settle();
  assert.ok(isAtRest(state), "the work ends, or is paused");
  assert.ok(faultOf(state) ?? isFigureWhole(state), "a whole figure or a message");
  if (state.activity.kind === "training") assert.match(statusOf(state).facts, /^Paused/);
  const link = linkOf(state);
  if (!isSettled(state) || state.figure.kind !== "drawn" || [link.model, link.data].includes("local")) return;
  if (link.model !== undefined && !openedFile(state)) return;
  assert.equal(new Pretend(link).settle().state.figure.scene.name, state.figure.scene.name);
}

test("after any steps there is a figure, progress or a message, and all describe one model", () => {
  let steps = 0;
  const walk = fc.property(fc.array(actions, { minLength: 1, maxLength: 80, size: "max" }), (path) => {
    const demo = new Pretend({ system: "pendulum", h: "0.8", scheme: "all" });
    for (const { act } of path) {
      act(demo);
      checkTruth(demo.state);
      steps += 1;
    }
    checkEnding(demo);
  });
  fc.assert(walk, { seed: Number(process.env.SHNN_SEED ?? 1), numRuns: 1000 });
  expect(steps).toBeGreaterThan(10_000);
});

test("after any steps, a refused file leaves a message and changes nothing", () => {
  const walk = fc.property(
    fc.array(actions, { maxLength: 30 }),
    oneOf("prose.csv", "photo.jpg"),
    (path, name) => {
      const demo = new Pretend();
      for (const { act } of path) act(demo);
      const before = { ...demo.state, offer: undefined };
      demo.offer(name).read();
      assert.deepEqual(demo.state, { ...before, refusal: `${name} is refused.` });
    },
  );
  fc.assert(walk, { seed: 1, numRuns: 200 });
});

const opened = (name, start = {}) => new Pretend(start).settle().offer(name).settle();
const trainByHand = (demo) => demo.send({ type: "train", by: "reader" }).settle().state;

test("a table replaces an opened model, the double pendulum, or a model that failed to open", () => {
  const shipped = new Pretend({ system: "double-pendulum" });
  for (const demo of [
    opened("kepler.safetensors"),
    shipped.settle(),
    new Pretend({ model: "gone" }).settle(),
  ]) {
    const { state } = demo.offer("a.csv").settle();
    expect(state).toMatchObject({
      figure: { kind: "none" },
      activity: { fault: { setting: "q" } },
      refusal: undefined,
    });
    expect(demo.change({ q: "x" }).settle().state.figure.scene.name).toBe("data=local q=x a.csv");
  }
});

test("Train remakes an opened model with its noise and seed, and refuses one whose data are gone", () => {
  const remake =
    "system=spring h=0.2 scheme=midpoint solver=adamw layers=1 width=8 epochs=30 noise=0.01 seed=5";
  const noisy = opened("noisy.safetensors", { hamiltonian: "p^2 + q^2", samples: "50" });
  expect(nameFor(linkOf(noisy.state))).toBe(remake);
  expect(trainByHand(noisy).figure.scene.name).toBe(remake);

  const state = trainByHand(opened("recorded.safetensors"));
  expect(state.figure.scene.name).toBe("recorded.safetensors");
  expect(state.refusal).toMatch(/open that table/);
  expect(trainCommand(state)).toMatch(
    /^shnn train DATA.csv --t time --q "atan2\(x, -y\)" --h 0.4 .*--width 200$/,
  );
});

test("tabs, starts and messages of the last system go with it, and a typed formula is kept", () => {
  const demo = new Pretend({ hamiltonian: "p^2 + q^4" }).change({ start: "0,1" }).offer("photo.jpg").settle();
  const { state } = demo.send({ type: "attributes-set", attributes: { system: "kepler", start: "0,1" } });
  expect([viewsOf(state), state.attributes, state.refusal]).toEqual([[], { system: "kepler" }, undefined]);
  expect(viewsOf(demo.settle().state)).toContain("poincare");
  expect(demo.send({ type: "source-chosen", source: "formula" }).state.attributes).toEqual({
    hamiltonian: "p^2 + q^4",
  });
});

test("under a slider that never rests, figures keep coming", () => {
  const [demo, seen] = [new Pretend().settle(), new Set()];
  for (let move = 1; move <= 200; move++) {
    demo.change({ h: `${move / 200}` }).work();
    seen.add(demo.state.figure.scene.name);
  }
  expect(seen.size).toBeGreaterThan(8);
  expect(demo.settle().state.figure.scene.name).toBe("h=1");
});

test("a paused run stays at its epoch, and each Step adds one", () => {
  const demo = new Pretend({ solver: "adamw" }).send({ type: "reset" }).settle();
  expect(statusOf(demo.state).facts).toMatch(/^Paused at epoch 0,/);
  demo.send({ type: "step" }).send({ type: "step" }).offer("photo.jpg").settle();
  expect(statusOf(demo.state).facts).toMatch(/^Paused at epoch 2,/);
});

test("a downloaded page shows its saved run for its own settings, and trains for any others", () => {
  const settings = { data: "local", q: "x" };
  const saved = { files: [], tables: [{ name: "a.csv" }], result: { epoch: 3, seconds: 1 }, settings };
  const kindFor = (attributes) => new Pretend(attributes, saved).settle().state.activity.kind;
  expect(
    [
      { ...settings, start: "0,1" },
      { ...settings, q: "y" },
    ].map(kindFor),
  ).toEqual(["opened", "trained"]);
});

test("a shell reads the command's file names and formulas back as they were", () => {
  test.skip(process.platform === "win32", "needs a POSIX shell");
  const text = fc
    .string({ minLength: 1, unit: oneOf(..."ab -.'\"$`\\!*()é&#~=") })
    .filter((given) => given === given.trim());
  const check = fc.property(text, text, (name, q) => {
    const { state } = new Pretend().offer(`${name}.csv`).settle().change({ q });
    const script = `shnn() { printf '%s\\n' "$@"; }; ${trainCommand(state)}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).slice(0, -1).split("\n");
    const file = `${name.startsWith("-") ? "./" : ""}${name}.csv`;
    assert.deepEqual(words, ["train", file, ...(q.startsWith("-") ? [`--q=${q}`] : ["--q", q])]);
  });
  fc.assert(check, { seed: 1, numRuns: 60 });
});

test("flags take the values that Vue and React write", () => {
  const { options, problems } = new Pretend({ autoplay: "true", pairs: "false", "raw-angles": "" }).state;
  expect([toAttributes(options), problems]).toEqual([
    { autoplay: "on", pairs: "off", "raw-angles": "on" },
    [],
  ]);
});
