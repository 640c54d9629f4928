import type { ShnnDemoElement, ShnnEvents } from "../api/element";
import type { Order, Values } from "../api/index";
import type { Bytes } from "../bytes";
import { readSaved, SAVED } from "../embed/saved";
import { energiesOf, fieldsOf } from "../engine/values";
import { superseded } from "../errors";
import type { Evaluation, Report } from "../generated/cpu/shnn";
import { applyPatch, areEqual, type Attributes, collect, difference, NAMES, problemText } from "./attributes";
import { type FileSource, nameOf } from "./files";
import { Intake } from "./intake";
import { Layout } from "./layout";
import { watchPrinting } from "./print";
import { Session, type Store } from "./session";
import { announcements } from "./state/announcements";
import { isLearning, linkOf, openedFile, sceneRequestOf } from "./state/describe";
import type { DemoEvent } from "./state/events";
import { reduce } from "./state/reducer";
import { isAtRest, isSettled } from "./state/schedule";
import { INITIAL, type Offer, type State } from "./state/state";
import { watchVisibility } from "./visibility";
import { Watchers } from "./watchers";

/** `<shnn-demo>`: attributes in, a trained and drawn model out. */
export class ShnnDemo extends HTMLElement implements ShnnDemoElement {
  static readonly observedAttributes = NAMES;

  /** Set by a page of our own, whose address follows the demo. */
  onLinkChange: ((link: Attributes) => void) | undefined;

  #state = INITIAL;
  /** The latest request whose model the host has been told of. */
  #announced = 0;
  readonly #layout: Layout;
  readonly #session: Session;
  readonly #intake: Intake;
  readonly #watchers = new Watchers();
  #connection: AbortController | undefined;

