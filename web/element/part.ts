// What the parts of a demo have in common.

import type { Bytes } from "../bytes";
import type { Patch } from "./attributes";
import type { Command } from "./state/events";
import type { State } from "./state/state";

export interface Part {
  element: HTMLElement;
  update(state: State): void;
}

/** What the controls can do. */
export interface Actions {
  send(command: Command): void;
  change(patch: Patch): void;
  open(files: File[]): void;
  /** The files of the models that the settings describe, with the state that shows them. */
  snapshot(): Promise<{ state: State; files: Bytes[] }>;
}
