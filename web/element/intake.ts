// Reads and checks the files that a demo is given, beside its other work and without disturbing it.

import { decodeTables } from "../engine/decoder";
import type { Engine } from "../engine/engine";
import { excerpt, messageOf } from "../errors";
import { unpack } from "../packing";
import {
  collect,
  COLUMN_NAMES,
  EXAMPLE,
  LOCAL,
  type Name,
  parse,
  type Patch,
  patched,
  toSetup,
} from "./attributes";
import { addressOf, type FileSource, nameOf, readFile } from "./files";
import { faultOf, type Session, type Store } from "./session";
import { columnsOf, missingData, openedFile } from "./state/describe";
import type { FileNews } from "./state/events";
import type { Offer, State, Table } from "./state/state";

const TABLE_NAME = /\.(csv|tsv|txt|dat|tab|np[yz]|xls[xmb]?|ods|numbers|mat|json)$/i;
const MODEL_NAME = /\.(safetensors|pth?|tar|ckpt)$/i;

async function readTables(sources: FileSource[], signal: AbortSignal): Promise<Table[]> {
  const read = (source: FileSource): Promise<Table["bytes"]> =>
    source === EXAMPLE ? unpack(SHNN_RECORDING) : readFile(source, "table", signal);
  const decoded = await decodeTables(await Promise.all(sources.map(read)));
  return decoded.map((bytes, index) => ({ name: nameOf(sources[index] ?? "", "DATA.csv"), bytes }));
}

async function takeModels(engine: Engine, offer: Offer, signal: AbortSignal): Promise<FileNews> {
  const { sources, name, result } = offer;
  const files = await Promise.all(sources.map((source) => readFile(source, "model", signal)));
  const [about] = await Promise.all(files.map((file) => engine.call("inspect", file)));
  if (!about) throw new Error("No file was given.");
  const addresses = sources.map(addressOf);
  const urls = addresses.every((url) => url !== undefined) ? addresses : undefined;
  return { type: "model-accepted", offer, model: { name, urls, files, about, result } };
}

/** The columns of the reader's last tables, or of the opened model, which may suit new tables too. */
function earlierColumns(state: State): Patch | undefined {
  const file = openedFile(state);
  if (file ? !file.about.columns : state.options.data !== LOCAL) return undefined;
  const chosen = file ? columnsOf(file.about) : state.attributes;
  // A stretch of time was chosen for the last recording alone.
  return collect((name) => (COLUMN_NAMES.includes(name) && name !== "between" ? chosen[name] : undefined));
}

async function takeTables(
  engine: Engine,
  offer: Offer,
  state: State,
  signal: AbortSignal,
): Promise<FileNews> {
  const tables = await readTables(offer.sources, signal);
  const bytes = tables.map((table) => table.bytes);
  const check = (columns: Patch): Promise<unknown> =>
    engine.call("check", toSetup(parse(patched({}, columns)).options), bytes);
  const earlier = earlierColumns(state);
  if (earlier && (await check(earlier).catch(() => undefined)))
    return { type: "tables-accepted", offer, tables, columns: earlier };
  await check({}).catch((error: unknown) => {
    // The reader can mend that with the pickers.
    if (![...COLUMN_NAMES, "h"].includes(faultOf(error).setting as Name)) throw error;
  });
  return { type: "tables-accepted", offer, tables, columns: {} };
}

async function take(engine: Engine, offer: Offer, state: State, signal: AbortSignal): Promise<FileNews> {
  if (offer.from !== "reader") return takeModels(engine, offer, signal);
  const names = offer.sources.map((source) => nameOf(source));
  if (names.every((name) => TABLE_NAME.test(name))) return takeTables(engine, offer, state, signal);
  if (names.length > 1) throw new Error("Open one model, or one or more tables.");
  const model = takeModels(engine, offer, signal);
  if (MODEL_NAME.test(offer.name)) return model;
  // Nothing says which it is meant to be, so each reader has its say.
  return model.catch((asModel: unknown) =>
    takeTables(engine, offer, state, signal).catch((asTable: unknown) => {
      throw new Error(`As a table: ${messageOf(asTable)} As a model: ${messageOf(asModel)}`);
    }),
  );
}

/** Runs one piece of work for each `key`, and ends that of the last. */
class Latest<Key> {
  #running: { key: Key; abort: AbortController } | undefined;

  /** Work that has begun goes on, even if it `mayBegin` no longer. */
  follow(
    key: Key | undefined,
    mayBegin: boolean,
    work: (key: Key, signal: AbortSignal) => Promise<void>,
  ): void {
    if (key !== this.#running?.key) this.stop();
    if (key === undefined || this.#running || !mayBegin) return;
    this.#running = { key, abort: new AbortController() };
    void work(key, this.#running.abort.signal);
  }

  stop(): void {
    this.#running?.abort.abort();
    this.#running = undefined;
  }
}

export class Intake {
  readonly #store: Store;
  readonly #session: Session;
  readonly #offers = new Latest<Offer>();
  readonly #data = new Latest<string>();

  constructor(store: Store, session: Session) {
    [this.#store, this.#session] = [store, session];
  }

  /** Starts to read whatever the state now waits for. */
  follow(): void {
    const { state } = this.#store;
    const isWanted = state.isVisible || state.waiters > 0;
    this.#offers.follow(state.offer, isWanted, (...given) => this.#vet(...given));
    this.#data.follow(missingData(state), isWanted, (...given) => this.#fetch(...given));
  }

  stop(): void {
    this.#offers.stop();
    this.#data.stop();
  }

  async #vet(offer: Offer, signal: AbortSignal): Promise<void> {
    const news = await take(this.#session.engine, offer, this.#store.state, signal).catch(
      (error: unknown): FileNews => {
        const subject = offer.from === "reader" ? `“${excerpt(offer.name)}” was not opened. ` : "";
        return { type: "refused", offer, message: subject + messageOf(error) };
      },
    );
    if (!signal.aborted) this.#store.dispatch(news);
  }

  async #fetch(data: string, signal: AbortSignal): Promise<void> {
    const news = await readTables([data], signal).then(
      (tables): FileNews => ({ type: "fetched", data, tables }),
      (error: unknown): FileNews => ({ type: "fetch-failed", data, message: messageOf(error) }),
    );
    if (!signal.aborted) this.#store.dispatch(news);
  }
}
