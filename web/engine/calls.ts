// What a demo can ask of its lab, wherever that runs.

import type { Bytes } from "../bytes";
import {
  type About,
  Lab,
  type Outlook,
  preview,
  type Scene,
  type Setup,
  type Staging,
} from "../generated/cpu/shnn";

/** A scene, with the bytes of its panels. */
export interface Staged {
  scene: Scene;
  panels: Uint8Array[];
}

export function createCalls() {
  const lab = new Lab();
  return {
    preview,
    begin: (setup: Setup, tables: Bytes[], checkpoints: Bytes[]): Outlook =>
      lab.begin(setup, tables, checkpoints),
    useGpu: lab.useGpu.bind(lab),
    checkpoints: (): Promise<Bytes[]> => lab.checkpoints() as Promise<Bytes[]>,
    beginDraft: (setup: Setup): boolean => lab.beginDraft(setup),
    advance: lab.advance.bind(lab),
    adopt: lab.adopt.bind(lab),
    report: lab.report.bind(lab),
    open: (file: Bytes): About => lab.open(file),
    openBeside: lab.openBeside.bind(lab),
    save: (): Bytes[] => lab.save() as Bytes[],
    evaluate: lab.evaluate.bind(lab),
    free: lab.free.bind(lab),
    async scene(staging: Staging, seconds: number): Promise<Staged> {
      const scene = await lab.scene(staging, seconds);
      return {
        scene,
        panels: [0, 1].map((index) => lab.panel(index)).filter((panel) => panel !== undefined),
      };
    },
  };
}

export type Calls = ReturnType<typeof createCalls>;

export interface Request {
  name: keyof Calls;
  args: unknown[];
}

/** `fatal` means that the module has crashed, and its lab is of no more use. */
export type Reply = { value: unknown } | { error: string; fatal: boolean };

export async function answer(calls: Calls, { name, args }: Request): Promise<Reply> {
  try {
    return { value: await (calls[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    return { error: (error as Error).message, fatal: error instanceof WebAssembly.RuntimeError };
  }
}
