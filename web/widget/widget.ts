// An anywidget module. Its model hands it the wasm, since a notebook serves no files beside it.

import type { ShnnDemoElement } from "../api/element";
import { applyPatch, type Attributes, collect, difference } from "../element/attributes";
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

  let configured: Attributes = {};

  function configure(): void {
    const settings = model.get("settings") ?? {};
    // What the demo has set itself, such as the model that it has opened, is none of the settings' concern.
    const opened = collect((name) =>
      name === "model" && !(name in configured) ? demo.getAttribute(name) : undefined,
    );
    configured = collect((name) => settings[name]?.toString());
    applyPatch(
      demo,
      difference(
        collect((name) => demo.getAttribute(name)),
        { ...opened, ...configured },
      ),
    );
  }

  function open(): void {
    const source = model.get("source");
    // The element shows its own message.
    if (source?.byteLength) demo.load(source).catch(() => undefined);
  }

  async function publish(report: object | null): Promise<void> {
    model.set("model_file", new DataView((await demo.exportModel()).buffer));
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
