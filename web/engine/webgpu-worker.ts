// The entry of `shnn-webgpu.js`. The build gives it the glue of the WebGPU module in place of the CPU's.

import { gunzip } from "../bytes";
import { checkGpu } from "../generated/webgpu/shnn";
import { serve } from "./serve";

// So that any browser's GPU can be checked from the worker's console.
Object.assign(self, { checkGpu });

serve(async () => WebAssembly.compile(await gunzip(SHNN_WEBGPU_WASM)));
