import type { Bytes } from "../bytes";
import { type Attributes, CONTROLS, type Name, type Options, SYSTEMS } from "../element/attributes";
import { button, download, field, make, select, setText } from "../element/dom";
import { addressOf, toDataUrl } from "../element/files";
import type { State } from "../element/state";
import { EXAMPLE, LOCAL } from "../element/tables";
import { messageOf } from "../errors";
import { folderUrl, isOnThisComputer, scriptFolder } from "./address";
import { elementSnippet, iframeSnippet, link, script, singleFile } from "./snippets";

const SINGLE_FILE = "Download one HTML file instead: it holds everything.";

/** Shared by the demos of a page, so that it is typed once. */
let baseUrl = scriptFolder;

function toAttributes(options: Options): Attributes {
  const text = (value: Options[Name]): string =>
    typeof value === "boolean" ? (value ? "on" : "off") : String(value);
  const given = Object.entries(options as Record<string, Options[Name]>).filter(
    ([, value]) => value !== undefined,
  );
  return Object.fromEntries(given.map(([name, value]) => [name, text(value)]));
}

/** The attribute `data`, as it would have to read on another page. */
function dataUrl({ data }: Options): string | undefined {
  return data === undefined || data === EXAMPLE || data === LOCAL
    ? data
    : (addressOf(data) ?? (data.startsWith("data:") ? data : LOCAL));
}

/** Why students could not open the snippets, if they could not. */
function obstacle(base: string | undefined, { opened, options }: State): string {
  if (base === undefined) {
    return `Students could not open these snippets: the base URL must begin with https:// or http://. ${SINGLE_FILE}`;
  }
  if (isOnThisComputer(base)) {
    return `Students could not open these snippets: localhost is only this computer. Give the address where you publish the files. ${SINGLE_FILE}`;
  }
  const data = dataUrl(options);
  if (!opened && data !== undefined && data !== EXAMPLE && (data === LOCAL || isOnThisComputer(data))) {
    return `Students could not open this recording: it has no public URL. ${SINGLE_FILE}`;
  }
  const isOutOfReach =
    opened && !opened.isShipped && (opened.url === undefined || isOnThisComputer(opened.url));
  return isOutOfReach ? `Students could not open this model: it has no public URL. ${SINGLE_FILE}` : "";
}

function snippet(label: string, rows: number): [HTMLTextAreaElement, HTMLElement] {
  const text = make("textarea", { readonly: "", rows: `${rows}`, spellcheck: "false" });
  const copy = button("Copy", () => {
    text.select();
    // Unlike the clipboard API, this also works over plain HTTP and in frames.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    setText(copy, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
  });
  copy.addEventListener("blur", () => setText(copy, "Copy"));
  return [text, make("div", { class: "snippet" }, field(label, text), copy)];
}

/** Offers the demo that `state` describes for use elsewhere. `save` gives its model files. */
export function showEmbedDialog(parent: HTMLElement, state: State, save: () => Promise<Bytes[]>): void {
  const { options, opened } = state;
  const source =
    options.data === undefined
      ? (options.hamiltonian ?? SYSTEMS[options.system ?? "pendulum"])
      : "a recording";
  const name = opened && !opened.isShipped ? opened.name : source;
  const base = make("input", { type: "text", value: baseUrl, spellcheck: "false" });
  const title = make("input", { type: "text", value: `Learning a Hamiltonian: ${name}` });
  const controls = select(CONTROLS, update);
  controls.value = options.controls ?? "full";
  const warning = make("p", { role: "alert" });
  const [linkText, linkRow] = snippet("Link", 2);
  const [iframeText, iframeRow] = snippet("Iframe, for a course site that strips scripts", 3);
  const [elementText, elementRow] = snippet("Element, for your own page or slides", 3);

  function attributes(model: string | undefined, compare: string | undefined): Attributes {
    return {
      ...toAttributes({ ...options, data: dataUrl(options), model, compare }),
      controls: controls.value,
    };
  }

  function update(): void {
    const folder = folderUrl((baseUrl = base.value.trim()));
    const others = options.compare?.split(/\s+/, 2).filter((url) => URL.canParse(url, document.baseURI));
    const shown = attributes(
      opened?.url,
      opened?.url && others?.map((url) => new URL(url, document.baseURI).href).join(" "),
    );
    setText(warning, obstacle(folder, state));
    linkText.value = link(folder ?? "", shown);
    iframeText.value = iframeSnippet(folder ?? "", shown, title.value);
    elementText.value = elementSnippet(folder ?? "", shown);
  }

  async function downloadSingleFile(): Promise<void> {
    const [model, ...others] = (await save()).map(toDataUrl);
    const code = script(installShnn.toString(), SHNN_WASM);
    download(
      "shnn-demo.html",
      singleFile(code, attributes(model, others.join(" ") || undefined), title.value),
    );
  }

  const getFile = (): void =>
    void downloadSingleFile().catch((error: unknown) => setText(warning, messageOf(error)));
  const dialog = make(
    "dialog",
    { "aria-label": "Embed this demo" },
    make("h2", {}, "Embed this demo"),
    field("Base URL: the folder that holds shnn.js", base),
    make("div", { class: "fields" }, field("Title", title), field("Controls", controls)),
    ...[warning, linkRow, iframeRow, elementRow],
    make(
      "div",
      { class: "buttons" },
      button("Download as one HTML file", getFile, "primary"),
      button("Close", () => dialog.close()),
    ),
  );
  dialog.addEventListener("input", update);
  dialog.addEventListener("close", () => dialog.remove());
  update();
  parent.append(dialog);
  dialog.showModal();
}
