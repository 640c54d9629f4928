// The settings that few readers need.

import { DEVICES, type Name, SOLVERS } from "./attributes";
import { field, make, select, setValue, textBox } from "./dom";
import { stateText } from "./format";
import type { Messages } from "./messages";
import type { Actions, Part } from "./part";
import { solverPreset } from "./presets";
import { degreesOfFreedom, sceneOf, shownAttributes } from "./state/describe";
import type { State } from "./state/state";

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

export function createMore(actions: Actions, messages: Messages): Part {
  let degrees: number | undefined;
  const solver = select(SOLVERS, (value) => actions.change(solverPreset(value, degrees ?? 1)));
  const device = select(DEVICES, (value) => actions.change({ device: value === "auto" ? null : value }));
  const inputs = FIELDS.map(([name, label]) => {
    const input = textBox("default", "change", (text) => actions.change({ [name]: text }));
    return { name, input, element: make("div", {}, field(label, input), messages.slot(name, label, input)) };
  });

  function update(state: State): void {
    const [attributes, scene] = [shownAttributes(state), sceneOf(state)];
    degrees = degreesOfFreedom(state);
    solver.value = attributes.solver ?? "auto";
    device.value = attributes.device ?? "auto";
    for (const { name, input, element } of inputs) {
      // A bad value stays in its box, to be mended.
      const bad = state.problems.find(({ setting }) => setting === name);
      setValue(input, bad?.given ?? attributes[name] ?? "");
      if (name === "start") input.placeholder = scene ? stateText(scene.start) : "default";
      element.hidden = name === "plane" && (degrees ?? 1) === 1;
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
