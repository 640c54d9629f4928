// What a demo can ask of its lab, wherever that runs.

import type { Bytes } from "../bytes";
import {
  type About,
  check,
  inspect,
  Lab,
  preview,
  type Restored,
  type Run,
  type SceneRequest,
  type SceneUpdate,
  type Setup,
} from "../generated/cpu/shnn";
import { type ErrorFacts, factsOf } from "./error";

/** An update of a scene, with the bytes of its panels if it has changed. */
export interface Staged extends SceneUpdate {
  panels: Uint8Array[];
}

export function createCalls() {
  const lab = new Lab();
  return {
    preview,
    inspect,
    check: (setup: Setup, tables: Bytes[]): Run => check(setup, tables),
    begin: (setup: Setup, tables: Bytes[], checkpoints: Bytes[] = []): Run =>
      lab.begin(setup, tables, checkpoints),
    useGpu: lab.useGpu.bind(lab),
    checkpoints: (): Promise<Bytes[]> => lab.checkpoints() as Promise<Bytes[]>,
    advance: lab.advance.bind(lab),
    adopt: lab.adopt.bind(lab),
    report: lab.report.bind(lab),
    open: (files: Bytes[]): About => lab.open(files),
    restore: (setup: Setup, tables: Bytes[], files: Bytes[], isFinal: boolean): Restored =>
      lab.restore(setup, tables, files, isFinal),
    save: (): Bytes[] => lab.save() as Bytes[],
    evaluate: lab.evaluate.bind(lab),
    free: lab.free.bind(lab),
    scene: async (request: SceneRequest, seconds: number): Promise<Staged> => ({
      ...(await lab.scene(request, seconds)),
      panels: lab.takePanels(),
    }),
  };
}

export type Calls = ReturnType<typeof createCalls>;
export type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

export type Request = { [Name in keyof Calls]: { name: Name; args: Parameters<Calls[Name]> } }[keyof Calls];

/** After a crash, the module and its lab are of no more use. */
export type Reply = { value: unknown } | { error: ErrorFacts } | { hasCrashed: true };

export async function answer(calls: Calls, { name, args }: Request): Promise<Reply> {
  try {
    return { value: await (calls[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    return error instanceof WebAssembly.RuntimeError ? { hasCrashed: true } : { error: factsOf(error) };
  }
}
