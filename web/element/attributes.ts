// The one table of settings. Attributes, controls, links and messages all go through it.

import { excerpt } from "../errors";
import type { DataSpec, Settings, Setup, Solver, View } from "../generated/cpu/shnn";

export const SYSTEMS: Record<NonNullable<DataSpec["system"]>, string> = {
  pendulum: "Pendulum",
  spring: "Spring",
  "double-pendulum": "Double pendulum",
  "henon-heiles": "Hénon–Heiles",
  kepler: "Kepler",
  fput: "Chain of six masses",
};

export const SCHEMES: Record<NonNullable<Settings["scheme"]> | "all", string> = {
  all: "All three",
  "forward-euler": "Forward Euler (plain HNN)",
  "symplectic-euler": "Symplectic Euler",
  midpoint: "Midpoint",
  exact: "Exact flow",
};

export const SOLVERS: Record<Solver, string> = {
  auto: "Automatic",
  direct: "Direct solve",
  lm: "Levenberg–Marquardt",
  adamw: "AdamW",
};

export const VIEWS: Record<View | "overview", string> = {
  overview: "Overview",
  mechanism: "Mechanism",
  "phase-portrait": "Phase portrait",
  "level-sets": "Level sets",
  trajectories: "Trajectories",
  "error-map": "Error map",
  loss: "Loss",
  energy: "Energy",
  coordinate: "Position",
  convergence: "Error against h",
  poincare: "Poincaré section",
  unstructured: "Without a Hamiltonian",
  misfit: "Misfit",
};

export const CONTROLS = { full: "All controls", minimal: "Only the main ones", none: "None" };
export const DEVICES = { auto: "Automatic", cpu: "CPU", webgpu: "WebGPU" };
const MAX_ORDER = 12;

/** Values of `data` and `model` that are no URL: the recording that ships with the page, and the reader's own files. */
export const [EXAMPLE, LOCAL] = ["example", "local"];

interface Kind<Value> {
  /** Completes "It must be …". */
  allowed: string;
  parse(text: string): Value | undefined;
}

function oneOf<Name extends string>(labels: Record<Name, unknown>): Kind<Name> {
  const names = Object.keys(labels) as Name[];
  return { allowed: `one of ${names.join(", ")}`, parse: (text) => names.find((name) => name === text) };
}

function number(least: number, most: number, whole = false): Kind<number> {
  const fits = (value: number): boolean =>
    value >= least && value <= most && (!whole || Number.isInteger(value));
  return {
    allowed: `a ${whole ? "whole " : ""}number from ${least} to ${most}`,
    parse: (text) => (text !== "" && fits(Number(text)) ? Number(text) : undefined),
  };
}

const text: Kind<string> = { allowed: "some text", parse: (value) => value || undefined };

/** Vue and React write `true` and `false`. */
const FLAGS = new Map(Object.entries({ "": true, on: true, true: true, off: false, false: false }));

const flag: Kind<boolean> = { allowed: "on or off", parse: (value) => FLAGS.get(value) };

const order: Kind<string> = {
  allowed: `auto, raw or a whole number from 1 to ${MAX_ORDER}`,
  parse: (value) =>
    ["auto", "raw"].includes(value) ? value : number(1, MAX_ORDER, true).parse(value)?.toString(),
};

const state: Kind<number[]> = {
  allowed: "numbers with commas between them, momenta first",
  parse(value) {
    const numbers = value.split(",").map((part) => number(-1e300, 1e300).parse(part.trim()));
    return numbers.every((part) => part !== undefined) ? numbers : undefined;
  },
};

const interval: Kind<string> = {
  allowed: "two times with a colon between them, such as 2:10, of which one may be left out",
  parse: (value) => (timesOf(value) ? value : undefined),
};

function timesOf(value: string | undefined): [number | null, number | null] | undefined {
  const [first, last, ...more] =
    value?.split(":").map((end) => (end.trim() === "" ? null : Number(end))) ?? [];
  if (first === undefined || last === undefined || more.length > 0) return undefined;
  return Number.isFinite(first ?? 0) && Number.isFinite(last ?? 0) ? [first, last] : undefined;
}

/** How a table is read. */
const COLUMNS = {
  t: text,
  q: text,
  p: text,
  trial: text,
  rate: number(1e-9, 1e12),
  between: interval,
  angles: text,
};

/** What is learned. */
const SOURCE = { system: oneOf(SYSTEMS), hamiltonian: text, region: text, data: text, ...COLUMNS };

