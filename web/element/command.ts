// The `shnn train` command that does what a demo does.

import { SYSTEMS } from "./attributes";
import type { State } from "./state";

const FLAGS = [
  "h",
  "scheme",
  "solver",
  "recipe",
  "layers",
  "width",
  "samples",
  "epochs",
  "learning-rate",
].concat(["noise", "seed", "time-limit", "raw-angles"]);

/** A file's metadata may hold anything, and the command is made to be pasted into a shell. */
function isPlain(value: unknown): value is number | string {
  return typeof value === "number" || (typeof value === "string" && /^[a-z][a-z-]*$/.test(value));
}

function command(source: string, get: (flag: string) => unknown): string {
  const words = FLAGS.flatMap((flag) => {
    const value = get(flag);
    if (value === true) return [`--${flag}`];
    return isPlain(value) && value !== "all" ? [`--${flag}`, value] : [];
  });
  return ["shnn train", source, ...words].join(" ");
}

/** For an opened model it is the command that made it, or nothing if the file does not say. */
export function trainCommand({ options, opened, about }: State): string {
  if (!opened)
    return command(options.system ?? "pendulum", (flag) => (options as Record<string, unknown>)[flag]);
  if (!about?.training) return "";
  const settings = Object(JSON.parse(about.training.settings)) as Record<string, unknown>;
  const source = about.system !== null && Object.hasOwn(SYSTEMS, about.system) ? about.system : "DATA.csv";
  return command(source, (flag) => settings[flag.replace("-", "_")]);
}
