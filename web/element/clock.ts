// The time along the orbits, and its controls. It asks for frames only while something moves.

import { button, make, setText } from "./dom";

/** How long the whole of an orbit takes to play. */
const PASS_MS = 22_000;

export class Clock {
  readonly #toggle = button("", () => this.#setPlaying(!this.#isPlaying), "icon");
  readonly #slider = make("input", {
    type: "range",
    min: "0",
    max: "1",
    step: "0.002",
    value: "0",
    "aria-label": "Time",
  });
  readonly #time = make("span");
  readonly element = make("div", { class: "clock", hidden: "" }, this.#toggle, this.#slider, this.#time);
  readonly #tick: (phase: number) => void;
  #phase = 0;
  #duration = 0;
  #isPlaying = false;
  #isVisible = false;
  #loops = false;
  #frame = 0;

  /** `tick` is given the share of the orbits' time that has passed. */
  constructor(tick: (phase: number) => void) {
    this.#tick = tick;
    this.#slider.addEventListener("input", () => this.holdAt(this.#slider.valueAsNumber));
    this.#setPlaying(false);
  }

  get phase(): number {
    return this.#phase;
  }

  /** A duration of 0 means that nothing moves. */
  setDuration(duration: number): void {
    if (duration === this.#duration) return;
    this.#duration = duration;
    this.element.hidden = duration === 0;
    this.#show(this.#phase);
    this.#schedule();
  }

  setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
    this.#schedule();
  }

  setLooping(loops: boolean): void {
    if (loops === this.#loops) return;
    this.#loops = loops;
    if (loops) this.playUnasked();
    else this.#setPlaying(false);
  }

  holdAt(phase: number): void {
    this.#setPlaying(false);
    this.#show(phase);
  }

  /** Plays, unless the reader wants no motion that they did not start with the button. */
  playUnasked(): void {
    this.#setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#toggle.ariaLabel = isPlaying ? "Pause the motion" : "Play the motion";
    this.#toggle.classList.toggle("playing", isPlaying);
    if (isPlaying && this.#phase === 1) this.#phase = 0;
    this.#schedule();
  }

  #schedule(last?: number): void {
    cancelAnimationFrame(this.#frame);
    if (!this.#isPlaying || !this.#isVisible || this.#duration === 0) return;
    this.#frame = requestAnimationFrame((now) => {
      const phase = this.#phase + (now - (last ?? now)) / PASS_MS;
      if (phase >= 1 && !this.#loops) return this.holdAt(1);
      this.#show(phase % 1);
      this.#schedule(now);
    });
  }

  #show(phase: number): void {
    this.#phase = phase;
    const time = `t = ${(phase * this.#duration).toFixed(0)}`;
    this.#slider.valueAsNumber = phase;
    this.#slider.ariaValueText = time;
    setText(this.#time, time);
    this.#tick(phase);
  }
}
