// Everything that can happen to a demo.

import type { Staged } from "../../engine/calls";
import type { About, Preview, Report, Run, SceneRequest, Step } from "../../generated/cpu/shnn";
import type { Attributes, Patch } from "../attributes";
import type { Fault, ModelFile, Offer, Saved, Table } from "./state";

/** What the reader or the host does. */
export type Command =
  | { type: "attributes-set"; attributes: Attributes; saved?: Saved | undefined }
  | { type: "changed"; patch: Patch }
  | { type: "source-chosen"; source: string }
  /** A reader retrains what the controls show, and a script what the attributes say. */
  | { type: "train"; by: "reader" | "script" }
  | { type: "toggle-pause" }
  | { type: "step" }
  | { type: "reset" }
  | { type: "offered"; offer: Offer }
  | { type: "visibility"; isVisible: boolean }
  | { type: "waiters"; change: 1 | -1 };

/** What comes of reading files. */
export type FileNews =
  | { type: "model-accepted"; offer: Offer; model: ModelFile }
  /** `columns` are earlier choices that suit these tables too. */
  | { type: "tables-accepted"; offer: Offer; tables: Table[]; columns: Patch }
  | { type: "refused"; offer: Offer; message: string }
  | { type: "fetched"; data: string; tables: Table[] }
  | { type: "fetch-failed"; data: string; message: string };

/** What comes of the engine's work, which is done one call at a time. */
export type EngineNews =
  | { type: "previewed"; ticket: number; preview: Preview | undefined }
  | { type: "begun"; ticket: number; run: Run; seconds: number }
  | { type: "advanced"; step: Step; seconds: number }
  | { type: "adopted"; about: About }
  | { type: "reported"; ticket: number; report: Report }
  | { type: "opened"; ticket: number; about: About; run?: Run }
  | { type: "drawn"; request: SceneRequest; staged: Staged; seconds: number }
  | { type: "drawing-refused"; request: SceneRequest; fault: Fault }
  | { type: "failed"; ticket: number; fault: Fault }
  | { type: "device-noted"; note: string | undefined }
  /** The worker has gone, and its models with it. */
  | { type: "engine-closed" };

export type DemoEvent = Command | FileNews | EngineNews;
