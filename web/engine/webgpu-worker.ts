// The entry of `shnn-webgpu.js`. The build gives it the glue of the WebGPU module in place of the CPU's.

import { fromBase64 } from "../bytes";
import { checkGpu } from "../generated/webgpu/shnn";
import { serve } from "./serve";

// So that any browser's GPU can be checked from the worker's console.
Object.assign(self, { checkGpu });

serve(async () => {
  const bytes = new Blob([fromBase64(SHNN_WEBGPU_WASM)])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
});
