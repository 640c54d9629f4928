// The `shnn train` command that makes the model on show.

import { type Attributes, EXAMPLE, type Name, parts, toAttributes } from "../attributes";
import { aboutOf, columnsOf, openedFile, sourceOf, storedOf, tablesOf, trainingOf } from "./describe";
import type { State } from "./state";

const COLUMN_FLAGS: Name[] = ["t", "q", "p", "trial", "rate", "between"];
const FLAGS: Name[] = [
  "h",
  "scheme",
  "solver",
  "layers",
  "width",
  "samples",
  "epochs",
  "learning-rate",
  "noise",
  "seed",
];
const UNKNOWN_TABLE = "DATA.csv";

/** A file or a link may hold anything, and the command is made to be pasted into a shell. */
function quoted(text: string): string {
  // A terminal acts on control characters before a shell sees any quotes.
  const printable = text.replace(/\p{Cc}/gu, " ");
  if (/^[\w./:,-]+$/.test(printable)) return printable;
  // Double quotes also serve on Windows, but a POSIX shell expands some characters inside them.
  return /["$`\\!]/.test(printable) ? `'${printable.replaceAll("'", "'\\''")}'` : `"${printable}"`;
}

function flag(name: string, value: string | number | null | undefined): string[] {
  if (value == null) return [];
  const text = quoted(`${value}`);
  // Only a region may follow its flag with a minus sign.
  return [`${value}`.startsWith("-") && name !== "region" ? `--${name}=${text}` : `--${name} ${text}`];
}

/** A name that begins with a hyphen would be taken for a flag, and one with no extension for a system. */
function path(name: string): string {
  return quoted(name.startsWith("-") || !name.includes(".") ? `./${name}` : name);
}

function source(attributes: Attributes, tables: string[] | undefined): string[] {
  const { system = "pendulum", hamiltonian, region, angles } = attributes;
  const columns = COLUMN_FLAGS.flatMap((name) =>
    (name === "q" || name === "p" ? parts(attributes[name], ";") : [attributes[name]]).flatMap((part) =>
      flag(name, part),
    ),
  );
  if (tables) return [...tables.map(path), ...columns, ...flag("angles", angles)];
  const what = hamiltonian === undefined ? [system] : flag("hamiltonian", hamiltonian);
  return [...what, ...flag("region", region), ...flag("angles", angles)];
}

function command(attributes: Attributes, tables: string[] | undefined, more: string[] = []): string {
  // Of all three schemes, the midpoint rule's model is the one that is saved.
  const scheme = attributes.scheme === "all" ? "midpoint" : attributes.scheme;
  const flags = FLAGS.flatMap((name) => flag(name, name === "scheme" ? scheme : attributes[name]));
  const switches = attributes["raw-angles"] === "on" ? ["--raw-angles"] : [];
  return ["shnn train", ...source(attributes, tables), ...flags, ...switches, ...more].join(" ");
}

/** For an opened model it is the command that made it, or nothing if the file does not say. */
export function trainCommand(state: State): string {
  const { options, activity, offer } = state;
  if (activity.kind === "idle" || (offer && !state.shown)) return "";
  const stored = storedOf(state);
  if (!stored || stored.kind === "run") {
    const names =
      options.data === EXAMPLE ? ["examples/swing.csv"] : tablesOf(state)?.map(({ name }) => name);
    const tables = names?.length ? names : [UNKNOWN_TABLE];
    return command(toAttributes(options), options.data === undefined ? undefined : tables);
  }
  const about = openedFile(state)?.about ?? aboutOf(state);
  // A model whose correction is baked in was made by another command.
  if (!about?.settings || about.scheme === null) return "";
  const known = sourceOf(about);
  const more = [...flag("recipe", about.settings.recipe), ...flag("time-limit", about.settings.time_limit)];
  const attributes = { ...(known ?? columnsOf(about)), ...trainingOf(about) };
  return command(attributes, known ? undefined : [UNKNOWN_TABLE], more);
}
