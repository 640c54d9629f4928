import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a program in the project's root. `remedy` is shown if it is missing or fails. */
export function run(program, args, { remedy = "", ...options } = {}) {
  const { status, error, stdout } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0)
    fail(`\`${[program, ...args].join(" ")}\` ${error ? "could not start" : "failed"}. ${remedy}`);
  return stdout?.toString();
}
