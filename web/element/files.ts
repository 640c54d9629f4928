// Where models and tables come from.

import { type Bytes, fromBase64 } from "../bytes";
import { excerpt } from "../errors";

export type FileSource = string | URL | Blob | ArrayBuffer | ArrayBufferView;

/** The readers in Rust have the same limits. Checking here spares reading such a file at all. */
const MAX_MEGABYTES = { model: 192, table: 512 };
const DATA_PREFIX = "data:application/octet-stream;base64,";

type Kind = keyof typeof MAX_MEGABYTES;

function checkSize(size: number, kind: Kind): void {
  if (size <= MAX_MEGABYTES[kind] * 2 ** 20) return;
  throw new Error(
    `The file is larger than the limit of ${MAX_MEGABYTES[kind]} MB for a ${kind}. Check that it is the right file.`,
  );
}

async function fetchFile(url: string, kind: Kind, signal: AbortSignal): Promise<Blob> {
  const failure = (reason: string): Error =>
    new Error(`The ${kind} at “${excerpt(url)}” could not be fetched: ${reason}`);
  const unreachable = (): never => {
    throw failure(
      "check the address and the connection, and that its server allows requests from this site (CORS).",
    );
  };
  const response = await fetch(url, { signal }).catch(unreachable);
  if (!response.ok) throw failure(`the server answered ${response.status}. Check the address.`);
  checkSize(Number(response.headers.get("content-length")), kind);
  return response.blob().catch(unreachable);
}

export async function readFile(source: FileSource, kind: Kind, signal: AbortSignal): Promise<Bytes> {
  // A content security policy would count even a data URL as a request.
  if (typeof source === "string" && source.startsWith(DATA_PREFIX))
    return fromBase64(source.slice(DATA_PREFIX.length));
  const isUrl = typeof source === "string" || source instanceof URL;
  const blob = isUrl ? await fetchFile(source.toString(), kind, signal) : new Blob([source as BlobPart]);
  checkSize(blob.size, kind);
  return new Uint8Array(await blob.arrayBuffer());
}

/** The address at which others could fetch a file, if it has one. */
export function addressOf(source: FileSource): string | undefined {
  if (typeof source !== "string" && !(source instanceof URL)) return undefined;
  const url = URL.canParse(source, document.baseURI) ? new URL(source, document.baseURI) : undefined;
  return url?.protocol.startsWith("http") ? url.href : undefined;
}

/** The name of a file, or the last part of its URL. */
export function nameOf(source: FileSource, unnamed = "a model"): string {
  if (source instanceof File) return source.name;
  if (typeof source !== "string" && !(source instanceof URL)) return unnamed;
  // Any base serves, since only the end of the path is wanted.
  const url = URL.canParse(source, "file:///") ? new URL(source, "file:///") : undefined;
  const last = url?.pathname.startsWith("/") ? url.pathname.split("/").pop() : undefined;
  // Unlike `decodeURIComponent`, this takes a stray percent sign as it is.
  return (
    new URLSearchParams(`name=${last?.replace(/[+&]/g, encodeURIComponent) ?? ""}`).get("name") || unnamed
  );
}
