// Where model files come from.

import { type Bytes, fromBase64, toBase64 } from "../bytes";
import { excerpt } from "../errors";

export type ModelSource = string | URL | Blob | ArrayBuffer | ArrayBufferView;

/** The reader in Rust has the same limit. Checking here spares reading such a file at all. */
const MAX_MEGABYTES = 192;
const DATA_PREFIX = "data:application/octet-stream;base64,";

function checkSize(size: number): void {
  if (size <= MAX_MEGABYTES * 2 ** 20) return;
  throw new Error(
    `The file is larger than the limit of ${MAX_MEGABYTES} MB for a model. Check that it is the right file.`,
  );
}

async function fetchModel(url: string, signal: AbortSignal): Promise<Blob> {
  const failure = (reason: string): Error =>
    new Error(`The model at “${excerpt(url)}” could not be fetched: ${reason}`);
  const unreachable = (): never => {
    throw failure(
      "check the address and the connection, and that its server allows requests from this site (CORS).",
    );
  };
  const response = await fetch(url, { signal }).catch(unreachable);
  if (!response.ok) throw failure(`the server answered ${response.status}. Check the address.`);
  checkSize(Number(response.headers.get("content-length")));
  return response.blob().catch(unreachable);
}

export function toDataUrl(bytes: Bytes): string {
  return DATA_PREFIX + toBase64(bytes);
}

export async function readModel(source: ModelSource, signal: AbortSignal): Promise<Bytes> {
  // A content security policy would count even a data URL as a request.
  if (typeof source === "string" && source.startsWith(DATA_PREFIX))
    return fromBase64(source.slice(DATA_PREFIX.length));
  const isUrl = typeof source === "string" || source instanceof URL;
  const blob = isUrl ? await fetchModel(source.toString(), signal) : new Blob([source as BlobPart]);
  checkSize(blob.size);
  return new Uint8Array(await blob.arrayBuffer());
}

/** The address at which others could fetch a model, if it has one. */
export function addressOf(source: ModelSource): string | undefined {
  if (typeof source !== "string" && !(source instanceof URL)) return undefined;
  const url = URL.canParse(source, document.baseURI) ? new URL(source, document.baseURI) : undefined;
  return url?.protocol.startsWith("http") ? url.href : undefined;
}

export function nameOf(source: ModelSource): string {
  return excerpt(source instanceof File ? source.name : (addressOf(source)?.split("/").pop() ?? "a model"));
}
