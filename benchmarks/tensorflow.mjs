// The same AdamW step on TensorFlow.js's wasm back end, which docs/speed.md says how to install.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/shell.mjs";

const FILES = [
  "tfjs/dist/tf.min.js",
  "tfjs-backend-wasm/dist/tf-backend-wasm.min.js",
  "tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm",
];

/** Runs in the page. */
async function measure([width, steps]) {
  const { tf } = window;
  tf.wasm.setWasmPaths("/");
  if (!(await tf.setBackend("wasm"))) throw new Error("The wasm back end did not start.");
  const draw = (...shape) => tf.variable(tf.randomNormal(shape, 0, shape[0] ** -0.5));
  const weights = [draw(2, width), draw(width), draw(width, width), draw(width), draw(width, 1)];
  const [first, firstBias, second, secondBias, output] = weights;
  const energy = (states) =>
    states.matMul(first).add(firstBias).tanh().matMul(second).add(secondBias).tanh().matMul(output).sum();
  const [points, targets] = [tf.randomUniform([1600, 2], -3, 3), tf.randomUniform([1600, 2], -3, 3)];
  const optimiser = tf.train.adam(1e-3);
  const step = () =>
    tf.tidy(() => {
      optimiser.minimize(() => tf.grad(energy)(points).sub(targets).square().mean(), false, weights);
      for (const weight of weights) weight.assign(weight.mul(1 - 1e-5));
    });
  for (let count = 0; count < 3; count++) step();
  const begun = performance.now();
  for (let count = 0; count < steps; count++) step();
  await output.data();
  return (performance.now() - begun) / steps;
}

/** The milliseconds of one step on 1,600 pairs, or `undefined` if TensorFlow.js is not installed. */
export async function tensorflowStep(browser, site, width, steps) {
  const paths = FILES.map((file) => join(root, "node_modules", "@tensorflow", file));
  if (!paths.every(existsSync)) return undefined;
  const [core, backend] = paths.map((path, index) => {
    const headers = path.endsWith(".wasm") ? { "content-type": "application/wasm" } : {};
    return site.add(`/${FILES[index].split("/").at(-1)}`, readFileSync(path), headers);
  });
  const page = await browser.newPage();
  await page.goto(
    site.add("/tensorflow.html", `<script src="${core}"></script><script src="${backend}"></script>`),
  );
  return page.evaluate(measure, [width, steps]).finally(() => page.close());
}
