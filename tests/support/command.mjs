import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";

/** Runs the native command, and returns what it prints. */
export function shnn(...args) {
  const command =
    process.env.SHNN_COMMAND ?? join(process.env.CARGO_TARGET_DIR ?? join(root, "target"), "release", "shnn");
  return execFileSync(command, args, { encoding: "utf8", stdio: "pipe" });
}
