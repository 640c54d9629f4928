import type { About, Preview, Report, Scene, Step } from "../generated/cpu/shnn";
import type { Options, Patch } from "./attributes";

/** A model that was not trained here. */
export interface Opened {
  name: string;
  /** Whether the attributes alone bring it back, as they do the one that ships with the page. */
  isShipped: boolean;
  url: string | undefined;
}

/** Everything that the controls show. */
export interface State {
  options: Options;
  about?: About | undefined;
  opened?: Opened | undefined;
  /** The top of the first table, and the names of the reader's own files. */
  preview?: Preview | undefined;
  localNames: string[];
  /** Why the work is not on the GPU that it was meant for. */
  deviceNote?: string | undefined;
  scene?: Scene | undefined;
  step?: Step | undefined;
  report?: Report | undefined;
  isBusy: boolean;
  isPaused: boolean;
  /** Each kind of fault stays until its own cause is mended. */
  faults: Partial<Record<"settings" | "training" | "file" | "view", string | undefined>>;
}

/** What the controls can do. */
export interface Actions {
  change(patch: Patch): void;
  train(): void;
  togglePause(): void;
  step(): void;
  reset(): void;
  open(files: File[]): void;
  /** Shows the file picker. */
  browse(): void;
  save(): void;
  embed(): void;
}

export function degreesOfFreedom({ about }: State): number {
  return (about?.coordinates.length ?? 2) / 2;
}
