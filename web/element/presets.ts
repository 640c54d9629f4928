// Settings that go together. They are written as attributes, so that a link or a command has them.

import type { Patch } from "./attributes";
import { EXAMPLE, LOCAL } from "./tables";

const AUTOMATIC: Patch = {
  solver: null,
  layers: null,
  width: null,
  samples: null,
  epochs: null,
  "learning-rate": null,
};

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

export const FORMULA = "formula";

const OWN_SOURCES: Record<string, Patch | undefined> = {
  [FORMULA]: { hamiltonian: "p^2/2 + q^4/4 - q^2/2", region: "-2:2" },
  [EXAMPLE]: { data: EXAMPLE, q: "atan2(x, -y)", angles: "q" },
  [LOCAL]: { data: LOCAL },
};
const OF_ONE_SOURCE = [
  "system",
  "hamiltonian",
  "region",
  "data",
  "t",
  "q",
  "p",
  "trial",
  "angles",
  "h",
  "scheme",
].concat(["order", "start", "plane", "view"]);

/** For a built-in system, a formula or a recording. */
export function presetFor(source: string): Patch {
  const isPlanar = source === "pendulum" || source === "spring";
  return {
    ...AUTOMATIC,
    ...Object.fromEntries(OF_ONE_SOURCE.map((name) => [name, null])),
    ...(OWN_SOURCES[source] ?? { system: source }),
    ...(isPlanar && { h: "0.8", scheme: "all" }),
  };
}
