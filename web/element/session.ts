// Drives one demo's engine. All work comes in short calls, so to pause or cancel is not to call.

import type { Bytes } from "../bytes";
import type { Staged } from "../engine/calls";
import { Engine } from "../engine/engine";
import { isSuperseded, superseded } from "../errors";
import type { About, Preview, Report, Setup, Staging, Step } from "../generated/cpu/shnn";
import { type Options, toSetup } from "./attributes";

const SLICE_SECONDS = 0.04;
/** A watched run grows by this share of its epochs a frame, so that its beginning can be seen. */
const PACE = 1 / 12;
const UNPACED_ROUNDS = 1e9;

export interface Listener {
  staging(): Staging;
  tables(data: string | undefined, signal: AbortSignal): Promise<Bytes[]>;
  previewed(preview: Preview | undefined): void;
  adopted(about: About): void;
  progressed(step: Step): void;
  staged(staged: Staged): void;
  stagingFailed(error: unknown): void;
}

export class Session {
  readonly #listener: Listener;
  #engine: Engine | undefined;
  #hasModel = false;
  #onAdopted: (() => void) | undefined;

  #latest: Promise<Report | undefined> = Promise.resolve(undefined);
  #abort = new AbortController();
  #isBusy = false;
  /** Callers that await the outcome. For them work goes on off screen, at full speed. */
  #waiting = 0;
  #isVisible = false;
  #isPaused = false;
  #singleSteps = 0;
  #wake: (() => void) | undefined;

  #isStale = false;
  #isDrawing = false;
  #awaitingScene: (() => void)[] = [];

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  get engine(): Engine {
    if (!this.#engine || this.#engine.isClosed) [this.#engine, this.#hasModel] = [new Engine(), false];
    return this.#engine;
  }

  get hasModel(): boolean {
    return this.#hasModel && this.#engine?.isClosed === false;
  }

  get deviceNote(): string | undefined {
    return this.#engine?.note;
  }

  get isBusy(): boolean {
    return this.#isBusy;
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
    this.#wake?.();
    void this.#draw();
  }

  setPaused(isPaused: boolean): void {
    [this.#isPaused, this.#singleSteps] = [isPaused, 0];
    this.#wake?.();
    if (isPaused) void this.redraw();
  }

  /** One update, and then a pause. */
  step(): void {
    this.#isPaused = true;
    this.#singleSteps += 1;
    this.#wake?.();
  }

  /** `adopted` is called whenever a model of this run goes on show. */
  train(options: Options, adopted: () => void): Promise<Report> {
    // Changes that come faster than full fits, as from a slider, are each shown as a draft first.
    const isHurried = this.#isBusy && this.hasModel;
    return this.#supersede(async (signal) => {
      await this.#turn(signal);
      const setup = toSetup(options);
      const tables = await this.#listener.tables(options.data, signal);
      const [table] = tables;
      const previewing = table && this.engine.call("preview", table, setup.source.columns ?? {});
      this.#listener.previewed(await previewing?.catch(() => undefined));
      this.#onAdopted = adopted;
      if (isHurried && this.#waiting === 0 && !table) await this.#draft(setup);
      signal.throwIfAborted();
      const { is_instant, wants_gpu } = await this.engine.call("begin", setup, tables, []);
      if (wants_gpu) await this.engine.useWebgpu(options.device === "webgpu");
      await this.#fit(is_instant, signal);
      return this.engine.call("report", this.#waiting > 0);
    });
  }

  /** Shows the first of the files that `read` gives, beside the others. */
  load(
    read: (signal: AbortSignal) => Promise<Bytes[]>,
    { device }: Options,
    adopted: () => void,
  ): Promise<undefined> {
    return this.#supersede(async (signal) => {
      await this.#turn(signal);
      const [file = new Uint8Array(), ...others] = await read(signal);
      signal.throwIfAborted();
      this.#onAdopted = adopted;
      const about = await this.engine.call("open", file);
      if (about.is_wide && device !== "cpu") await this.engine.useWebgpu(device === "webgpu");
      this.#adopted(about);
      try {
        for (const other of others) await this.engine.call("openBeside", other);
      } finally {
        await this.redraw();
      }
      return undefined;
    });
  }

