// Settings that go together. They are written as attributes, so that a link or a command has them.

import { agree, EXAMPLE, LOCAL, type Options, type Patch, TRAINING_NAMES, without } from "./attributes";

const AUTOMATIC = without("solver", "layers", "width", "samples", "epochs", "learning-rate");

/** In the plane the command's own sizes take minutes here, and these take seconds. */
const QUICK: Record<string, Patch | undefined> = {
  adamw: { width: "24", samples: "800", epochs: "1200", "learning-rate": "0.01" },
  lm: { width: "8", epochs: "40" },
};

export function solverPreset(solver: string, degreesOfFreedom: number): Patch {
  return {
    ...AUTOMATIC,
    solver: solver === "auto" ? null : solver,
    ...(degreesOfFreedom === 1 ? QUICK[solver] : {}),
  };
}

/** Takes away all that describes a model. The device is the reader's own, and stays. */
export const NO_MODEL = without(...TRAINING_NAMES.filter((name) => name !== "device"), "model", "compare");

export const FORMULA = "formula";

export const EXAMPLE_COLUMNS = { q: "atan2(x, -y)", angles: "q" };

const OWN_SOURCES: Record<string, Patch | undefined> = {
  [FORMULA]: { hamiltonian: "p^2/2 + q^4/4 - q^2/2", region: "-2:2" },
  [EXAMPLE]: { data: EXAMPLE, ...EXAMPLE_COLUMNS },
  [LOCAL]: { data: LOCAL },
};

/** For a built-in system, a formula or a recording. Nothing of the last one is left. */
export function presetFor(source: string): Patch {
  const isPlanar = source === "pendulum" || source === "spring";
  return {
    ...NO_MODEL,
    ...without("order", "start", "plane", "view"),
    ...(OWN_SOURCES[source] ?? { system: source }),
    ...(isPlanar && { h: "0.8", scheme: "all" }),
  };
}

/** The settings of the double pendulum that ships with the page. */
const SHIPPED: Options = { h: 0.1, scheme: "midpoint", solver: "auto", device: "auto" };

export function isShipped(options: Options): boolean {
  return agree({ ...SHIPPED, ...options }, { ...SHIPPED, system: "double-pendulum" }, TRAINING_NAMES);
}
