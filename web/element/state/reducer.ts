// The one way in which a demo's state changes. It is pure, and needs no browser.

import { reduceEngineNews } from "./engine-news";
import type { DemoEvent } from "./events";
import { reduceFileNews } from "./file-news";
import { change, chooseSource, retrain, setAttributes } from "./settings";
import type { State } from "./state";

function pace(state: State, isPaused: boolean, stepsAsked: number): State {
  if (state.activity.kind !== "training") return state;
  return { ...state, activity: { kind: "training", isPaused, stepsAsked } };
}

export function reduce(state: State, event: DemoEvent): State {
  const { activity } = state;
  switch (event.type) {
    case "attributes-set":
      return setAttributes(state, event.attributes, event.saved);
    case "changed":
      return change(state, event.patch);
    case "source-chosen":
      return chooseSource(state, event.source);
    case "train":
      return retrain(state, event.by);
    case "toggle-pause":
      return activity.kind === "training" ? pace(state, !activity.isPaused, 0) : retrain(state, "reader");
    case "step":
      return activity.kind === "training" ? pace(state, true, activity.stepsAsked + 1) : state;
    case "reset":
      return pace(retrain(state, "reader"), true, 0);
    case "offered":
      return { ...state, offer: event.offer, refusal: undefined };
    case "visibility":
      return { ...state, isVisible: event.isVisible };
    case "waiters":
      return { ...state, waiters: state.waiters + event.change };
    case "model-accepted":
    case "tables-accepted":
    case "refused":
    case "fetched":
    case "fetch-failed":
      return reduceFileNews(state, event);
    default:
      return reduceEngineNews(state, event);
  }
}