  /** The outcome of the latest request, even if that is made while this waits. */
  async settled(): Promise<Report | undefined> {
    for (;;) {
      const latest = this.#latest;
      await this.awaited(latest.catch(() => undefined));
      if (latest === this.#latest) return latest;
    }
  }

  async awaited<Value>(request: Promise<Value>): Promise<Value> {
    this.#waiting += 1;
    this.#wake?.();
    return request.finally(() => (this.#waiting -= 1));
  }

  /** Resolves once a scene of the present models and choices is drawn, or at once if off screen. */
  redraw(): Promise<void> {
    this.#isStale = true;
    const drawn = new Promise<void>((resolve) => this.#awaitingScene.push(resolve));
    void this.#draw();
    return drawn;
  }

  close(): void {
    this.#abort.abort(superseded());
    this.#wake?.();
    this.#engine?.close();
  }

  #supersede<Value extends Report | undefined>(
    work: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    this.#abort.abort(superseded());
    this.#wake?.();
    const { signal } = (this.#abort = new AbortController());
    [this.#isBusy, this.#isPaused, this.#singleSteps] = [true, false, 0];
    const run = async (): Promise<Value> => {
      try {
        const value = await work(signal);
        signal.throwIfAborted();
        return value;
      } catch (error) {
        throw signal.aborted ? superseded() : error;
      } finally {
        if (signal === this.#abort.signal) this.#isBusy = false;
        void this.#draw();
      }
    };
    // One request at a time, so that those overtaken in the queue cost nothing.
    return (this.#latest = this.#latest.then(run, run));
  }

  /** Waits until work may go on. */
  async #turn(signal: AbortSignal, canPause = false): Promise<void> {
    const isHeld = (): boolean => canPause && this.#isPaused && this.#singleSteps === 0;
    while (!signal.aborted && (isHeld() || !(this.#isVisible || this.#waiting > 0))) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    signal.throwIfAborted();
  }

  /** Never cancelled: under a moving slider, nothing would ever be drawn. */
  async #draft(setup: Setup): Promise<void> {
    if (!(await this.engine.call("beginDraft", setup))) return;
    await this.engine.call("advance", UNPACED_ROUNDS, Infinity);
    await this.#show();
  }

  async #fit(isInstant: boolean, signal: AbortSignal): Promise<void> {
    let step: Step | undefined;
    let seconds = SLICE_SECONDS;
    do {
      const hasBegun = step !== undefined && step.test_loss !== null;
      await this.#turn(signal, hasBegun && !isInstant);
      const isPaced = !isInstant && (this.#waiting === 0 || this.#isPaused);
      const paced = this.#isPaused ? 1 : Math.max(1, Math.floor(PACE * (step?.epoch ?? 0)));
      if (hasBegun) this.#singleSteps = Math.max(0, this.#singleSteps - 1);
      step = await this.engine.call(
        "advance",
        isPaced ? paced : UNPACED_ROUNDS,
        this.#isPaused ? Infinity : seconds,
      );
      signal.throwIfAborted();
      if (step.test_loss === null) continue;
      if (!step.done && !isInstant && this.#isVisible) {
        const begun = performance.now();
        await this.#show();
        // Most of the time goes to training, however costly the picture is.
        seconds = Math.max(SLICE_SECONDS, (3 * (performance.now() - begun)) / 1000);
      }
      this.#listener.progressed(step);
    } while (!step.done);
    await this.#show();
  }

  async #show(): Promise<void> {
    this.#adopted(await this.engine.call("adopt"));
    await this.redraw();
  }

  #adopted(about: About): void {
    this.#hasModel = true;
    this.#onAdopted?.();
    this.#listener.adopted(about);
  }

  async #draw(): Promise<void> {
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    // An unfinished scene waits while its models are about to be replaced.
    const isDue = (): boolean => this.#awaitingScene.length > 0 || !this.#isBusy || this.#isPaused;
    while (this.#isStale && this.#isVisible && this.hasModel && isDue()) {
      const served = this.#awaitingScene.splice(0);
      this.#isStale = false;
      try {
        const staged = await this.engine.call("scene", this.#listener.staging(), SLICE_SECONDS);
        this.#isStale ||= staged.scene.unfinished;
        this.#listener.staged(staged);
      } catch (error) {
        if (!isSuperseded(error)) this.#listener.stagingFailed(error);
      }
      served.forEach((resolve) => resolve());
    }
    this.#awaitingScene.splice(0).forEach((resolve) => resolve());
    this.#isDrawing = false;
  }
}
