// A worker: it starts its module at the first message, and then answers one request at a time.

import instantiate from "../generated/cpu/shnn";
import { unpack } from "../packing";
import { answer, type Calls, createCalls, type Reply, type Request } from "./calls";

function crash(event?: unknown): void {
  if (event instanceof Event) event.preventDefault();
  postMessage({ hasCrashed: true } satisfies Reply);
}

/** `load` is given the first message. */
export function serve(load: (greeting: unknown) => Promise<WebAssembly.Module>): void {
  let calls: Calls | undefined;

  async function replyTo(message: unknown): Promise<Reply> {
    // A worker that is sent packed text is only asked to unpack it.
    if (typeof message === "string") return { value: await unpack(message) };
    if (calls) return answer(calls, message as Request);
    await instantiate({ module_or_path: await load(message) });
    calls = createCalls();
    return { value: undefined };
  }

  addEventListener("message", ({ data }: MessageEvent<unknown>) => {
    replyTo(data).then((reply) => postMessage(reply), crash);
  });
  addEventListener("messageerror", crash);
  // A trap inside an async call rejects nothing: it is thrown from the task that polls the call.
  addEventListener("error", crash);
  addEventListener("unhandledrejection", crash);
}
