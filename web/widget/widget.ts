// An anywidget module. Its model hands it the wasm, since a notebook serves no files beside it.

import type { ShnnDemoElement } from "../api/element";
import { applyPatch, collect, difference, LOCAL } from "../element/attributes";
import install from "../generated/install";

interface Traits {
  /** The bytes of `shnn.wasm.packed`. */
  wasm: ArrayBufferView;
  /** The element's attributes. */
  settings: Record<string, string | number | null> | undefined;
  /** A model file to show. */
  source: ArrayBufferView | undefined;
  /** The model on show, and the report of its training. Both are set from here. */
  model_file: DataView;
  report: object | null;
}

interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  on(event: string, callback: () => void): void;
  off(event: string, callback: () => void): void;
}

export function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  install(new TextDecoder().decode(model.get("wasm")));
  const demo: ShnnDemoElement = document.createElement("shnn-demo");

  function configure(): void {
    const settings = model.get("settings") ?? {};
    const current = collect((name) => demo.getAttribute(name));
    // A model from `source` stays on show until the settings ask for another.
    const opened = current.model === LOCAL && { model: LOCAL };
    applyPatch(demo, difference(current, { ...opened, ...collect((name) => settings[name]?.toString()) }));
  }

  function open(): void {
    const source = model.get("source");
    // The element shows its own message.
    if (source?.byteLength) demo.load(source).catch(() => undefined);
  }

  async function publish(report: object | null): Promise<void> {
    // The settings may have changed since, to ones that have no model.
    const file = await demo.exportModel().catch(() => undefined);
    if (!file) return;
    model.set("model_file", new DataView(file.buffer));
    model.set("report", report);
    model.save_changes();
  }

  demo.addEventListener("shnn-trained", ({ detail }) => void publish(detail));
  demo.addEventListener("shnn-loaded", () => void publish(null));
  model.on("change:settings", configure);
  model.on("change:source", open);
  configure();
  open();
  el.append(demo);
  return () => {
    model.off("change:settings", configure);
    model.off("change:source", open);
    demo.remove();
  };
}

export default { render };
