// Enough to set another lab up as one is: its models on show, and its run with the best weights so far.

import type { Bytes } from "../bytes";
import type { Setup, Step } from "../generated/cpu/shnn";
import type { Calls, Request, Result } from "./calls";
import type { Channel } from "./channel";

/** Reading the weights back holds a GPU up, so a lost device may cost this much training. */
const INTERVAL_MS = 1000;

interface Origin {
  setup: Setup;
  tables: Bytes[];
}

/** The value of a call, or `undefined` if it fails. */
async function attempt<Name extends keyof Calls>(
  channel: Channel,
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<Result<Name> | undefined> {
  const reply = await channel.send({ name, args } as Request);
  return "value" in reply ? (reply.value as Result<Name>) : undefined;
}

export class Checkpoint {
  #shown: { files: Bytes[]; origin?: Origin | undefined; isFinal: boolean } | undefined;
  #run: (Origin & { best: Bytes[]; savedAt: number; isFitted: boolean }) | undefined;

  /** Follows a call that has succeeded. Weights are read back only from a lab that `mayBeLost`. */
  async follow(channel: Channel, request: Request, value: unknown, mayBeLost: boolean): Promise<void> {
    const run = this.#run;
    if (request.name === "begin") {
      const [setup, tables] = request.args;
      this.#run = { setup, tables, best: [], savedAt: -Infinity, isFitted: false };
    } else if (request.name === "open") {
      [this.#run, this.#shown] = [undefined, { files: request.args[0], isFinal: true }];
    } else if (request.name === "restore") {
      const [setup, tables, files, isFinal] = request.args;
      [this.#run, this.#shown] = [undefined, { files, origin: { setup, tables }, isFinal }];
    } else if (request.name === "adopt") {
      const files = mayBeLost ? await attempt(channel, "save") : [];
      if (files) this.#shown = { files, origin: run, isFinal: run?.isFitted ?? true };
    } else if (request.name === "advance" && run && !run.isFitted) {
      run.isFitted = (value as Step).fitted;
      if (!mayBeLost || !(run.isFitted || performance.now() > run.savedAt + INTERVAL_MS)) return;
      run.best = (await attempt(channel, "checkpoints")) ?? run.best;
      run.savedAt = performance.now();
    }
  }

  /** Reads the models on show from a lab that is about to be left. */
  async complete(channel: Channel): Promise<void> {
    if (this.#shown) this.#shown.files = (await attempt(channel, "save")) ?? this.#shown.files;
  }

  /** Sets the new lab of `channel` up. A run that had weights has them again afterwards. */
  async restore(channel: Channel): Promise<void> {
    if (this.#shown) {
      const { files, origin, isFinal } = this.#shown;
      await (origin
        ? attempt(channel, "restore", origin.setup, origin.tables, files, isFinal)
        : attempt(channel, "open", files));
    }
    if (!this.#run) return;
    const { setup, tables, best, isFitted } = this.#run;
    await attempt(channel, "begin", setup, tables, best);
    if (best.length > 0) await attempt(channel, "advance", isFitted ? 1e9 : 1, Infinity);
  }
}
