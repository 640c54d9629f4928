// What the engine's work does to a demo. News of another system's models is dropped.

import type { Staged } from "../../engine/calls";
import type { SceneRequest, Step } from "../../generated/cpu/shnn";
import { isSameRequest } from "./describe";
import type { EngineNews } from "./events";
import { fail, followSettings, TRAINING, withoutModels, withoutSystem } from "./requests";
import type { Fault, Figure, State } from "./state";

function advanced(state: State, step: Step, slice: number): State {
  const { fit, activity } = state;
  if (!fit) return state;
  const seconds = { slice, unshown: fit.seconds.unshown + slice, total: fit.seconds.total + slice };
  const hasStepped = fit.step?.test_loss != null && step.epoch !== fit.step.epoch;
  return {
    ...state,
    fit: { ...fit, step, seconds },
    hasJustDrawn: false,
    activity:
      activity.kind === "training" && hasStepped
        ? { ...activity, stepsAsked: Math.max(0, activity.stepsAsked - 1) }
        : activity,
  };
}

function drawn(state: State, request: SceneRequest, staged: Staged, seconds: number): State {
  const { shown, figure: old } = state;
  if (!shown) return state;
  const { scene, panels, pending, fraction } = staged;
  const isSame = shown.isDrawn && old.kind === "drawn" && isSameRequest(old.request, request);
  const figure: Figure = scene
    ? { kind: "drawn", ticket: shown.ticket, request, scene, panels, pending }
    : isSame
      ? { ...old, pending }
      : old;
  const isDrawn = shown.isDrawn || scene !== null;
  return {
    ...state,
    shown: { ...shown, isDrawn, drawingSeconds: shown.drawingSeconds + seconds },
    figure,
    figureFraction: fraction,
    hasJustDrawn: true,
  };
}

function failed(state: State, ticket: number, fault: Fault): State {
  const { activity } = state;
  if (ticket !== state.ticket) return state.fit?.ticket === ticket ? { ...state, fit: undefined } : state;
  if (activity.kind !== "opening" || activity.stored.kind !== "file") return fail(state, fault);
  // Files that are good one by one may not go together. The demo goes on with its settings.
  return { ...followSettings(withoutSystem(state)), offer: state.offer, refusal: fault.message };
}

/** Asks again for what was on show. */
function engineClosed(state: State): State {
  const { activity } = state;
  if (activity.kind === "idle" || activity.kind === "failed") return withoutModels(state);
  return {
    ...withoutModels(state),
    ticket: state.ticket + 1,
    activity: "stored" in activity ? { kind: "opening", stored: activity.stored } : TRAINING,
  };
}

export function reduceEngineNews(state: State, news: EngineNews): State {
  if ("ticket" in news && news.ticket < state.firstTicket) return state;
  const { activity, fit, shown } = state;
  switch (news.type) {
    case "previewed":
      return { ...state, preview: news.preview };
    case "begun": {
      const { ticket, run } = news;
      const seconds = { slice: 0, unshown: 0, total: news.seconds };
      return { ...state, run, fit: { ticket, run, step: undefined, shownStep: undefined, seconds } };
    }
    case "advanced":
      return advanced(state, news.step, news.seconds);
    case "adopted":
      if (!fit) return state;
      return {
        ...state,
        fit: { ...fit, shownStep: fit.step, seconds: { ...fit.seconds, unshown: 0 } },
        shown: { ticket: fit.ticket, about: news.about, isDrawn: false, drawingSeconds: 0 },
      };
    case "reported": {
      if (news.ticket !== state.ticket || !fit) return state;
      const result = { report: news.report, epoch: news.report.epochs, seconds: fit.seconds.total };
      return { ...state, activity: { kind: "trained", result } };
    }
    case "opened": {
      const { ticket, about, run } = news;
      const isAwaited = ticket === state.ticket && activity.kind === "opening";
      return {
        ...state,
        run,
        fit: undefined,
        shown: { ticket, about, isDrawn: false, drawingSeconds: 0 },
        activity: isAwaited ? { kind: "opened", stored: activity.stored } : activity,
      };
    }
    case "drawn":
      return drawn(state, news.request, news.staged, news.seconds);
    case "drawing-refused":
      if (!shown) return state;
      return {
        ...state,
        shown: { ...shown, isDrawn: true },
        figure: { kind: "refused", ticket: shown.ticket, request: news.request, fault: news.fault },
      };
    case "failed":
      return failed(state, news.ticket, news.fault);
    case "device-noted":
      return { ...state, deviceNote: news.note };
    case "engine-closed":
      return engineClosed(state);
  }
}
