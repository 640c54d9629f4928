// Tables that the main module cannot read by itself.

import type { Bytes } from "../bytes";
import { sentence } from "../errors";
import { isPacked } from "../generated/cpu/shnn";
import { askUnpacker, startWasm } from "./channel";
import { LabError } from "./error";

const UNAVAILABLE =
  "Workbooks and .npz archives need the file shnn-unpack.js, which this copy of the demo cannot load. Save the table as CSV.";
const CRASHED = "The file could not be unpacked. Save the table as CSV.";
/** A file's kind is told by how it begins. */
const SIGNATURE_BYTES = 16;

/** `files`, with each workbook or archive turned into a plain table. */
export async function decodeTables(files: Bytes[]): Promise<Bytes[]> {
  await startWasm();
  const packed = files.filter((file) => isPacked(file.subarray(0, SIGNATURE_BYTES)));
  if (packed.length === 0) return files;
  const refusal = (message: string): LabError => new LabError({ message, kind: "input", setting: "data" });
  const reply = await askUnpacker(packed).catch(() => Promise.reject(refusal(UNAVAILABLE)));
  if (!("value" in reply)) throw refusal("error" in reply ? sentence(reply.error.message) : CRASHED);
  return files.map((file) => (reply.value as Bytes[])[packed.indexOf(file)] ?? file);
}
