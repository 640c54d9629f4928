import type { ShnnDemoElement, ShnnEvents } from "../api/element";
import type { Order } from "../api/index";
import type { Bytes } from "../bytes";
import { showEmbedDialog } from "../embed/dialog";
import { isSuperseded, messageOf, superseded } from "../errors";
import type { Report, Staging } from "../generated/cpu/shnn";
import { unpack } from "../packing";
import {
  applyPatch,
  collect,
  NAMES,
  type Options,
  parse,
  type Patch,
  SYSTEMS,
  TRAINING_NAMES,
} from "./attributes";
import { download } from "./dom";
import { addressOf, type FileSource, nameOf, readFile } from "./files";
import { hasMechanismBeside, Layout } from "./layout";
import { presetFor } from "./presets";
import { Session } from "./session";
import type { Opened, State } from "./state";
import { isTable, LOCAL, Tables } from "./tables";
import { watchVisibility } from "./visibility";

/** The settings of the double pendulum that ships with the page. */
const SHIPPED: Options = {
  system: "double-pendulum",
  h: 0.1,
  scheme: "midpoint",
  solver: "auto",
  device: "auto",
};

function isShipped(options: Options): boolean {
  return (
    options.system === SHIPPED.system &&
    TRAINING_NAMES.every((name) => [undefined, SHIPPED[name]].includes(options[name]))
  );
}

/** `<shnn-demo>`: attributes in, a trained and drawn model out. */
export class ShnnDemo extends HTMLElement implements ShnnDemoElement {
  static readonly observedAttributes = NAMES;

  readonly #state: State = { options: {}, localNames: [], isBusy: false, isPaused: false, faults: {} };
  readonly #layout: Layout;
  readonly #session: Session;
  readonly #tables = new Tables();
  /** The attributes that the latest request answered, so that other changes only redraw. */
  #answered: { training: string; files: string } | undefined;
  /** Brings back what is on show, after the worker has gone. */
  #restore: (() => Promise<unknown>) | undefined;
  #connection: AbortController | undefined;
  #isSyncDue = false;

