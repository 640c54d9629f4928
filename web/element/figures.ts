// The figures, their legend and their clock. What is out of date, or unfinished, is shown as such.

import { Clock } from "./clock";
import { make, setText } from "./dom";
import { stateText } from "./format";
import { describe, Legend } from "./legend";
import { Palette } from "./look";
import type { Actions } from "./part";
import { CLICK_HINT, DRAG_HINT, Plate, type PlateListener } from "./plate";
import { isFigureCurrent, isFigureWhole, sceneOf } from "./state/describe";
import type { Figure, State } from "./state/state";
import { faultOf, progressOf } from "./state/status";

/** A figure that is replaced sooner than this, as under a moving slider, need not fade first. */
const FADE_AFTER_MS = 300;

export class Figures {
  readonly clock = new Clock((phase) => [this.main, this.beside].forEach((plate) => plate.animate(phase)));
  readonly palette = new Palette(() => this.draw());
  readonly legend = new Legend();
  readonly main: Plate;
  readonly beside: Plate;
  readonly #progressText = make("span");
  readonly #bar = make("progress", { "aria-label": "Progress" });
  readonly #progress = make("div", { class: "working" }, this.#progressText, this.#bar);
  #state: State | undefined;
  #fading: number | undefined;
  #isPrinting = false;

  /** `reason` says why there is no figure. */
  constructor(actions: Actions, reason: HTMLElement) {
    const listener: PlateListener = {
      look: () => this.palette.look,
      isPrinting: () => this.#isPrinting,
      start: () => {
        const [asked, drawn] = [this.#state?.options.start, this.#state && sceneOf(this.#state)?.start];
        return asked?.length === drawn?.length ? asked : undefined;
      },
      started: (state) => {
        this.clock.holdAt(0);
        actions.change({ start: stateText(state) });
      },
      released: () => this.clock.playUnasked(),
    };
    this.main = new Plate("main", listener, make("div", { class: "overlay" }, this.#progress, reason));
    this.beside = new Plate("beside", listener);
  }

  update(state: State): void {
    const { figure } = state;
    const last = this.#state?.figure;
    this.#state = state;
    const isNew =
      figure.kind === "drawn" ? last?.kind !== "drawn" || last.scene !== figure.scene : figure !== last;
    if (isNew) this.#show(figure);
    this.#fade(figure.kind === "withdrawn" || (figure.kind === "drawn" && !isFigureCurrent(state)), isNew);

    const [progress, fault] = [progressOf(state), faultOf(state)];
    this.main.element.ariaBusy = `${!fault && !isFigureWhole(state)}`;
    this.#progress.hidden = !progress;
    setText(this.#progressText, progress?.text ?? "");
    if (progress?.fraction == null) this.#bar.removeAttribute("value");
    else this.#bar.value = progress.fraction;
    // A bar that moves by itself would keep a paused or unseen demo painting.
    this.#bar.hidden = !state.isVisible || (state.activity.kind === "training" && state.activity.isPaused);
    this.clock.setLooping(state.options.autoplay ?? false);
    this.clock.setVisible(state.isVisible);
  }

  setPrinting(isPrinting: boolean): void {
    this.#isPrinting = isPrinting;
    this.draw();
  }

  draw(): void {
    this.legend.draw(this.palette.look);
    for (const plate of [this.main, this.beside]) plate.draw();
  }

  #show(figure: Figure): void {
    if (figure.kind !== "drawn") {
      this.legend.show([]);
      for (const plate of [this.main, this.beside]) {
        plate.show(undefined, "There is no figure yet.", "");
        if (figure.kind !== "withdrawn") plate.erase();
      }
      return this.clock.setDuration(0);
    }
    const { scene, panels, request } = figure;
    const summary = `${describe(scene.legend)} Orbits start at ${stateText(scene.start)}, momenta first.`;
    this.legend.show(scene.legend);
    this.legend.draw(this.palette.look);
    this.main.show(panels[0], summary, request.view === "mechanism" ? DRAG_HINT : CLICK_HINT);
    this.beside.show(panels[1], summary, DRAG_HINT);
    if (!panels[1]) this.beside.erase();
    this.clock.setDuration(this.main.picture?.moves || this.beside.picture?.moves ? scene.duration : 0);
  }

  #fade(isStale: boolean, isNew: boolean): void {
    const set = (isFaded: boolean): void => {
      for (const { element } of [this.main, this.beside, this.legend])
        element.classList.toggle("stale", isFaded);
    };
    if (this.#state?.figure.kind === "withdrawn") return set(true);
    if (!isStale || isNew) {
      clearTimeout(this.#fading);
      this.#fading = undefined;
      set(false);
    }
    if (isStale) this.#fading ??= setTimeout(() => set(true), FADE_AFTER_MS);
  }
}
