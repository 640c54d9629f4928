// The way to a lab: in a worker, or on this thread where the host allows no worker.

import type { Bytes } from "../bytes";
import { unpack } from "../packing";
import { answer, createCalls, type Reply, type Request } from "./calls";
import { loadWasm } from "./wasm";

/** In a sandbox a worker can fail without any event. */
const WORKER_PATIENCE_MS = 3000;
const DOWNLOAD_PATIENCE_MS = 120_000;
const CRASH: Reply = { hasCrashed: true };

/** `currentScript` is known only while the script first runs. An inline script has no files beside it. */
const script = (document.currentScript as HTMLScriptElement | null)?.src;
const beside = (name: string): string | undefined =>
  script && URL.canParse(".", script) ? new URL(name, script).href : undefined;
const [webgpuUrl, unpackUrl] = [beside("shnn-webgpu.js"), beside("shnn-unpack.js")];

export interface Channel {
  send(request: Request): Promise<Reply>;
  close(): void;
}

const blobUrls = new Map<string, string>();

async function inWorker(
  code: string,
  greeting: WebAssembly.Module | Bytes[] | string | null,
  patience: number,
): Promise<Channel & { welcome: unknown }> {
  // A classic script from a blob is the one kind that starts from any origin and in a sandbox.
  const url = blobUrls.get(code) ?? URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  blobUrls.set(code, url);
  const worker = new Worker(url);
  let settle: (reply: Reply) => void;
  let isClosed = false;
  const close = (): void => {
    isClosed = true;
    worker.terminate();
    settle(CRASH);
  };
  const send = (message: Request | typeof greeting): Promise<Reply> =>
    new Promise((resolve) => {
      settle = resolve;
      if (isClosed) resolve(CRASH);
      else worker.postMessage(message);
    });
  worker.onmessage = ({ data }: MessageEvent<Reply>): void => ("hasCrashed" in data ? close() : settle(data));
  worker.onerror = (event): void => {
    event.preventDefault();
    close();
  };

  const timer = setTimeout(close, patience);
  const reply = await send(greeting).finally(() => clearTimeout(timer));
  if ("value" in reply) return { send, close, welcome: reply.value };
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

/** Unpacking the module takes longer than a page should be held up. */
async function unpackAside(text: string): Promise<Bytes> {
  const worker = await inWorker(SHNN_WORKER, text, WORKER_PATIENCE_MS).catch(() => undefined);
  worker?.close();
  return worker ? (worker.welcome as Bytes) : unpack(text);
}

/** Starts the module on this thread, and returns it for a worker. */
export const startWasm = (): Promise<WebAssembly.Module> => loadWasm(unpackAside);

export async function openCpuChannel(): Promise<Channel> {
  return inWorker(SHNN_WORKER, await startWasm(), WORKER_PATIENCE_MS).catch(onThisThread);
}

/** Why WebGPU cannot be used, if it cannot. A software adapter is far slower than the CPU. */
export async function webgpuObstacle(allowsSoftware: boolean): Promise<string | undefined> {
  if (!("gpu" in navigator)) return "this browser has no WebGPU here";
  const adapter = await navigator.gpu.requestAdapter().catch(() => null);
  if (!adapter || (adapter.info.isFallbackAdapter && !allowsSoftware))
    return "this browser offers no WebGPU adapter";
  return webgpuUrl === undefined ? "this copy of the demo comes without WebGPU" : undefined;
}

/** Unlike a fetch, an imported script needs no CORS. */
function inFetchedWorker(
  url: string | undefined,
  greeting: Bytes[] | null,
): Promise<Channel & { welcome: unknown }> {
  if (url === undefined) return Promise.reject(new Error("This copy has no files beside it."));
  return inWorker(`importScripts(${JSON.stringify(url)})`, greeting, DOWNLOAD_PATIENCE_MS);
}

/** Fetches the larger module. */
export function openWebgpuChannel(): Promise<Channel> {
  return inFetchedWorker(webgpuUrl, null);
}

/** Fetches the decoders, and returns what they make of `files`. */
export async function askUnpacker(files: Bytes[]): Promise<Reply> {
  const worker = await inFetchedWorker(unpackUrl, files);
  worker.close();
  return worker.welcome as Reply;
}
