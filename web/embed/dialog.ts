// Offers the demo on screen for use elsewhere.

import { type Attributes, CONTROLS, EXAMPLE, LOCAL, SYSTEMS } from "../element/attributes";
import { button, copyButton, download, field, make, select, setText } from "../element/dom";
import { addressOf } from "../element/files";
import type { Actions } from "../element/part";
import { aboutOf, isLearning, linkOf, openedFile } from "../element/state/describe";
import type { State } from "../element/state/state";
import { excerpt, messageOf } from "../errors";
import { folderUrl, reachOf, scriptFolder } from "./address";
import { fitInFile, ownTables, savedAttributes } from "./saved";
import { elementSnippet, iframeSnippet, link, script, singleFile } from "./snippets";

const SINGLE_FILE = "Download one HTML file instead: it holds everything.";
const GIVE_BASE = "Give the address where you publish the files.";

/** Shared by the demos of a page, so that it is typed once. */
let baseUrl = scriptFolder;

/** The attributes, as they would have to read on another page. */
function portable(state: State): Attributes {
  const attributes = linkOf(state);
  // A model that could not be opened is not on show.
  if (!openedFile(state))
    for (const name of ["model", "compare"] as const) Reflect.deleteProperty(attributes, name);
  const { data } = attributes;
  if (data === undefined || data === EXAMPLE || data === LOCAL || data.startsWith("data:")) return attributes;
  return { ...attributes, data: addressOf(data) ?? LOCAL };
}

function isPrivate(file: string | undefined): boolean {
  return file === LOCAL || (file?.startsWith("http") === true && reachOf(file) !== "anywhere");
}

/** Why students could not open the snippets, if they could not. */
function obstacle(base: string | undefined, { data, model }: Attributes): string | undefined {
  if (base === undefined)
    return "Students could not open these snippets: the base URL must begin with https:// or http://.";
  if (reachOf(base) === "computer")
    return `Students could not open these snippets: localhost is only this computer. ${GIVE_BASE}`;
  if (isPrivate(data)) return "Students could not open this recording: it has no public URL.";
  if (isPrivate(model)) return "Students could not open this model: it has no public URL.";
  if (reachOf(base) === "anywhere") return undefined;
  return `Students could open these snippets only inside your own network: ${new URL(base).hostname} is a private address. ${GIVE_BASE}`;
}

/** What the single file would give away, and how it would differ from the finished demo. */
function contents(state: State): string {
  const tables = ownTables(state);
  const names = excerpt(tables.map(({ name }) => name).join(", "));
  const hasRows = tables.length > 0 || (openedFile(state) !== undefined && aboutOf(state)?.has_snapshots);
  const rows =
    tables.length > 0 && fitInFile(tables)
      ? `The file holds your data: every row and column of ${names}.`
      : `The file holds some rows of your data, which the model keeps.${names && ` The whole of ${names} is too large for it.`}`;
  return [
    hasRows && `${rows} Anyone who gets it can read them.`,
    isLearning(state) && "Training has not ended, so the file holds the model as it is now.",
  ]
    .filter(Boolean)
    .join(" ");
}

function titleOf(state: State): string {
  const { data, hamiltonian, system = "pendulum" } = state.options;
  const source = data === undefined ? (hamiltonian ?? SYSTEMS[system]) : "a recording";
  return `Learning a Hamiltonian: ${openedFile(state)?.name ?? source}`;
}

function snippet(label: string, rows: number): { element: HTMLElement; show: (text: string) => void } {
  const box = make("textarea", { readonly: "", rows: `${rows}`, spellcheck: "false" });
  const copy = copyButton(() => box.select());
  function show(text: string): void {
    if (box.value !== text) box.value = text;
    copy.follow(text);
  }
  return { element: make("div", { class: "snippet" }, field(label, box), copy.element), show };
}

/** An open dialog, which follows `current`. */
function createDialog(
  actions: Actions,
  current: () => State,
): { element: HTMLDialogElement; refresh: () => void } {
  const base = make("input", { type: "text", value: baseUrl, spellcheck: "false" });
  // Until the reader types over it, a box shows its default.
  const title = make("input", { type: "text" });
  const controls = select(CONTROLS, refresh);
  controls.value = current().options.controls ?? "full";
  const [warning, note] = [make("p", { role: "alert" }), make("p", { class: "contents" })];
  const linkRow = snippet("Link", 2);
  const iframeRow = snippet("Iframe, for a course site that strips scripts", 3);
  const elementRow = snippet("Element, for your own page or slides", 3);
  let failure: string | undefined;

  function refresh(): void {
    const state = current();
    const folder = folderUrl((baseUrl = base.value.trim()));
    const attributes = { ...portable(state), controls: controls.value };
    const problem = obstacle(folder, attributes);
    title.defaultValue = titleOf(state);
    setText(warning, failure ?? (problem === undefined ? "" : `${problem} ${SINGLE_FILE}`));
    setText(note, contents(state));
    linkRow.show(link(folder ?? "", attributes));
    iframeRow.show(iframeSnippet(folder ?? "", attributes, title.value));
    elementRow.show(elementSnippet(folder ?? "", attributes));
  }

  async function downloadSingleFile(): Promise<void> {
    [failure, getFile.disabled] = [undefined, true];
    try {
      const { state, files } = await actions.snapshot();
      const attributes = { ...savedAttributes(state, files), controls: controls.value };
      download(
        "shnn-demo.html",
        singleFile(script(installShnn.toString(), SHNN_WASM), attributes, title.value),
      );
    } catch (error) {
      failure = messageOf(error);
    }
    getFile.disabled = false;
    refresh();
  }

  const getFile = button("Download as one HTML file", () => void downloadSingleFile(), "primary");
  const element = make(
    "dialog",
    { "aria-label": "Embed this demo" },
    make("h2", {}, "Embed this demo"),
    field("Base URL: the folder that holds shnn.js", base),
    make("div", { class: "fields" }, field("Title", title), field("Controls", controls)),
    ...[warning, linkRow.element, iframeRow.element, elementRow.element, note],
    make(
      "div",
      { class: "buttons" },
      getFile,
      button("Close", () => element.close()),
    ),
  );
  element.addEventListener("input", refresh);
  refresh();
  return { element, refresh };
}

export function createEmbedDialog(
  actions: Actions,
  parent: () => HTMLElement,
): { show: () => void; update: (state: State) => void } {
  let current: State;
  let open: ReturnType<typeof createDialog> | undefined;

  function show(): void {
    const { element } = (open = createDialog(actions, () => current));
    element.addEventListener("close", () => {
      element.remove();
      if (open?.element === element) open = undefined;
    });
    parent().append(element);
    element.showModal();
  }

  function update(state: State): void {
    current = state;
    open?.refresh();
  }

  return { show, update };
}
