// All that a demo knows. The reducer alone changes it, and the page is drawn from it alone.

import type { Bytes } from "../../bytes";
import type {
  About,
  Pending,
  Preview,
  Report,
  Run,
  Scene,
  SceneRequest,
  Step,
} from "../../generated/cpu/shnn";
import type { Attributes, Options, Patch, Problem } from "../attributes";
import type { FileSource } from "../files";

export interface Fault {
  message: string;
  /** The attribute that it concerns. */
  setting?: string | null;
  /** The character of that attribute's formula, from 0. */
  at?: number | null;
}

export interface Table {
  name: string;
  bytes: Bytes;
}

/** How far a run came, and the seconds of work that it took. Only one that has ended has a report. */
export interface Result {
  report: Report | undefined;
  epoch: number;
  seconds: number;
}

/** What a downloaded page holds beside its attributes. */
export interface Saved {
  /** The model, and then those that it is compared with. */
  files: Bytes[];
  name: string;
  tables: Table[];
  result: Result | undefined;
  /** The attributes that the models were trained with, unless they are to be opened as files. */
  settings: Attributes | undefined;
}

/** Models that have been read and found good. Without `urls` they are on the reader's computer. */
export interface ModelFile {
  name: string;
  urls: string[] | undefined;
  files: Bytes[];
  about: About;
  result?: Result | undefined;
}

/** Models that need no training. */
export type Stored =
  | { kind: "shipped" }
  | ({ kind: "file" } & ModelFile)
  /** The run that the attributes describe, from a downloaded page. */
  | { kind: "run"; files: Bytes[]; result: Result };

export type Activity =
  /** The attributes have not been read yet. */
  | { kind: "idle" }
  | { kind: "training"; isPaused: boolean; stepsAsked: number }
  | { kind: "trained"; result: Result & { report: Report } }
  | { kind: "opening"; stored: Stored }
  | { kind: "opened"; stored: Stored }
  | { kind: "failed"; fault: Fault }
  /** The figure was worked out in a hurry, for paper alone. `epoch` is how far a run came, if it has epochs. */
  | { kind: "printed"; epoch: number | undefined };

/** Files that are being read and checked. Until they prove good, they change nothing. */
export interface Offer {
  sources: FileSource[];
  /** A reader may give tables or a model. An attribute or a script gives models. */
  from: "reader" | "attribute" | "script";
  name: string;
  result?: Result | undefined;
}

/** The run that the engine holds. Under a moving slider it lags behind the attributes. */
export interface Fit {
  ticket: number;
  run: Run;
  step: Step | undefined;
  /** The step whose weights are on show. */
  shownStep: Step | undefined;
  /** The time of the latest slice of training, of those since `shownStep`, and of all. */
  seconds: { slice: number; unshown: number; total: number };
}

/** The models that the engine has on show. */
export interface Shown {
  ticket: number;
  about: About;
  /** Whether the figure is of these very weights. */
  isDrawn: boolean;
  drawingSeconds: number;
}

export type Figure =
  | { kind: "none" }
  /** Its model has gone, with a failure that the next keystroke may mend. Only its faded pixels stay. */
  | { kind: "withdrawn" }
  | { kind: "refused"; ticket: number; request: SceneRequest; fault: Fault }
  | {
      kind: "drawn";
      ticket: number;
      request: SceneRequest;
      scene: Scene;
      panels: Uint8Array[];
      pending: Pending[];
    };

export interface State {
  attributes: Attributes;
  /** The good attributes. Bad ones count as absent. */
  options: Options;
  problems: Problem[];

  activity: Activity;
  /** Numbers the requests for a model. Work carries its request's ticket, so late news is known as such. */
  ticket: number;
  /** Work with an earlier ticket is on another system, and must never be shown. */
  firstTicket: number;
  /** What the engine last made of the settings of this system. */
  run: Run | undefined;
  fit: Fit | undefined;
  shown: Shown | undefined;
  figure: Figure;
  /** The share of the next figure that is done, where that is known. */
  figureFraction: number | null;
  /** Whether the latest slice of work went to the figure. Training and drawing take turns. */
  hasJustDrawn: boolean;
  /** Why the work is not on the GPU that it was meant for. */
  deviceNote: string | undefined;

  offer: Offer | undefined;
  /** Why the latest file or command changed nothing. */
  refusal: string | undefined;
  /** The tables of a `data` that is a URL or the example. */
  fetched: { data: string; tables: Table[] } | undefined;
  preview: Preview | undefined;
  /** What `local` stands for, in `data` and in `model`. */
  localTables: Table[];
  localModel: Pick<ModelFile, "name" | "files" | "result"> | undefined;
  /** The run of a downloaded page, which is shown whenever the settings are its own. */
  savedRun: { options: Options; stored: Stored } | undefined;
  /** Whether the reader gave the tables here, and so needs the pickers of columns. */
  hasGivenTables: boolean;
  /** The reader's formula, kept while another system is on show. */
  formula: Patch | undefined;
  /** Whether `start` is the reader's choice for this system, and not the host's. */
  isStartChosen: boolean;

  isVisible: boolean;
  /** Scripts that await the model. For them work goes on off screen, at full speed. */
  waiters: number;
}

export const INITIAL: State = {
  attributes: {},
  options: {},
  problems: [],
  activity: { kind: "idle" },
  ticket: 0,
  firstTicket: 0,
  run: undefined,
  fit: undefined,
  shown: undefined,
  figure: { kind: "none" },
  figureFraction: null,
  hasJustDrawn: false,
  deviceNote: undefined,
  offer: undefined,
  refusal: undefined,
  fetched: undefined,
  preview: undefined,
  localTables: [],
  localModel: undefined,
  savedRun: undefined,
  hasGivenTables: false,
  formula: undefined,
  isStartChosen: false,
  isVisible: false,
  waiters: 0,
};
