// The entry of `shnn-unpack.js`: a worker that is greeted with files, and whose welcome is a reply.

import type { Reply } from "./calls";
import { factsOf } from "./error";
import { unpackTable } from "./unpack";

addEventListener("message", ({ data }: MessageEvent<Uint8Array[]>) => {
  void Promise.all(data.map(unpackTable))
    .then(
      (value): Reply => ({ value }),
      (error: unknown): Reply =>
        error instanceof WebAssembly.RuntimeError ? { hasCrashed: true } : { error: factsOf(error) },
    )
    .then((value) => postMessage({ value } satisfies Reply));
});