  constructor() {
    super();
    const current = (): State => this.#state;
    const store: Store = {
      get state() {
        return current();
      },
      dispatch: (event) => this.#dispatch(event),
    };
    this.#session = new Session(store);
    this.#intake = new Intake(store, this.#session);
    this.#layout = new Layout(this.attachShadow({ mode: "open" }), {
      send: (command) => this.#command(command),
      change: (patch) => this.#command({ type: "changed", patch }),
      open: (files) => this.open(files),
      snapshot: () => this.#snapshot(),
    });
  }

  async train(): Promise<Report> {
    this.#readAttributes();
    const [problem] = this.#state.problems;
    if (problem) throw new Error(problemText(problem));
    this.#dispatch({ type: "train", by: "script" });
    const { activity } = await this.#until(isSettled);
    if (activity.kind === "failed") throw new Error(activity.fault.message);
    if (activity.kind !== "trained") throw superseded();
    return activity.result.report;
  }

  async load(source: FileSource): Promise<void> {
    const offer: Offer = { from: "script", sources: [source], name: nameOf(source) };
    this.#command({ type: "offered", offer });
    const { ticket } = this.#state;
    // The file is accepted or refused as its offer ends, and then opened under the next ticket.
    const isOpening = (state: State): boolean =>
      state.ticket === ticket + 1 && openedFile(state) !== undefined;
    const state = await this.#until((now) => now.offer !== offer && (!isOpening(now) || isSettled(now)));
    if (state.refusal !== undefined) throw new Error(state.refusal);
    if (state.activity.kind === "failed") throw new Error(state.activity.fault.message);
    if (!isOpening(state)) throw superseded();
  }

  async exportModel(): Promise<Uint8Array> {
    const [file = new Uint8Array()] = await this.#ask(isAtRest, () => this.#session.engine.call("save"));
    return file;
  }

  async energy(points: number[][], order?: Order): Promise<Values<number>> {
    return energiesOf(await this.#evaluate(points, order));
  }

  async field(points: number[][], order?: Order): Promise<Values<number[]>> {
    return fieldsOf(await this.#evaluate(points, order));
  }

  /** Takes a reader's files, which are a model or tables. */
  open(files: File[]): void {
    const name = files.map((file) => file.name).join(", ");
    this.#command({ type: "offered", offer: { from: "reader", sources: files, name } });
    // The file may have been dropped or chosen far from where its outcome is shown.
    this.#layout.reveal();
  }

  connectedCallback(): void {
    const { signal } = (this.#connection = new AbortController());
    watchVisibility(this, signal, (isVisible) => this.#dispatch({ type: "visibility", isVisible }));
    watchPrinting(() => this.#state, this.#layout, signal);
    // Zooming changes the pixel ratio, and a slide deck its scale, with no change of size.
    addEventListener("resize", () => requestAnimationFrame(() => this.#layout.draw()), { signal });
    this.attributeChangedCallback();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#watchers.rejectAll();
      this.#dispatch({ type: "visibility", isVisible: false });
      this.#intake.stop();
      this.#session.close();
    });
  }

  attributeChangedCallback(): void {
    // Once for all the attributes that change together.
    queueMicrotask(() => this.isConnected && this.#readAttributes());
  }

  #readAttributes(): void {
    const attributes = collect((name) => this.getAttribute(name));
    const saved = this.#state.activity.kind === "idle" ? readSaved(this.getAttribute(SAVED)) : undefined;
    this.#dispatch({ type: "attributes-set", attributes, saved });
  }

  /** A command comes after any attributes that were set before it. */
  #command(event: DemoEvent): void {
    this.#readAttributes();
    this.#dispatch(event);
  }

  #dispatch(event: DemoEvent): void {
    const before = this.#state;
    const state = (this.#state = reduce(before, event));
    if (state === before) return;
    const written = event.type === "attributes-set" ? event.attributes : before.attributes;
    applyPatch(this, difference(written, state.attributes));
    this.#layout.update(state);
    const link = linkOf(state);
    // An address that the demo has only just read is left as it is, unless the demo has corrected it.
    const isNew = before.activity.kind !== "idle" && !areEqual(linkOf(before), link);
    if (isNew || !areEqual(written, state.attributes)) this.onLinkChange?.(link);

    const events = announcements(before, state, this.#announced);
    if (isSettled(state)) this.#announced = state.ticket;
    // Listeners may change the demo, so they hear of this state only after it is whole.
    queueMicrotask(() => {
      for (const { type, detail } of events) this.#emit(type, detail);
      this.#intake.follow();
      this.#session.follow();
    });
    this.#watchers.tell(state);
  }

  /** Works, even off screen, until a state passes `test`. Removing the element ends the wait. */
  #until(test: (state: State) => boolean): Promise<State> {
    this.#dispatch({ type: "waiters", change: 1 });
    return this.#watchers
      .until(this.#state, test)
      .finally(() => this.#dispatch({ type: "waiters", change: -1 }));
  }

  /** Asks the engine about the model that the attributes describe, as soon as that `isReady`. */
  async #ask<Value>(isReady: (state: State) => boolean, question: () => Promise<Value>): Promise<Value> {
    for (;;) {
      this.#readAttributes();
      const { activity, ticket } = await this.#until(isReady);
      if (activity.kind === "failed") throw new Error(activity.fault.message);
      const answer = await question();
      // Another model may have gone on show in between.
      if (this.#state.shown?.ticket === ticket) return answer;
    }
  }

  #evaluate(points: number[][], order: Order | undefined): Promise<Evaluation> {
    const chosen = (): string => `${order ?? sceneRequestOf(this.#state).order}`;
    return this.#ask(isAtRest, () => this.#session.engine.call("evaluate", points, chosen()));
  }

  /** The files of the models on show, which may still be learning, with the state that shows them. */
  async #snapshot(): Promise<{ state: State; files: Bytes[] }> {
    const files = await this.#ask(
      (state) => isSettled(state) || isLearning(state),
      () => this.#session.engine.call("save"),
    );
    return { state: this.#state, files };
  }

  #emit(type: keyof ShnnEvents, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}
