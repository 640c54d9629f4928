// One demo's lab. It moves to the WebGPU module when that is wanted, and back if the GPU is lost.

import type { Bytes } from "../bytes";
import { sentence, superseded } from "../errors";
import type { Setup, Step } from "../generated/cpu/shnn";
import type { Calls, Request } from "./calls";
import { type Channel, openCpuChannel, openWebgpuChannel, webgpuObstacle } from "./channel";

const CRASHED = "The computation ran out of memory or failed. Choose a smaller network or fewer pairs.";
const LOST = "the GPU was lost, so the work went on on the CPU, from the best weights so far";
const CHECKPOINT_MS = 1000;

type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

/** The value of a call, or `undefined` if it fails. */
async function attempt<Name extends keyof Calls>(
  channel: Channel,
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<Result<Name> | undefined> {
  const reply = await channel.send({ name, args });
  return "value" in reply ? (reply.value as Result<Name>) : undefined;
}

export class Engine {
  /** Why the latest run or file is not on the GPU that it was meant for. */
  note: string | undefined;
  #channel = openCpuChannel();
  #hasWebgpu = false;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  // Enough to set another lab up as this one is.
  #models: Bytes[] = [];
  #run: { setup: Setup; tables: Bytes[]; checkpoints: Bytes[]; savedAt: number } | undefined;

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Calls run one after another, in the order that they were made. */
  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<Result<Name>> {
    return this.#enqueue(() => this.#send({ name, args })) as Promise<Result<Name>>;
  }

  /** Uses WebGPU for the run just prepared or the file just opened. If that `isAsked` for, a refusal is noted. */
  useWebgpu(isAsked: boolean): Promise<void> {
    return this.#enqueue(async () => {
      const obstacle = (await webgpuObstacle(isAsked)) ?? (await this.#startWebgpu());
      if (obstacle !== undefined && isAsked) this.note = `${obstacle}, so the work is done on the CPU`;
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#channel.then(
      (channel) => channel.close(),
      () => undefined,
    );
  }

  #enqueue<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async #startWebgpu(): Promise<string | undefined> {
    if (!this.#hasWebgpu) {
      const channel = await openWebgpuChannel().catch(() => undefined);
      if (!channel) return "the WebGPU module, shnn-webgpu.js, could not be loaded";
      this.#models = (await attempt(await this.#channel, "save")) ?? [];
      await this.#moveTo(channel, true);
    }
    const reply = await (await this.#channel).send({ name: "useGpu", args: [] });
    return "value" in reply ? undefined : "the GPU could not be started";
  }

  async #moveTo(channel: Channel, hasWebgpu: boolean): Promise<void> {
    (await this.#channel).close();
    [this.#channel, this.#hasWebgpu] = [Promise.resolve(channel), hasWebgpu];
    if (this.#isClosed) channel.close();
    for (const [index, file] of this.#models.entries())
      await attempt(channel, index === 0 ? "open" : "openBeside", file);
    if (!this.#run) return;
    await attempt(channel, "begin", this.#run.setup, this.#run.tables, this.#run.checkpoints);
    // A run has weights to show only after its first round.
    if (!hasWebgpu) await attempt(channel, "advance", 1, Infinity);
  }

  async #record(channel: Channel, { name, args }: Request, value: unknown): Promise<void> {
    if (name === "begin")
      this.#run = {
        setup: args[0] as Setup,
        tables: args[1] as Bytes[],
        checkpoints: [],
        savedAt: -Infinity,
      };
    if (name === "open" || name === "beginDraft") this.#run = undefined;
    if (name === "open" || name === "begin") this.note = undefined;
    if (!this.#hasWebgpu) return;
    if (["adopt", "open", "openBeside"].includes(name))
      this.#models = (await attempt(channel, "save")) ?? this.#models;
    const run = this.#run;
    if (
      name === "advance" &&
      run &&
      ((value as Step).done || performance.now() > run.savedAt + CHECKPOINT_MS)
    ) {
      [run.checkpoints, run.savedAt] = [
        (await attempt(channel, "checkpoints")) ?? run.checkpoints,
        performance.now(),
      ];
    }
  }

  async #send(request: Request): Promise<unknown> {
    const channel = await this.#channel;
    const reply = this.#isClosed ? undefined : await channel.send(request);
    if (!reply || this.#isClosed) throw superseded();
    if ("value" in reply) return this.#record(channel, request, reply.value).then(() => reply.value);
    if (reply.fatal && this.#hasWebgpu) {
      // The GPU libraries answer a lost device with a panic, which ends the whole module.
      await this.#moveTo(await openCpuChannel(), false);
      this.note = LOST;
      return this.#send(request);
    }
    if (reply.fatal) this.close();
    throw new Error(reply.fatal ? CRASHED : sentence(reply.error));
  }
}
