// Does the work that a demo's state calls for, one short call of the engine at a time.

import { Engine } from "../engine/engine";
import { LabError } from "../engine/error";
import { isSuperseded, messageOf } from "../errors";
import type { Staged } from "../engine/calls";
import { unpack } from "../packing";
import { type Options, toSetup } from "./attributes";
import type { DemoEvent, EngineNews } from "./state/events";
import { nextTask, SLICE_SECONDS, type Task } from "./state/schedule";
import type { Fault, State, Stored, Table } from "./state/state";

/** A demo's state, and the way to change it. */
export interface Store {
  readonly state: State;
  dispatch(event: DemoEvent): void;
}

export function faultOf(error: unknown): Fault {
  const message = messageOf(error);
  return error instanceof LabError ? { message, setting: error.setting, at: error.at } : { message };
}

async function timed<Value>(work: Promise<Value>): Promise<[Value, number]> {
  const begun = performance.now();
  return [await work, (performance.now() - begun) / 1000];
}

export class Session {
  readonly #store: Store;
  #engine: Engine | undefined;
  #isWorking = false;

  constructor(store: Store) {
    this.#store = store;
  }

  get engine(): Engine {
    if (this.#engine?.isClosed) this.close();
    return (this.#engine ??= new Engine());
  }

  /** Starts on whatever the state now calls for. */
  follow(): void {
    if (this.#isWorking || !nextTask(this.#store.state)) return;
    this.#isWorking = true;
    // After the changes that come together.
    queueMicrotask(() => void this.#work());
  }

  /** Frees the worker. What it had on show is asked for again when it is next needed. */
  close(): void {
    const engine = this.#engine;
    this.#engine = undefined;
    engine?.close();
    if (engine) this.#store.dispatch({ type: "engine-closed" });
  }

  async #work(): Promise<void> {
    while (nextTask(this.#store.state)) {
      // Replacing a crashed engine changes the state.
      const { engine } = this;
      const task = nextTask(this.#store.state);
      if (!task) break;
      const news = await this.#perform(engine, task).catch((error: unknown) => failure(engine, task, error));
      if (news && engine === this.#engine) this.#store.dispatch(news);
      const { note } = engine;
      if (note !== this.#store.state.deviceNote) this.#store.dispatch({ type: "device-noted", note });
    }
    this.#isWorking = false;
  }

  async #perform(engine: Engine, task: Task): Promise<EngineNews> {
    const { ticket } = task;
    const { options } = this.#store.state;
    switch (task.kind) {
      case "begin": {
        const tables = await this.#preview(engine, ticket, task.tables, options);
        const [run, seconds] = await timed(engine.call("begin", toSetup(options), tables));
        if (run.wants_gpu) await engine.useWebgpu(options.device === "webgpu");
        return { type: "begun", ticket, run, seconds };
      }
      case "advance": {
        const [step, seconds] = await timed(engine.call("advance", task.rounds, SLICE_SECONDS));
        return { type: "advanced", step, seconds };
      }
      case "adopt":
        return { type: "adopted", about: await engine.call("adopt") };
      case "report":
        return { type: "reported", ticket, report: await engine.call("report") };
      case "open":
        return this.#open(engine, ticket, task.stored, task.tables, options);
      case "draw": {
        const [staged, seconds] = await timed<Staged>(engine.call("scene", task.request, SLICE_SECONDS));
        return { type: "drawn", request: task.request, staged, seconds };
      }
    }
  }

  /** Shows the top of the first table, and returns the bytes of all. */
  async #preview(
    engine: Engine,
    ticket: number,
    tables: Table[],
    options: Options,
  ): Promise<Table["bytes"][]> {
    const [first] = tables;
    if (first) {
      // A table that cannot be previewed cannot be trained on either, and that gives the message.
      const previewing = engine.call("preview", first.bytes, toSetup(options).data.columns ?? {});
      this.#store.dispatch({ type: "previewed", ticket, preview: await previewing.catch(() => undefined) });
    }
    return tables.map(({ bytes }) => bytes);
  }

  async #open(
    engine: Engine,
    ticket: number,
    stored: Stored,
    tables: Table[],
    options: Options,
  ): Promise<EngineNews> {
    if (stored.kind === "run") {
      const [bytes, isDone] = [await this.#preview(engine, ticket, tables, options), !!stored.result.report];
      return {
        type: "opened",
        ticket,
        ...(await engine.call("restore", toSetup(options), bytes, stored.files, isDone)),
      };
    }
    const about = await engine.call(
      "open",
      stored.kind === "file" ? stored.files : [await unpack(SHNN_DOUBLE_PENDULUM)],
    );
    if (about.is_wide && options.device !== "cpu") await engine.useWebgpu(options.device === "webgpu");
    return { type: "opened", ticket, about };
  }
}

function failure(engine: Engine, task: Task, error: unknown): EngineNews | undefined {
  if (isSuperseded(error)) return undefined;
  // A crash takes the models with it, and to ask for the same again would crash again.
  return task.kind === "draw" && !engine.isClosed
    ? { type: "drawing-refused", request: task.request, fault: faultOf(error) }
    : { type: "failed", ticket: task.ticket, fault: faultOf(error) };
}