/** Changing one of these retrains. Their limits keep a link from exhausting a reader's browser. */
const TRAINING = {
  ...SOURCE,
  h: number(0.001, 4),
  scheme: oneOf(SCHEMES),
  solver: oneOf(SOLVERS),
  layers: number(1, 8, true),
  width: number(1, 1000, true),
  samples: number(10, 100_000, true),
  epochs: number(0, 1_000_000, true),
  "learning-rate": number(1e-9, 1e9),
  noise: number(0, 10),
  seed: number(0, Number.MAX_SAFE_INTEGER, true),
  "raw-angles": flag,
  device: oneOf(DEVICES),
};

const KINDS = {
  ...TRAINING,
  model: text,
  compare: text,
  order,
  view: oneOf(VIEWS),
  start: state,
  plane: number(1, 32, true),
  pairs: flag,
  autoplay: flag,
  controls: oneOf(CONTROLS),
};

export type Name = keyof typeof KINDS;
export type Options = { [Key in Name]?: NonNullable<ReturnType<(typeof KINDS)[Key]["parse"]>> };
/** Attributes as text. */
export type Attributes = Partial<Record<Name, string>>;
/** Attributes to set, and with `null` to remove. */
export type Patch = Partial<Record<Name, string | null>>;

export const NAMES = Object.keys(KINDS) as Name[];
export const COLUMN_NAMES = Object.keys(COLUMNS) as Name[];
export const SOURCE_NAMES = Object.keys(SOURCE) as Name[];
export const TRAINING_NAMES = Object.keys(TRAINING) as Name[];

/** The settings that `get` has a value for. */
export function collect(get: (name: Name) => string | null | undefined): Attributes {
  return Object.fromEntries(
    NAMES.map((name) => [name, get(name)] as const).filter(([, value]) => value != null),
  );
}

/** A patch that removes these attributes. */
export function without(...names: Name[]): Patch {
  return Object.fromEntries(names.map((name) => [name, null]));
}

export function patched(attributes: Attributes, patch: Patch): Attributes {
  return collect((name) => (name in patch ? patch[name] : attributes[name]));
}

/** The patch that turns `before` into `after`. */
export function difference(before: Attributes, after: Attributes): Patch {
  const changed = NAMES.filter((name) => before[name] !== after[name]);
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

export function areEqual(first: Attributes, second: Attributes): boolean {
  return NAMES.every((name) => first[name] === second[name]);
}

export function applyPatch(element: Element, patch: Patch): void {
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

/** An attribute whose value is not allowed. */
export interface Problem {
  setting: Name;
  given: string;
}

/** `label` is that of the control beside which this is said. */
export function problemText({ setting, given }: Problem, label = `The setting ${setting}`): string {
  return `${label} is “${excerpt(given)}”, but must be ${KINDS[setting].allowed}.`;
}

/** The good values, and the bad ones. */
export function parse(attributes: Attributes): { options: Options; problems: Problem[] } {
  const options: Record<string, unknown> = {};
  const problems: Problem[] = [];
  for (const [setting, given] of Object.entries(attributes) as [Name, string][]) {
    const value = KINDS[setting].parse(given.trim());
    if (value === undefined) problems.push({ setting, given });
    else options[setting] = value;
  }
  return { options, problems };
}

export function toAttributes(options: Options): Attributes {
  return collect((name) => {
    const value = options[name];
    return typeof value === "boolean" ? (value ? "on" : "off") : value?.toString();
  });
}

/** Whether two sets of options have the same values of `names`. */
export function agree(first: Options, second: Options, names: Name[]): boolean {
  return names.every((name) => first[name]?.toString() === second[name]?.toString());
}

/** The parts of a list. Columns have semicolons between them, since a formula may hold commas. */
export function parts(list: string | undefined, separator: string): string[] {
  return (list ?? "")
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

export function toSetup(options: Options): Setup {
  const { system, hamiltonian, region, t, trial, rate, device } = options;
  const { h, scheme, solver, layers, width, samples, epochs, noise, seed } = options;
  const settings: Settings = {
    ...{ h, solver, layers, width, samples, epochs, noise, seed },
    scheme: scheme === "all" ? undefined : scheme,
    device: device === "webgpu" ? "gpu" : device,
    learning_rate: options["learning-rate"],
    angles: parts(options.angles, ","),
    raw_angles: options["raw-angles"] ?? false,
  };
  const columns = {
    t,
    q: parts(options.q, ";"),
    p: parts(options.p, ";"),
    trial,
    rate,
    between: timesOf(options.between),
  };
  return { data: { system, hamiltonian, region, columns }, settings, compare: scheme === "all" };
}
