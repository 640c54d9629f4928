// A printed page shows every demo, also those that the reader has not scrolled to.

import { drawNow } from "../engine/now";
import { unpackNow } from "../packing";
import { EXAMPLE, toSetup } from "./attributes";
import type { Layout } from "./layout";
import { faultOf } from "./session";
import {
  isFigureCurrent,
  isFigureWhole,
  isLearning,
  sceneRequestOf,
  storedOf,
  tablesOf,
} from "./state/describe";
import type { DemoEvent } from "./state/events";
import { reduce } from "./state/reducer";
import type { State } from "./state/state";

/** The browser waits for this, with the page held still. A longer run is printed as far as it has come. */
const SECONDS = 8;
const UNFETCHED = "This figure needs a file that has not been fetched yet. Scroll to it, and print again.";

function sourceOf(state: State): Parameters<typeof drawNow>[0] | undefined {
  const stored = storedOf(state);
  if (state.offer) return undefined;
  if (stored?.kind === "shipped") return { files: [unpackNow(SHNN_DOUBLE_PENDULUM)] };
  if (stored?.kind === "file") return { files: stored.files };
  const tables =
    state.options.data === EXAMPLE ? [unpackNow(SHNN_RECORDING)] : tablesOf(state)?.map(({ bytes }) => bytes);
  return tables && { setup: toSetup(state.options), tables };
}

/** A state that is only shown: `state`, with its figure worked out on this thread. */
function forPrint(state: State): State {
  const [source, request, { ticket }] = [sourceOf(state), sceneRequestOf(state), state];
  const failure = (fault: { message: string }): State =>
    reduce({ ...state, offer: undefined }, { type: "failed", ticket, fault });
  if (!source) return failure({ message: UNFETCHED });
  try {
    const { about, staged } = drawNow(source, request, SECONDS);
    const events: DemoEvent[] = [
      { type: "opened", ticket, about },
      { type: "drawn", request, staged, seconds: 0 },
    ];
    const epoch =
      "setup" in source && about.training?.solver !== "direct" ? about.training?.epochs : undefined;
    return events.reduce(reduce, { ...state, activity: { kind: "printed", epoch } });
  } catch (error) {
    return failure(faultOf(error));
  }
}

export function watchPrinting(current: () => State, layout: Layout, signal: AbortSignal): void {
  function prepare(): void {
    const state = current();
    const isDrawn = isFigureWhole(state) || (isFigureCurrent(state) && isLearning(state) && state.isVisible);
    // The browser prints as soon as this returns, so no worker could answer in time.
    if (!isDrawn && state.activity.kind !== "failed") layout.update(forPrint(state));
    layout.setPrinting(true);
  }
  function restore(): void {
    layout.update(current());
    layout.setPrinting(false);
  }
  addEventListener("beforeprint", prepare, { signal });
  addEventListener("afterprint", restore, { signal });
  // Paper has another width, and is white.
  matchMedia("print").addEventListener("change", () => layout.draw(), { signal });
}
