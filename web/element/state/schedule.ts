// Which short call the engine makes next. Work is paused or cancelled by making no further call.

import type { SceneRequest } from "../../generated/cpu/shnn";
import { isFigureCurrent, isSameRequest, sceneRequestOf, tablesOf } from "./describe";
import type { Fit, State, Stored, Table } from "./state";

export const SLICE_SECONDS = 0.04;
/** A watched run grows by this share of its epochs a frame, so that its beginning can be seen. */
const PACE = 1 / 12;
export const UNPACED_ROUNDS = 1e9;
/** Training gets this many times the figure's time, however costly the figure is. */
const TRAINING_SHARE = 3;
/** How long other work may wait for a figure. Longer than this, a reader takes the page to be stuck. */
const PATIENCE_SECONDS = 0.5;
/** The news of a model waits for the numbers in its legend, but not behind a figure as slow as a section. */
const LEGEND_SECONDS = 20;

export type Task =
  | { kind: "begin"; ticket: number; tables: Table[] }
  | { kind: "advance"; ticket: number; rounds: number }
  | { kind: "adopt" | "report"; ticket: number }
  | { kind: "open"; ticket: number; stored: Stored; tables: Table[] }
  | { kind: "draw"; ticket: number; request: SceneRequest };

function drawing(state: State): Task | undefined {
  const { shown, figure } = state;
  if (!shown || !state.isVisible) return undefined;
  const request = sceneRequestOf(state);
  const isAnswered = shown.isDrawn && "request" in figure && isSameRequest(figure.request, request);
  const isWhole = isAnswered && (figure.kind !== "drawn" || figure.pending.length === 0);
  return isWhole ? undefined : { kind: "draw", ticket: state.ticket, request };
}

/** Whether the reader has yet to see the whole picture of the weights on show, its numbers aside. */
function lacksPicture({ shown, figure }: State): boolean {
  return !shown?.isDrawn || (figure.kind === "drawn" && figure.pending.includes("figure"));
}

/** A run that goes on with another scheme has final weights twice. */
function showsFinalWeights({ step, shownStep }: Fit): boolean {
  return shownStep?.fitted === true && shownStep.revision === step?.revision;
}

/** Under a moving slider nothing would ever be drawn, unless a quick run may reach its figure. */
function mayFinish(state: State, fit: Fit): boolean {
  const { run, shownStep, seconds } = fit;
  if (!run.is_instant || !state.isVisible || state.waiters > 0) return false;
  const drawingSeconds = shownStep ? (state.shown?.drawingSeconds ?? 0) : 0;
  return seconds.total + drawingSeconds < PATIENCE_SECONDS && (!shownStep || lacksPicture(state));
}

/** The weights are final. The figure comes first, and then takes turns with the test of the model. */
function finishing(state: State, fit: Fit): Task {
  const { ticket, step } = fit;
  if (!showsFinalWeights(fit)) return { kind: "adopt", ticket };
  const isUrgent = lacksPicture(state) && (state.shown?.drawingSeconds ?? 0) < PATIENCE_SECONDS;
  const draw = isUrgent || !state.hasJustDrawn ? drawing(state) : undefined;
  return (
    draw ?? (step?.done ? { kind: "report", ticket } : { kind: "advance", ticket, rounds: UNPACED_ROUNDS })
  );
}

/** A run that is watched: its weights go on show as they improve. */
function watching(state: State, fit: Fit, isPaused: boolean, stepsAsked: number): Task | undefined {
  const { ticket, step, shownStep, seconds } = fit;
  if (step?.test_loss == null) return { kind: "advance", ticket, rounds: 1 };
  const isNew = step.epoch !== shownStep?.epoch || step.test_loss !== shownStep.test_loss;
  if (isPaused) {
    if (isNew) return { kind: "adopt", ticket };
    return stepsAsked > 0 ? { kind: "advance", ticket, rounds: 1 } : drawing(state);
  }
  const isPaced = state.waiters === 0;
  if (state.isVisible) {
    const owesFigure = shownStep && !(state.shown?.isDrawn && isFigureCurrent(state));
    // A figure that takes long takes turns, so that training is seen to go on.
    const isItsTurn = !state.hasJustDrawn || (state.shown?.drawingSeconds ?? 0) < PATIENCE_SECONDS;
    if (owesFigure && isItsTurn) return drawing(state);
    const hasEarned = seconds.unshown >= TRAINING_SHARE * (state.shown?.drawingSeconds ?? 0);
    const isAhead = isPaced && seconds.slice < SLICE_SECONDS;
    if (isNew && !owesFigure && (!shownStep || hasEarned || isAhead)) return { kind: "adopt", ticket };
  }
  return {
    kind: "advance",
    ticket,
    rounds: isPaced ? Math.max(1, Math.floor(PACE * step.epoch)) : UNPACED_ROUNDS,
  };
}

export function nextTask(state: State): Task | undefined {
  const { activity, ticket, fit } = state;
  if (!state.isVisible && state.waiters === 0) return undefined;
  // An offered file may replace the model, and if it does not, work goes on where it was.
  if (state.offer) return drawing(state);
  const tables = tablesOf(state);
  if (activity.kind === "opening") {
    const { stored } = activity;
    return tables || stored.kind !== "run"
      ? { kind: "open", ticket, stored, tables: tables ?? [] }
      : undefined;
  }
  if (activity.kind !== "training") return drawing(state);
  if (!fit || (fit.ticket !== ticket && !mayFinish(state, fit)))
    return tables && { kind: "begin", ticket, tables };
  if (fit.step?.fitted) return finishing(state, fit);
  if (fit.run.is_instant) return { kind: "advance", ticket: fit.ticket, rounds: UNPACED_ROUNDS };
  return watching(state, fit, activity.isPaused, activity.stepsAsked);
}

/** Whether the latest request has its answer: a failure, or a model that is drawn if anyone can see it. */
export function isSettled(state: State): boolean {
  const { activity, figure, shown } = state;
  if (state.offer) return false;
  if (activity.kind !== "trained" && activity.kind !== "opened") return activity.kind === "failed";
  if (!state.isVisible) return true;
  if (!shown?.isDrawn || !isFigureCurrent(state)) return false;
  const awaitsNumbers =
    figure.kind === "drawn" &&
    (figure.pending.includes("order") || figure.scene.legend.some((entry) => entry.is_pending));
  // A wide network's numbers take many seconds.
  return !awaitsNumbers || shown.about.is_wide || shown.drawingSeconds > LEGEND_SECONDS;
}

/** Whether there are weights of the latest request that will stay as they are. */
export function isAtRest(state: State): boolean {
  const { activity, fit, ticket } = state;
  if (state.offer) return false;
  if (activity.kind !== "training") return isSettled(state);
  const isHeld = activity.isPaused && activity.stepsAsked === 0 && fit?.ticket === ticket;
  return (
    isHeld && fit.shownStep !== undefined && fit.shownStep.epoch === fit.step?.epoch && !fit.run.is_instant
  );
}
