// Compiles `crates/shnn-web` to `web/generated/NAME/`: the module, its JavaScript glue and its types.
import { statSync } from "node:fs";
import { join } from "node:path";
import { bindgen, TARGET } from "./setup.mjs";
import { root, run } from "./shell.mjs";

// What Safari 16.4 runs. wasm-opt refuses a module that uses more, such as relaxed SIMD.
const PORTABLE = ["simd", "bulk-memory", "bulk-memory-opt", "call-indirect-overlong", "multivalue"]
  .concat(["mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext"])
  .map((feature) => `--enable-${feature}`);

/** Returns the path of the optimised module. */
export function buildWasm(name, features = []) {
  const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");
  const compiled = join(targetDir, TARGET, "wasm", "shnn_web.wasm");
  const folder = join(root, "web", "generated", name);
  const optimised = join(folder, "optimised.wasm");
  const selection = ["--package", "shnn-web", "--features", features.join(",")];
  run("cargo", ["build", ...selection, "--profile", "wasm", "--target", TARGET]);
  if (statSync(optimised, { throwIfNoEntry: false })?.mtimeMs > statSync(compiled).mtimeMs) return optimised;

  const flags = ["--target", "web", "--omit-default-module-path", "--remove-name-section"];
  run(bindgen, [compiled, ...flags, "--out-dir", folder, "--out-name", "shnn"]);
  const wasmOpt = join(root, "node_modules", "binaryen", "bin", "wasm-opt");
  const input = join(folder, "shnn_bg.wasm");
  run(process.execPath, [
    wasmOpt,
    input,
    "-Os",
    "--mvp-features",
    ...PORTABLE,
    "--strip-producers",
    "-o",
    optimised,
  ]);
  return optimised;
}
