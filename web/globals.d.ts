// What the build supplies. See scripts/build.mjs.

/** The wasm module: packed. */
declare const SHNN_WASM: string;

/** The function whose body is the whole bundle. Its text lets a demo write a copy of itself. */
declare function installShnn(wasm: string): void;

/** The worker's script. */
declare const SHNN_WORKER: string;

/** The double pendulum's model, packed. */
declare const SHNN_DOUBLE_PENDULUM: string;

declare module "*.css?inline" {
  const text: string;
  export default text;
}
