// The decoders of workbooks and NumPy archives. They are built apart, and loaded when a table needs them.

import { gunzip } from "../bytes.js";
import instantiate, { unpack } from "../generated/unpack/shnn.js";

let starting: Promise<unknown> | undefined;

/** The table in `file`, as the main module reads it. */
export async function unpackTable(file: Uint8Array): Promise<Uint8Array> {
  await (starting ??= instantiate({ module_or_path: gunzip(SHNN_UNPACK_WASM) }));
  return unpack(file);
}
