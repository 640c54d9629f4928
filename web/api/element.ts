// The types of `shnn/element`, whose script defines `<shnn-demo>`.

import type { About, Report, Step } from "../generated/cpu/shnn.js";
import type { Order, Values } from "./index.js";

export interface ShnnDemoElement extends HTMLElement {
  /** Trains afresh with the current attributes. If they change meanwhile, the last values win. */
  train(): Promise<Report>;
  /** Shows a model file. If it is refused, the current model stays. */
  load(source: string | URL | Blob | ArrayBuffer | ArrayBufferView): Promise<void>;
  /** The model file. With all three schemes, it is the midpoint rule's. */
  exportModel(): Promise<Uint8Array>;
  /** H at each state. The order defaults to that of the attribute. It rejects while the settings have no model. */
  energy(points: number[][], order?: Order): Promise<Values<number>>;
  /** The field (ṗ, q̇) at each state. */
  field(points: number[][], order?: Order): Promise<Values<number[]>>;
}

export interface ShnnEvents {
  "shnn-progress": CustomEvent<Step>;
  "shnn-trained": CustomEvent<Report>;
  "shnn-loaded": CustomEvent<About>;
  "shnn-error": CustomEvent<{ message: string }>;
}

declare global {
  interface HTMLElementTagNameMap {
    "shnn-demo": ShnnDemoElement;
  }

  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- this is how a map is extended
  interface GlobalEventHandlersEventMap extends ShnnEvents {}
}
