// Under the figure: files in and out, the command, and notes.

import type { Picture } from "../generated/cpu/shnn";
import { shownGroups } from "./controls";
import { button, copyButton, download, make, setItems, setText } from "./dom";
import type { Actions, Part } from "./part";
import { trainCommand } from "./state/command";
import { isFigureCurrent, isFigureWhole, isLearning, sceneRequestOf } from "./state/describe";
import type { State } from "./state/state";
import { notesOf, statusOf } from "./state/status";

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

function createCommand(): Part {
  const code = make("code", { title: "The same on the command line" });
  const copy = copyButton(() => getSelection()?.setBaseAndExtent(code, 0, code, code.childNodes.length));
  copy.element.ariaLabel = "Copy the command";
  const element = make("div", { class: "command full" }, code, copy.element);

  function update(state: State): void {
    const text = trainCommand(state);
    element.hidden = text === "";
    setText(code, text);
    copy.follow(text);
  }

  return { element, update };
}

export function createToolbar(
  actions: Actions,
  showEmbedDialog: () => void,
  shown: () => { picture: Picture | undefined; phase: number },
): Part & { browse: () => void } {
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
  // A failure is the demo's own, and is on show.
  const saveModel = (): void =>
    void actions.snapshot().then(
      ({ files: [file = ""] }) => download("model.safetensors", file),
      () => undefined,
    );
  const save = button("Save model", saveModel);
  const files = make(
    "span",
    { class: "full" },
    button("Open model or data", () => picker.click()),
    picker,
    save,
    ...exports,
  );
  const embed = button("Embed", showEmbedDialog);
  const command = createCommand();
  const [warnings, notes] = [make("ul", { class: "warnings" }), make("ul", { class: "notes" })];

  function update(state: State): void {
    name = `shnn-${sceneRequestOf(state).view}`;
    save.disabled = embed.disabled = !state.shown;
    // A run that is watched is exported as it stands, and its figure is never whole for long.
    const canExport =
      state.figure.kind === "drawn" &&
      (isFigureWhole(state) || (isLearning(state) && isFigureCurrent(state)));
    for (const element of exports) element.disabled = !canExport;
    command.update(state);
    // Warnings are shown even where the status is not.
    setItems(warnings, shownGroups(state).includes("status") ? [] : statusOf(state).warnings);
    setItems(notes, notesOf(state));
  }

  const tools = make("div", { class: "tools" }, files, embed, command.element);
  return {
    element: make("div", { class: "toolbar" }, tools, warnings, notes),
    browse: () => picker.click(),
    update,
  };
}
