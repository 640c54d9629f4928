// The tables that the attribute `data` names. The latest are kept, since every retraining needs them.

import type { Bytes } from "../bytes";
import { unpack } from "../packing";
import { readFile } from "./files";

/** Values of `data` that are no URL: the recording that ships with the page, and the reader's own files. */
export const [EXAMPLE, LOCAL] = ["example", "local"];

export function isTable(file: File): boolean {
  return /\.(csv|tsv|txt|dat|tab|npy)$/i.test(file.name);
}

export class Tables {
  #local: File[] = [];
  #latest: { data: string; tables: Bytes[] } | undefined;

  get localNames(): string[] {
    return this.#local.map((file) => file.name);
  }

  setLocal(files: File[]): void {
    [this.#local, this.#latest] = [files, undefined];
  }

  async read(data: string | undefined, signal: AbortSignal): Promise<Bytes[]> {
    if (data === undefined) return [];
    if (data === LOCAL && this.#local.length === 0) {
      throw new Error(
        "This demo was set up with a file from someone's computer, which a link cannot hold. Open that file.",
      );
    }
    if (this.#latest?.data === data) return this.#latest.tables;
    const sources = data === LOCAL ? this.#local : [data];
    const tables = await Promise.all(
      sources.map((source) =>
        source === EXAMPLE ? unpack(SHNN_RECORDING) : readFile(source, "table", signal),
      ),
    );
    signal.throwIfAborted();
    this.#latest = { data, tables };
    return tables;
  }
}
