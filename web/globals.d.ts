// What the build supplies. See scripts/build.mjs.

/** The wasm module: packed. */
declare const SHNN_WASM: string;

/** The function whose body is the whole bundle. Its text lets a demo write a copy of itself. */
declare function installShnn(wasm: string): void;

/** The worker's script. */
declare const SHNN_WORKER: string;

/** The double pendulum's model, packed. */
declare const SHNN_DOUBLE_PENDULUM: string;

/** The example recording, packed. */
declare const SHNN_RECORDING: string;

/** The WebGPU module, gzipped, in base64. */
declare const SHNN_WEBGPU_WASM: string;

/** The module that unpacks workbooks and archives, likewise. */
declare const SHNN_UNPACK_WASM: string;

declare module "*.css?inline" {
  const text: string;
  export default text;
}
