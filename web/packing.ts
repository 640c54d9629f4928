// Files that lie inside the script. LZMA makes the wasm a fifth smaller than a server's gzip would.

import { compress, decompress } from "lzma1";
import { type Bytes, fromBase64, toBase64 } from "./bytes";

/** Parts of this size are unpacked one at a time, so that none holds up the page. */
const PART = 450_000;
const STRENGTH = 7;

export function pack(bytes: Uint8Array): string {
  const starts = Array.from({ length: Math.ceil(bytes.length / PART) }, (_, index) => index * PART);
  return starts.map((start) => toBase64(compress(bytes.subarray(start, start + PART), STRENGTH))).join(" ");
}

export async function unpack(text: string): Promise<Bytes> {
  const parts: BlobPart[] = [];
  for (const part of text.split(" ")) {
    await new Promise((resolve) => setTimeout(resolve));
    parts.push(decompress(fromBase64(part)));
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}
