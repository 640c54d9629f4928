// Installs what a build needs and does not yet have. It runs before `node_modules` exists.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";

const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
// The tool and the crate must have the very same version.
const bindgenVersion = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(lock)[1];
const bindgenRoot = join(root, "target", "tools", `wasm-bindgen-${bindgenVersion}`);
export const bindgen = join(bindgenRoot, "bin", "wasm-bindgen");

function installPackages() {
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  // The script `prepare` is this build itself.
  run("npm", ["ci", "--include=dev", "--ignore-scripts"], {
    shell: process.platform === "win32",
    remedy: "Check the connection to the npm registry.",
  });
}

function installTarget() {
  const remedy = "Install Rust from https://rustup.rs, then open a new terminal.";
  const libraries = run("rustc", ["--print", "target-libdir", "--target", TARGET], { stdio: "pipe", remedy });
  if (existsSync(libraries.trim())) return;
  run("rustup", ["target", "add", TARGET], { remedy: `Install Rust's standard library for ${TARGET}.` });
}

function installBindgen() {
  if (existsSync(join(bindgenRoot, "bin"))) return;
  // Unoptimised, it builds in a fraction of the time and still runs in seconds.
  const args = [
    "--version",
    bindgenVersion,
    "--locked",
    "--debug",
    "--bin",
    "wasm-bindgen",
    "--root",
    bindgenRoot,
  ];
  run("cargo", ["install", "wasm-bindgen-cli", ...args], {
    env: { ...process.env, CARGO_PROFILE_DEV_DEBUG: "0" },
    remedy: "It needs a C compiler and a connection to crates.io.",
  });
}

export function setUp() {
  installPackages();
  installTarget();
  installBindgen();
}
