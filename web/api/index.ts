// shnn without the DOM, for Node, a worker or a page. It computes on the thread that calls it.

import { energiesOf, fieldsOf, type Values } from "../engine/values.js";
import { loadWasm } from "../engine/wasm";
import {
  type About,
  type DataSpec,
  isPacked,
  Lab,
  type Report,
  type Rollout,
  type Settings,
  type Step,
} from "../generated/cpu/shnn.js";

export type { About, Report, Rollout, Settings, Step, Values };

/** An order of correction, or `raw` for the modified Hamiltonian. */
export type Order = number | "auto" | "raw";

export interface TrainOptions extends Settings, DataSpec {
  /** The bytes of tables of trajectories or pairs, to learn from in place of a system. */
  tables?: Uint8Array[];
  /** Called between slices of work. */
  onProgress?: (step: Step) => void;
  /** Ends the training, which then rejects. */
  signal?: AbortSignal;
}

export interface RolloutOptions {
  /** The spacing of the rows. By default, a quarter of the training step. */
  dt?: number;
  order?: Order;
  /** Steps with the training scheme and step, a row to a step. */
  discrete?: boolean;
}

const SLICE_SECONDS = 0.05;
const ANY_ROUNDS = 1e9;

/** A learned Hamiltonian. States have their momenta first. */
export interface Model {
  readonly about: About;
  /** H at each state, corrected unless `order` says otherwise. */
  energy(points: number[][], order?: Order): Values<number>;
  /** The field (ṗ, q̇) at each state. */
  field(points: number[][], order?: Order): Values<number[]>;
  /** The orbit from `start`. It stops where it leaves the region that had data. */
  rollout(start: number[], duration: number, options?: RolloutOptions): Rollout;
  /** The model file. */
  toBytes(): Uint8Array;
}

function modelOf(lab: Lab, about: About): Model {
  return {
    about,
    energy: (points, order = "auto") => energiesOf(lab.evaluate(points, `${order}`)),
    field: (points, order = "auto") => fieldsOf(lab.evaluate(points, `${order}`)),
    rollout: (start, duration, { dt, order = "auto", discrete = false } = {}) =>
      lab.rollout({ start, duration, dt, order: `${order}`, discrete }),
    toBytes: () => lab.save()[0] ?? new Uint8Array(),
  };
}

/** The decoders of workbooks and archives are loaded only for such a table. */
async function readable(table: Uint8Array): Promise<Uint8Array> {
  return isPacked(table) ? (await import("../engine/unpack.js")).unpackTable(table) : table;
}

/** Trains on tables, a formula or a built-in system, by default the pendulum. The report is that of `shnn train --json`. */
export async function train(options: TrainOptions = {}): Promise<Model & { readonly report: Report }> {
  const { system, hamiltonian, region, columns = {}, tables = [], onProgress, signal, ...settings } = options;
  await loadWasm();
  const lab = new Lab();
  lab.begin(
    { data: { system, hamiltonian, region, columns }, settings, compare: false },
    await Promise.all(tables.map(readable)),
    [],
  );
  for (let done = false; !done;) {
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    const step = await lab.advance(ANY_ROUNDS, SLICE_SECONDS);
    onProgress?.(step);
    done = step.done;
  }
  return { ...modelOf(lab, await lab.adopt()), report: await lab.report() };
}

/** Reads a model file. */
export async function load(bytes: Uint8Array): Promise<Model> {
  await loadWasm();
  const lab = new Lab();
  return modelOf(lab, lab.open([bytes]));
}
