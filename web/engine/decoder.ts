import type { Bytes } from "../bytes";

export function decodeTables(files: Bytes[]): Promise<Bytes[]> {
  return Promise.resolve(files);
}
