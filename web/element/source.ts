// The choice of what to learn: a built-in system, a formula or a recording.

import { SYSTEMS } from "./attributes";
import { field, make, select, setMessage, setValue, textBox } from "./dom";
import { FORMULA, presetFor } from "./presets";
import type { Actions, State } from "./state";
import { EXAMPLE, LOCAL } from "./tables";

const SOURCES = {
  ...SYSTEMS,
  [FORMULA]: "Your own formula",
  [EXAMPLE]: "A recording (simulated)",
  [LOCAL]: "Your own recording…",
};

function chosenSource({ options, opened, about, isBusy }: State): string {
  if (opened && about && !isBusy) return about.hamiltonian === null ? (about.system ?? "") : FORMULA;
  if (options.data !== undefined) return options.data === EXAMPLE ? EXAMPLE : LOCAL;
  return options.hamiltonian === undefined ? (options.system ?? "pendulum") : FORMULA;
}

/** Then a fault of training is shown under it, where the reader is looking. */
export function showsFormula(state: State): boolean {
  return chosenSource(state) === FORMULA && state.options.controls !== "none";
}

export function createSource(actions: Actions): {
  system: HTMLElement;
  formula: HTMLElement;
  update: (state: State) => void;
} {
  let shown = "";
  const system = select(SOURCES, (value) => {
    if (value !== LOCAL) return actions.change(presetFor(value));
    // The reader may close the picker without a file.
    system.value = shown;
    actions.browse();
  });
  // An emptied box keeps its formula, or the box itself would go.
  const hamiltonian = textBox("", "input", (text) => text && actions.change({ hamiltonian: text }));
  const region = textBox("-2:2", "change", (text) => actions.change({ region: text }));
  const angles = textBox("none", "change", (text) => actions.change({ angles: text }));
  const alert = make("p", { role: "alert" });

  function update(state: State): void {
    const { options, opened, about, faults } = state;
    system.value = shown = chosenSource(state);
    setValue(hamiltonian, (opened ? about?.hamiltonian : options.hamiltonian) ?? "");
    setValue(region, (opened ? about?.region : options.region) ?? "");
    setValue(angles, (opened ? about?.angles.join(",") : options.angles) ?? "");
    setMessage(alert, (showsFormula(state) && faults.training) || "");
  }

  const boxes = [field("H(p, q) =", hamiltonian), field("Region", region), field("Angles", angles)];
  return {
    system: field("System", system),
    formula: make("div", { class: "formula" }, ...boxes, alert),
    update,
  };
}
