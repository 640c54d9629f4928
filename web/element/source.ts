// The choice of what to learn: a built-in system, a formula or a recording.

import { EXAMPLE, LOCAL, type Name, SYSTEMS } from "./attributes";
import { field, make, select, setValue, textBox } from "./dom";
import type { Messages } from "./messages";
import type { Actions } from "./part";
import { FORMULA } from "./presets";
import { shownAttributes } from "./state/describe";
import type { State } from "./state/state";

const SOURCES = {
  ...SYSTEMS,
  [FORMULA]: "Your own formula",
  [EXAMPLE]: "A recording (simulated)",
  [LOCAL]: "Your own recording…",
};
/** What the list says of a model or table that is none of its choices. Each can be left, and not chosen. */
const GIVEN = { model: "The opened model", table: "Your own recording" };

export function chosenSource(state: State): string {
  const { system, hamiltonian, data, model } = shownAttributes(state);
  if (data !== undefined) return data === EXAMPLE ? EXAMPLE : "table";
  if (hamiltonian !== undefined) return FORMULA;
  return system ?? (model === undefined ? "pendulum" : "model");
}

export function createSource(
  actions: Actions,
  messages: Messages,
  browse: () => void,
): { system: HTMLElement; formula: HTMLElement; update: (state: State) => void } {
  let shown = "";
  const system = select({ ...GIVEN, ...SOURCES }, (source) => {
    if (source !== LOCAL) return actions.send({ type: "source-chosen", source });
    // The reader may close the picker without a file.
    system.value = shown;
    browse();
  });
  // Unlike a text box it wraps, so that a long formula is seen whole.
  const hamiltonian = make("textarea", { rows: "2", spellcheck: "false", autocapitalize: "off" });
  hamiltonian.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  hamiltonian.addEventListener("input", () => {
    const text = hamiltonian.value.replace(/\s/g, " ").trim();
    // An emptied box keeps its formula, or the box itself would go.
    if (text) actions.change({ hamiltonian: text });
  });
  const region = textBox("-2:2", "change", (text) => actions.change({ region: text }));
  const angles = textBox("none", "change", (text) => actions.change({ angles: text }));
  const boxes: [Name, string, HTMLInputElement | HTMLTextAreaElement][] = [
    ["hamiltonian", "H(p, q)", hamiltonian],
    ["region", "Region", region],
    ["angles", "Angles", angles],
  ];

  function update(state: State): void {
    shown = chosenSource(state);
    for (const option of system.options)
      option.hidden = option.disabled = option.value in GIVEN && option.value !== shown;
    system.value = shown;
    const attributes = shownAttributes(state);
    for (const [name, , box] of boxes) setValue(box, attributes[name] ?? "");
  }

  const [first, ...others] = boxes.map(([, label, box]) =>
    field(box === hamiltonian ? `${label} =` : label, box),
  );
  const [firstAlert, ...alerts] = boxes.map((box) => messages.slot(...box));
  const parts = [first, firstAlert, ...others, ...alerts].filter((part) => part !== undefined);
  return { system: field("System", system), formula: make("div", { class: "formula" }, ...parts), update };
}
