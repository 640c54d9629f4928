// Under the figure: files in and out, the command, and any message.

import { sentence } from "../errors";
import type { Picture } from "../generated/cpu/shnn";
import { trainCommand } from "./command";
import { button, download, make, setMessage, setText } from "./dom";
import { showsFormula } from "./source";
import type { Actions, State } from "./state";
import { notesOf } from "./status";

const [EXPORT_WIDTH, EXPORT_HEIGHT] = [800, 640];
const PNG_RATIO = 2;

const EXPORTS: Record<string, (picture: Picture, phase: number, name: string) => void> = {
  PNG(picture, phase, name) {
    const canvas = make("canvas", {
      width: `${PNG_RATIO * EXPORT_WIDTH}`,
      height: `${PNG_RATIO * EXPORT_HEIGHT}`,
    });
    picture.print(canvas, EXPORT_WIDTH, phase);
    canvas.toBlob((blob) => blob && download(`${name}.png`, blob));
  },
  SVG: (picture, phase, name) => download(`${name}.svg`, picture.svg(EXPORT_WIDTH, EXPORT_HEIGHT, phase)),
  CSV: (picture, phase, name) => download(`${name}.csv`, picture.csv(phase)),
};

export function createToolbar(
  actions: Actions,
  shown: () => { picture: Picture | undefined; phase: number },
): { element: HTMLElement; browse: () => void; update: (state: State) => void } {
  let name = "";
  const picker = make("input", { type: "file", multiple: "", hidden: "" });
  picker.addEventListener("change", () => {
    if (picker.files?.length) actions.open([...picker.files]);
    // So that choosing the same file again counts as a change.
    picker.value = "";
  });
  const exports = Object.entries(EXPORTS).map(([format, write]) => {
    const element = button(format, () => {
      const { picture, phase } = shown();
      if (picture) write(picture, phase, name);
    });
    element.ariaLabel = `Export the figure as ${format}`;
    return element;
  });
  const save = button("Save model", () => actions.save());
  const files = make(
    "span",
    { class: "full" },
    button("Open model or data", () => actions.browse()),
    picker,
    save,
    ...exports,
  );
  const embed = button("Embed", () => actions.embed());
  const command = make("code", { class: "full", title: "The same on the command line" });
  const alert = make("p", { role: "alert" });
  const notes = make("p", { class: "notes" });

  function update(state: State): void {
    name = `shnn-${state.options.view ?? "phase-portrait"}`;
    save.disabled = embed.disabled = !state.about;
    for (const element of exports) element.disabled = !shown().picture;
    setText(command, trainCommand(state));
    const faults = { ...state.faults, ...(showsFormula(state) && { training: undefined }) };
    // The pickers do here what flags do on the command line.
    setMessage(
      alert,
      [...new Set(Object.values(faults))]
        .filter(Boolean)
        .join(" ")
        .replace(/ with --\w+/, ""),
    );
    setText(notes, notesOf(state).map(sentence).join(" "));
  }

  return {
    element: make(
      "div",
      { class: "toolbar" },
      make("div", { class: "tools" }, files, embed, command),
      alert,
      notes,
    ),
    browse: () => picker.click(),
    update,
  };
}
