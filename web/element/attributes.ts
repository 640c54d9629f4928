// The one table of settings. Attributes, controls, links and messages all go through it.

import { excerpt } from "../errors";
import type { Settings, Setup, Solver, Source, View } from "../generated/cpu/shnn";

export const SYSTEMS: Record<NonNullable<Source["system"]>, string> = {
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
export const MAX_ORDER = 12;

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

const flag: Kind<boolean> = {
  allowed: "on or off",
  parse: (value) => (["", "on", "off"].includes(value) ? value !== "off" : undefined),
};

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

/** Changing one of these retrains. Their limits keep a link from exhausting a reader's browser. */
const TRAINING = {
  system: oneOf(SYSTEMS),
  hamiltonian: text,
  region: text,
  data: text,
  t: text,
  q: text,
  p: text,
  trial: text,
  angles: text,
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
export const TRAINING_NAMES = Object.keys(TRAINING) as Name[];

/** The settings that `get` has a value for. */
export function collect(get: (name: Name) => string | null | undefined): Attributes {
  return Object.fromEntries(
    NAMES.map((name) => [name, get(name)] as const).filter(([, value]) => value != null),
  );
}

export function applyPatch(element: Element, patch: Patch): void {
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

/** The good values, and a message for each bad one. */
export function parse(attributes: Attributes): { options: Options; problems: string[] } {
  const options: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [name, given] of Object.entries(attributes)) {
    const kind = KINDS[name as Name];
    const value = kind.parse(given.trim());
    if (value === undefined)
      problems.push(`The setting ${name} is “${excerpt(given)}”, but must be ${kind.allowed}.`);
    else options[name] = value;
  }
  return { options, problems };
}

/** The parts of a list. Columns have semicolons between them, since a formula may hold commas. */
export function parts(list: string | undefined, separator: string): string[] {
  return (list ?? "")
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

export function toSetup(options: Options): Setup {
  const { system, hamiltonian, region, t, trial, device } = options;
  const { h, scheme, solver, layers, width, samples, epochs, noise, seed } = options;
  const settings: Settings = {
    ...{ h, solver, layers, width, samples, epochs, noise, seed },
    scheme: scheme === "all" ? undefined : scheme,
    device: device === "webgpu" ? "gpu" : device,
    learning_rate: options["learning-rate"],
    angles: parts(options.angles, ","),
    raw_angles: options["raw-angles"] ?? false,
  };
  const columns = { t, q: parts(options.q, ";"), p: parts(options.p, ";"), trial };
  return { source: { system, hamiltonian, region, columns }, settings, compare: scheme === "all" };
}
