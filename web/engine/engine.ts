// A lab in a worker, or on this thread where the host allows no worker.

import { sentence, superseded } from "../errors";
import { answer, type Calls, createCalls, type Reply, type Request } from "./calls";
import { loadWasm } from "./wasm";

/** In a sandbox a worker can fail without any event. */
const WORKER_PATIENCE_MS = 3000;
const CRASHED = "The computation ran out of memory or failed. Choose a smaller network or fewer pairs.";

interface Channel {
  send(request: Request): Promise<Reply>;
  close(): void;
}

let workerUrl: string | undefined;

async function inWorker(module: WebAssembly.Module): Promise<Channel> {
  // A classic script from a blob is the one kind that starts from any origin and in a sandbox.
  workerUrl ??= URL.createObjectURL(new Blob([SHNN_WORKER], { type: "text/javascript" }));
  const worker = new Worker(workerUrl);
  let settle: (reply: Reply) => void;
  const fail = (): void => settle({ error: "", fatal: true });
  const send = (message: Request | WebAssembly.Module): Promise<Reply> =>
    new Promise((resolve) => {
      settle = resolve;
      worker.postMessage(message);
    });
  const close = (): void => {
    worker.terminate();
    fail();
  };
  worker.onmessage = ({ data }: MessageEvent<Reply>): void => settle(data);
  worker.onerror = fail;

  const timer = setTimeout(fail, WORKER_PATIENCE_MS);
  const greeting = await send(module).finally(() => clearTimeout(timer));
  if ("value" in greeting) return { send, close };
  close();
  throw new Error("The worker did not start.");
}

function onThisThread(): Channel {
  const calls = createCalls();
  return {
    async send(request) {
      // Each call is a short slice of work, and the page gets its turn between them.
      await new Promise((resolve) => setTimeout(resolve));
      return answer(calls, request);
    },
    close: () => void answer(calls, { name: "free", args: [] }),
  };
}

export class Engine {
  readonly #channel = loadWasm().then((module) => inWorker(module).catch(onThisThread));
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Calls run one after another, in the order that they were made. */
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    const result = this.#queue.then(() => this.#send({ name, args }));
    this.#queue = result.catch(() => undefined);
    return result as Promise<Awaited<ReturnType<Calls[Name]>>>;
  }

  close(): void {
    this.#isClosed = true;
    this.#channel.then(
      (channel) => channel.close(),
      () => undefined,
    );
  }

  async #send(request: Request): Promise<unknown> {
    const channel = await this.#channel;
    const reply = this.#isClosed ? undefined : await channel.send(request);
    if (!reply || this.#isClosed) throw superseded();
    if ("value" in reply) return reply.value;
    if (reply.fatal) this.close();
    throw new Error(reply.fatal ? CRASHED : sentence(reply.error));
  }
}
