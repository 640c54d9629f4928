// Settings that go together. They are written as attributes, so that a link or a command has them.

import type { Patch } from "./attributes";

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

export function presetFor(system: string): Patch {
  const isPlanar = system === "pendulum" || system === "spring";
  const rest: Patch = { order: null, start: null, plane: null, view: null };
  return { ...AUTOMATIC, ...rest, system, h: isPlanar ? "0.8" : null, scheme: isPlanar ? "all" : null };
}
