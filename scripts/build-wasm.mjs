// Compiles a crate to `web/generated/NAME/`: the module, its JavaScript glue and its types.
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { bindgen, TARGET } from "./setup.mjs";
import { root, run } from "./shell.mjs";

// What Safari 16.4 runs. wasm-opt refuses a module that uses more, such as relaxed SIMD.
const PORTABLE = ["simd", "bulk-memory", "bulk-memory-opt", "call-indirect-overlong", "multivalue"]
  .concat(["mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext"])
  .map((feature) => `--enable-${feature}`);

const isStale = (file, source) =>
  !(statSync(file, { throwIfNoEntry: false })?.mtimeMs > statSync(source).mtimeMs);

/** For work on `web/` alone: the modules in `web/generated/` are taken as they are. */
const isPrebuilt = Boolean(process.env.SHNN_PREBUILT);

/** Returns the path of the module. */
function compile(name, crate, profile, features, ...bindgenFlags) {
  const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");
  const compiled = join(targetDir, TARGET, profile, `${crate.replaceAll("-", "_")}.wasm`);
  const folder = join(root, "web", "generated", name);
  const bound = join(folder, "shnn_bg.wasm");
  if (isPrebuilt) return bound;
  run("cargo", [
    "build",
    "--package",
    crate,
    "--features",
    features,
    "--profile",
    profile,
    "--target",
    TARGET,
  ]);
  const flags = ["--target", "web", "--omit-default-module-path", ...bindgenFlags];
  if (isStale(bound, compiled)) run(bindgen, [compiled, ...flags, "--out-dir", folder, "--out-name", "shnn"]);
  return bound;
}

export function buildCpuModule() {
  const input = compile("cpu", "shnn-web", "wasm", "");
  const output = join(dirname(input), "optimised.wasm");
  const wasmOpt = join(root, "node_modules", "binaryen", "bin", "wasm-opt");
  // Functions with similar names are alike, and pack better side by side.
  const flags = [
    "-Oz",
    "--reorder-functions-by-name",
    "--mvp-features",
    ...PORTABLE,
    "--strip-debug",
    "--strip-producers",
  ];
  if (!isPrebuilt && isStale(output, input)) run(process.execPath, [wasmOpt, input, ...flags, "-o", output]);
  return output;
}

export const buildWebgpuModule = () =>
  compile("webgpu", "shnn-web", "webgpu", "webgpu", "--remove-name-section");
export const buildUnpackModule = () =>
  compile("unpack", "shnn-web-unpack", "wasm", "", "--remove-name-section");
