// The `shnn train` command that does what a demo does.

import { type Options, parts, SYSTEMS } from "./attributes";
import type { State } from "./state";
import { EXAMPLE, LOCAL } from "./tables";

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

/** A file or a link may hold anything, and the command is made to be pasted into a shell. */
function quoted(text: string): string {
  const inert = text.replace(/["$`\\!\p{Cc}]/gu, (character) => (character === '"' ? "'" : " "));
  return /^[\w./:,-]+$/.test(inert) ? inert : `"${inert}"`;
}

function flag(name: string, ...values: (string | null | undefined)[]): string[] {
  return values.flatMap((value) => (value ? [`--${name}`, quoted(value)] : []));
}

function command(source: string[], get: (flag: string) => unknown): string {
  const words = FLAGS.flatMap((name) => {
    const value = get(name);
    if (value === true) return [`--${name}`];
    const isPlain = typeof value === "number" || (typeof value === "string" && /^[a-z][a-z-]*$/.test(value));
    return isPlain && value !== "all" ? [`--${name}`, value] : [];
  });
  return ["shnn train", ...source, ...words].join(" ");
}

function sourceOf(
  { system, hamiltonian, region, data, t, q, p, trial }: Options,
  localNames: string[],
): string[] {
  if (data === undefined)
    return hamiltonian
      ? [...flag("hamiltonian", hamiltonian), ...flag("region", region)]
      : [system ?? "pendulum"];
  const files = data === LOCAL ? localNames : [data === EXAMPLE ? "examples/swing.csv" : "DATA.csv"];
  return [
    ...files.map(quoted),
    ...flag("t", t),
    ...flag("q", ...parts(q, ";")),
    ...flag("p", ...parts(p, ";")),
    ...flag("trial", trial),
  ];
}

/** For an opened model it is the command that made it, or nothing if the file does not say. */
export function trainCommand({ options, opened, about, localNames }: State): string {
  if (!opened) {
    return command(
      [...sourceOf(options, localNames), ...flag("angles", options.angles)],
      (name) => (options as Record<string, unknown>)[name],
    );
  }
  if (!about?.training) return "";
  const settings = Object(JSON.parse(about.training.settings)) as Record<string, unknown>;
  const { system, hamiltonian, region, angles } = about;
  const ownSource = hamiltonian === null ? ["DATA.csv"] : sourceOf({ hamiltonian, region }, []);
  const source =
    system !== null && Object.hasOwn(SYSTEMS, system)
      ? [system]
      : [...ownSource, ...(system === null ? flag("angles", angles.join(",")) : [])];
  return command(source, (name) => settings[name.replace("-", "_")]);
}
