// Files that lie inside the script. LZMA makes the wasm a fifth smaller than a server's gzip would.

import { compress, decompress } from "lzma1";
import { type Bytes, fromBase64, toBase64 } from "./bytes";

const STRENGTH = 9;

export function pack(bytes: Uint8Array): string {
  return toBase64(compress(bytes, STRENGTH));
}

export function unpackNow(text: string): Bytes {
  return decompress(fromBase64(text));
}

/** In a task of its own, so that it and its caller's work are never one long task. */
export async function unpack(text: string): Promise<Bytes> {
  await new Promise((resolve) => setTimeout(resolve));
  return unpackNow(text);
}
