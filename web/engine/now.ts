// A figure on this thread and at once, for a browser that is about to print and waits for no worker.

import type { Bytes } from "../bytes";
import { type About, Lab, type SceneRequest, type Setup } from "../generated/cpu/shnn";
import type { Staged } from "./calls";
import { factsOf, LabError } from "./error";
import { loadWasmNow } from "./wasm";

/** The share of the time that training may take. The rest is for the figure. */
const TRAINING_SHARE = 0.6;

/** Trains or opens models, and draws them as far as that comes in about `seconds`. */
export function drawNow(
  source: { setup: Setup; tables: Bytes[] } | { files: Bytes[] },
  request: SceneRequest,
  seconds: number,
): { about: About; staged: Staged } {
  const deadline = performance.now() + 1000 * seconds;
  const secondsLeft = (): number => (deadline - performance.now()) / 1000;
  loadWasmNow();
  const lab = new Lab();
  try {
    if ("setup" in source) lab.begin(source.setup, source.tables, []);
    const about = "setup" in source ? lab.trainNow(TRAINING_SHARE * seconds) : lab.open(source.files);
    let staged: Staged = { scene: null, panels: [], pending: [], fraction: null };
    do {
      const { scene, ...progress } = lab.sceneNow(request, secondsLeft());
      staged = { ...staged, ...progress, ...(scene && { scene, panels: lab.takePanels() }) };
    } while (staged.pending.length > 0 && secondsLeft() > 0);
    return { about, staged };
  } catch (error) {
    throw new LabError(factsOf(error));
  } finally {
    lab.free();
  }
}
