// How a request for a model begins, and how it fails.

import { agree, type Attributes, LOCAL, parse, TRAINING_NAMES } from "../attributes";
import { isShipped } from "../presets";
import type { Activity, Fault, State, Stored } from "./state";

export const TRAINING: Activity = { kind: "training", isPaused: false, stepsAsked: 0 };

export const notInLink = (what: string): string =>
  `This demo was set up with a ${what} from someone's computer, which a link cannot hold. Open that file.`;

export function withAttributes(state: State, attributes: Attributes): State {
  return { ...state, attributes, ...parse(attributes) };
}

/** Nothing that the engine holds, or is working on, may be shown any more. */
export function withoutModels(state: State): State {
  return {
    ...state,
    firstTicket: state.ticket + 1,
    fit: undefined,
    shown: undefined,
    figure: { kind: "none" },
    figureFraction: null,
  };
}

/** Nor may anything else of the last system. */
export function withoutSystem(state: State): State {
  return { ...withoutModels(state), run: undefined, preview: undefined, deviceNote: undefined };
}

export function fail(state: State, fault: Fault): State {
  const hadPixels = state.figure.kind === "drawn" || state.figure.kind === "withdrawn";
  return {
    ...withoutModels(state),
    activity: { kind: "failed", fault },
    figure: { kind: hadPixels ? "withdrawn" : "none" },
  };
}

export function begin(state: State, activity: Activity): State {
  const begun = { ...state, activity, ticket: state.ticket + 1, offer: undefined, refusal: undefined };
  const lacksTables = state.options.data === LOCAL && state.localTables.length === 0;
  return activity.kind === "training" && lacksTables ? fail(begun, { message: notInLink("table") }) : begun;
}

export function beginOpening(state: State, stored: Stored): State {
  return begin(withoutSystem(state), { kind: "opening", stored });
}

/** Asks for the model that the settings describe. It is trained unless the page holds it. */
export function followSettings(state: State): State {
  const { options, savedRun } = state;
  if (savedRun && agree(options, savedRun.options, TRAINING_NAMES))
    return beginOpening(state, savedRun.stored);
  return isShipped(options) ? beginOpening(state, { kind: "shipped" }) : begin(state, TRAINING);
}
