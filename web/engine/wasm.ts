// The one place where the wasm module is loaded. It lies inside the script, because a page on
// `file://`, in a sandbox or behind a strict policy can fetch nothing.

import { messageOf } from "../errors";
import instantiate, { initSync } from "../generated/cpu/shnn";
import { unpack, unpackNow } from "../packing";

let loading: Promise<WebAssembly.Module> | undefined;
let hasStarted = false;

async function load(unpacker: typeof unpack): Promise<WebAssembly.Module> {
  try {
    const module = await WebAssembly.compile(await unpacker(SHNN_WASM));
    await instantiate({ module_or_path: module });
    hasStarted = true;
    return module;
  } catch (cause) {
    throw new Error(
      "This demo needs WebAssembly, which cannot run here. Use a current browser, and let the page's " +
        `content security policy allow 'wasm-unsafe-eval'. The browser says: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** Compiles the module, once for all demos, and starts it on this thread. */
export function loadWasm(unpacker = unpack): Promise<WebAssembly.Module> {
  return (loading ??= load(unpacker));
}

/** Starts the module on this thread before it returns, which holds the page up the first time. */
export function loadWasmNow(): void {
  if (!hasStarted) initSync({ module: unpackNow(SHNN_WASM) });
  hasStarted = true;
}
