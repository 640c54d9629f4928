// The worker: it is sent the compiled module, and then answers one request at a time.

import { answer, type Calls, createCalls, type Reply, type Request } from "./calls";
import { start } from "./wasm";

let calls: Calls | undefined;

async function replyTo(message: WebAssembly.Module | Request): Promise<Reply> {
  if (calls) return answer(calls, message as Request);
  await start(message);
  calls = createCalls();
  return { value: undefined };
}

function crash(): void {
  postMessage({ error: "", fatal: true } satisfies Reply);
}

addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  replyTo(data).then((reply) => postMessage(reply), crash);
});
addEventListener("messageerror", crash);
// A trap inside an async call rejects nothing: it is thrown from the task that polls the call.
addEventListener("error", crash);
addEventListener("unhandledrejection", crash);
