// One demo's lab. It moves to the WebGPU module when that is wanted, and back if the GPU is lost.

import { sentence, superseded } from "../errors";
import type { Calls, Request, Result } from "./calls";
import { type Channel, openCpuChannel, openWebgpuChannel, webgpuObstacle } from "./channel";
import { Checkpoint } from "./checkpoint";
import { LabError } from "./error";

const CRASHED = "The computation ran out of memory or failed. Choose a smaller network or fewer pairs.";
const LOST = "the GPU was lost, so the work went on on the CPU, from the best weights so far";

export class Engine {
  /** Why the latest run or file is not on the GPU that it was meant for. */
  note: string | undefined;
  #channel = openCpuChannel();
  #hasWebgpu = false;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;
  readonly #checkpoint = new Checkpoint();

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Calls run one after another, in the order that they were made. */
  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<Result<Name>> {
    return this.#enqueue(() => this.#send({ name, args } as Request)) as Promise<Result<Name>>;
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
      await this.#checkpoint.complete(await this.#channel);
      await this.#moveTo(channel, true);
    }
    const reply = await (await this.#channel).send({ name: "useGpu", args: [] });
    return "value" in reply ? undefined : "the GPU could not be started";
  }

  async #moveTo(channel: Channel, hasWebgpu: boolean): Promise<void> {
    (await this.#channel).close();
    [this.#channel, this.#hasWebgpu] = [Promise.resolve(channel), hasWebgpu];
    if (this.#isClosed) channel.close();
    await this.#checkpoint.restore(channel);
  }

  async #send(request: Request): Promise<unknown> {
    const channel = await this.#channel;
    const reply = this.#isClosed ? undefined : await channel.send(request);
    if (!reply || this.#isClosed) throw superseded();
    if ("error" in reply) throw new LabError({ ...reply.error, message: sentence(reply.error.message) });
    if ("value" in reply) {
      if (["begin", "open", "restore"].includes(request.name)) this.note = undefined;
      await this.#checkpoint.follow(channel, request, reply.value, this.#hasWebgpu);
      return reply.value;
    }
    if (!this.#hasWebgpu) {
      this.close();
      throw new LabError({ message: CRASHED });
    }
    // The GPU libraries answer a lost device with a panic, which ends the whole module.
    await this.#moveTo(await openCpuChannel(), false);
    this.note = LOST;
    return this.#send(request);
  }
}