  constructor() {
    super();
    this.#session = new Session({
      staging: () => this.#staging(),
      tables: (data, signal) => this.#tables.read(data, signal),
      previewed: (preview) => this.#update({ preview }),
      adopted: (about) => this.#update({ about }),
      progressed: (step) => {
        this.#update({ step });
        this.#emit("shnn-progress", step);
      },
      staged: (staged) => {
        this.#layout.show(staged);
        this.#state.faults.view = undefined;
        this.#update({ scene: staged.scene });
      },
      stagingFailed: (error) => {
        this.#layout.clear(messageOf(error));
        this.#state.scene = undefined;
        this.#fail("view", error);
      },
    });
    // The element reports each failure itself.
    const quietly = (request: Promise<unknown>): void => void request.catch(() => undefined);
    const restart = (): void => quietly(this.#train());
    this.#layout = new Layout(this.attachShadow({ mode: "open" }), {
      change: (patch) => this.#change(patch),
      train: () => {
        this.#change(this.#settingsOfOpened());
        restart();
      },
      togglePause: () => (this.#session.isBusy ? this.#setPaused(!this.#session.isPaused) : restart()),
      step: () => {
        this.#session.step();
        this.#update();
      },
      reset: () => {
        restart();
        this.#setPaused(true);
      },
      open: (files) =>
        files.every(isTable) ? this.#openTables(files) : files[0] && quietly(this.load(files[0])),
      browse: () => this.#layout.browse(),
      save: () =>
        quietly(this.#session.engine.call("save").then(([file = ""]) => download("model.safetensors", file))),
      embed: () =>
        showEmbedDialog(this.#layout.element, this.#state, () => this.#session.engine.call("save")),
    });
  }

  async train(): Promise<Report> {
    const [problem] = this.#read();
    if (problem !== undefined) throw new Error(problem);
    this.#train().catch(() => undefined);
    const report = await this.#session.settled();
    if (!report) throw superseded();
    return report;
  }

  async load(source: FileSource): Promise<void> {
    this.#read();
    await this.#session.awaited(this.#load([source]));
  }

  async exportModel(): Promise<Uint8Array> {
    await this.#ready();
    const [file = new Uint8Array()] = await this.#session.engine.call("save");
    return file;
  }

  async energy(points: number[][], order?: Order): Promise<number[]> {
    await this.#ready();
    return (await this.#session.engine.call("evaluate", points, `${order ?? this.#staging().order}`))
      .energies;
  }

  async field(points: number[][], order?: Order): Promise<number[][]> {
    await this.#ready();
    return (await this.#session.engine.call("evaluate", points, `${order ?? this.#staging().order}`)).fields;
  }

  connectedCallback(): void {
    const { signal } = (this.#connection = new AbortController());
    watchVisibility(this, signal, (isVisible) => {
      this.#session.setVisible(isVisible);
      this.#layout.clock.setVisible(isVisible);
    });
    // Zooming changes the pixel ratio, and a slide deck its scale, with no change of size.
    addEventListener("resize", () => requestAnimationFrame(() => this.#layout.draw()), { signal });
    if (!this.#session.hasModel && !this.#session.isBusy) this.#restore?.().catch(() => undefined);
    this.attributeChangedCallback();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#session.setVisible(false);
      this.#session.close();
      this.#layout.clear("");
    });
  }

  attributeChangedCallback(): void {
    this.#isSyncDue = true;
    // Once for all the attributes that change together.
    queueMicrotask(() => {
      if (this.#isSyncDue && this.isConnected) this.#sync();
    });
  }

  #sync(): void {
    this.#isSyncDue = false;
    this.#read();
    const [before, now, { options }] = [this.#answered, this.#identity(), this.#state];
    if (options.model !== undefined && now.files !== before?.files) {
      this.#load([options.model, ...(options.compare?.split(/\s+/, 2) ?? [])]).catch(() => undefined);
    } else if (now.training !== before?.training || now.files !== before.files) {
      this.#followSettings();
    } else {
      void this.#session.redraw();
    }
  }

  #followSettings(): void {
    const opened = { name: "", isShipped: true, url: undefined };
    const request = isShipped(this.#state.options)
      ? this.#open(async () => [await unpack(SHNN_DOUBLE_PENDULUM)], opened)
      : this.#train();
    request.catch(() => undefined);
  }

  /** Reads the attributes, and returns what is wrong with them. Bad ones count as absent. */
  #read(): string[] {
    const { options, problems } = parse(collect((name) => this.getAttribute(name)));
    const message = problems.join(" ") || undefined;
    if (message && message !== this.#state.faults.settings) this.#fail("settings", message);
    this.#state.faults.settings = message;
    this.#update({ options });
    return problems;
  }

  #identity(): { training: string; files: string } {
    const { options } = this.#state;
    return {
      training: JSON.stringify(TRAINING_NAMES.map((name) => options[name])),
      files: `${options.model} ${options.compare}`,
    };
  }

  async #train(): Promise<void> {
    this.#read();
    this.#restore = () => this.#train();
    const request = this.#session.train(this.#state.options, () => (this.#state.opened = undefined));
    const report = await this.#track("training", request);
    this.#update({ report });
    this.#emit("shnn-trained", report);
  }

  async #load(sources: FileSource[]): Promise<void> {
    const [source = "", wasInterrupted] = [sources[0], this.#session.isBusy];
    const read = (signal: AbortSignal): Promise<Bytes[]> =>
      Promise.all(sources.map((each) => readFile(each, "model", signal)));
    try {
      await this.#open(read, { name: nameOf(source), isShipped: false, url: addressOf(source) });
    } catch (error) {
      // The demo must not be left empty, or with a model of settings that have since changed.
      if (!isSuperseded(error) && (wasInterrupted || !this.#session.hasModel)) this.#followSettings();
      this.#state.faults.file = isSuperseded(error) ? undefined : messageOf(error);
      this.#update();
      throw error;
    }
  }

  async #open(read: (signal: AbortSignal) => Promise<Bytes[]>, opened: Opened): Promise<void> {
    const request = this.#session.load(read, this.#state.options, () => {
      this.#restore = () => this.#open(read, opened);
      Object.assign(this.#state, { opened, report: undefined });
    });
    await this.#track("file", request);
    this.#emit("shnn-loaded", this.#state.about);
  }

  #openTables(files: File[]): void {
    this.#tables.setLocal(files);
    this.#update({ localNames: this.#tables.localNames });
    this.#change(presetFor(LOCAL));
    // Other files are other data, under the same attribute.
    this.#answered = undefined;
    this.attributeChangedCallback();
  }

  /** Shows that `request` is under way, and then any fault of it. */
  async #track<Value>(kind: "training" | "file", request: Promise<Value>): Promise<Value> {
    this.#answered = this.#identity();
    Object.assign(this.#state.faults, { training: undefined, file: undefined });
    this.#update({ step: undefined });
    try {
      return await request;
    } catch (error) {
      if (!isSuperseded(error)) this.#fail(kind, error);
      throw error;
    } finally {
      this.#update();
    }
  }

  /** Waits for the model that the attributes ask for. A failure matters only if it leaves none. */
  async #ready(): Promise<void> {
    if (this.#isSyncDue || !this.#answered) this.#sync();
    if (this.#session.isPaused && this.#session.hasModel) return;
    if (!this.#session.hasModel && !this.#session.isBusy) this.#restore?.().catch(() => undefined);
    await this.#session.settled().catch((error: unknown) => {
      if (!this.#session.hasModel) throw error;
    });
  }

  /** A reader who retrains an opened model expects to keep what the controls show of it. */
  #settingsOfOpened(): Patch {
    const { opened, about } = this.#state;
    if (!opened || !about) return {};
    const isKnown = about.has_truth && Object.hasOwn(SYSTEMS, about.system ?? "");
    const scheme = this.hasAttribute("compare") ? "all" : about.scheme;
    return {
      model: null,
      compare: null,
      ...(isKnown &&
        about.scheme && {
          system: about.system,
          hamiltonian: null,
          region: null,
          data: null,
          h: `${about.h}`,
          scheme,
        }),
      ...(about.hamiltonian !== null &&
        about.scheme && {
          hamiltonian: about.hamiltonian,
          region: about.region,
          angles: about.angles.join(",") || null,
          data: null,
          h: `${about.h}`,
          scheme,
        }),
    };
  }

  #change(patch: Patch): void {
    const retrains = TRAINING_NAMES.some((name) => name in patch);
    applyPatch(this, retrains ? { ...this.#settingsOfOpened(), ...patch } : patch);
    // Choosing the settings that the attributes had all along must still replace an opened model.
    if (retrains && this.#state.opened) this.#answered = undefined;
  }

  #setPaused(isPaused: boolean): void {
    this.#session.setPaused(isPaused);
    this.#update();
  }

  #staging(): Staging {
    const { options, about } = this.#state;
    const { view = "overview", order = "auto", start, plane = 1, pairs = false } = options;
    return {
      ...{ order, pairs, plane: plane - 1, with_mechanism: hasMechanismBeside(this.#state) },
      view: view === "overview" ? "phase-portrait" : view,
      // A start that was chosen for another system says nothing about an opened model.
      start: this.#state.opened && start?.length !== about?.coordinates.length ? undefined : start,
    };
  }

  #fail(kind: keyof State["faults"], error: unknown): void {
    const message = (this.#state.faults[kind] = messageOf(error));
    this.#update();
    this.#emit("shnn-error", { message });
  }

  #update(changes: Partial<State> = {}): void {
    const { isBusy, isPaused, deviceNote } = this.#session;
    Object.assign(this.#state, changes, { isBusy, isPaused, deviceNote });
    this.#layout.update(this.#state);
  }

  #emit(type: keyof ShnnEvents, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}
