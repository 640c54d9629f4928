// The settings that few readers need.

import { DEVICES, type Name, SOLVERS } from "./attributes";
import { field, make, select, setValue, textBox } from "./dom";
import { stateText } from "./format";
import { solverPreset } from "./presets";
import { type Actions, degreesOfFreedom, type State } from "./state";

const FIELDS: [Name, string][] = [
  ["layers", "Layers"],
  ["width", "Units in a layer"],
  ["samples", "Pairs"],
  ["epochs", "Epochs"],
  ["learning-rate", "Learning rate"],
  ["noise", "Noise"],
  ["seed", "Seed"],
  ["start", "Start (p, q)"],
  ["plane", "Degree of freedom shown"],
];

export function createMore(actions: Actions): { element: HTMLElement; update: (state: State) => void } {
  let degrees = 1;
  const solver = select(SOLVERS, (value) => actions.change(solverPreset(value, degrees)));
  const device = select(DEVICES, (value) => actions.change({ device: value === "auto" ? null : value }));
  const inputs = FIELDS.map(([name, label]) => {
    const input = textBox("default", "change", (text) => actions.change({ [name]: text }));
    return { name, input, element: field(label, input) };
  });

  function update(state: State): void {
    degrees = degreesOfFreedom(state);
    solver.value = state.options.solver ?? "auto";
    device.value = state.options.device ?? "auto";
    for (const { name, input, element } of inputs) {
      setValue(input, state.options[name]?.toString() ?? "");
      if (name === "start" && state.scene) input.placeholder = stateText(state.scene.start);
      element.hidden = name === "plane" && degrees === 1;
    }
  }

  const fields = make(
    "div",
    { class: "fields" },
    field("Solver", solver),
    field("Device", device),
    ...inputs.map(({ element }) => element),
  );
  return { element: make("details", { class: "more" }, make("summary", {}, "More"), fields), update };
}
