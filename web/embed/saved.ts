// What a downloaded page holds beside its attributes: its models, and the tables that they learned.

import { type Bytes, fromBase64, toBase64 } from "../bytes";
import { type Attributes, EXAMPLE, LOCAL, patched } from "../element/attributes";
import { NO_MODEL } from "../element/presets";
import { linkOf, openedFile, resultOf, storedOf, tablesOf } from "../element/state/describe";
import type { Saved, State, Table } from "../element/state/state";

/** The attribute that holds it, as JSON. */
export const SAVED = "saved";
/** Course sites refuse large uploads, and the file grows by a third more than its tables. */
const MAX_TABLE_BYTES = 16 * 2 ** 20;

type Written = Omit<Saved, "files" | "tables"> & {
  files: string[];
  tables: { name: string; text: string }[];
};

/** The tables that the model on show learned, unless they ship with the page. */
export function ownTables(state: State): Table[] {
  return openedFile(state) || state.options.data === EXAMPLE ? [] : (tablesOf(state) ?? []);
}

export function fitInFile(tables: Table[]): boolean {
  return tables.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MAX_TABLE_BYTES;
}

/** The attributes of a page that shows what `state` does, with its model `files`, and makes no request. */
export function savedAttributes(state: State, files: Bytes[]): Attributes & { [SAVED]?: string } {
  const [link, file, tables] = [linkOf(state), openedFile(state), ownTables(state)];
  if (storedOf(state)?.kind === "shipped") return link;
  const isWhole = !file && fitInFile(tables);
  const patch = isWhole
    ? { model: null, compare: null, ...(tables.length > 0 && { data: LOCAL }) }
    : { ...NO_MODEL, model: LOCAL };
  const attributes = patched(link, patch);
  const written: Written = {
    files: files.map(toBase64),
    name: file?.name ?? `the model of ${tables.map(({ name }) => name).join(", ")}`,
    tables: isWhole ? tables.map(({ name, bytes }) => ({ name, text: toBase64(bytes) })) : [],
    result: resultOf(state),
    // The address may have changed the attributes by the time that they are read.
    settings: isWhole ? attributes : undefined,
  };
  return { ...attributes, [SAVED]: JSON.stringify(written) };
}

export function readSaved(text: string | null): Saved | undefined {
  if (text === null) return undefined;
  try {
    const { files, tables, ...rest } = JSON.parse(text) as Written;
    const read = tables.map((table) => ({ name: table.name, bytes: fromBase64(table.text) }));
    return { ...rest, files: files.map(fromBase64), tables: read };
  } catch {
    // The attributes still say what to train, or which file is missing.
    return undefined;
  }
}
