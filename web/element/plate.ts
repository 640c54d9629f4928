// One figure on screen: a still canvas, a moving one over it, and the reader's pointer and keys.

import { type Look, Picture } from "../generated/cpu/shnn";
import { sharpen } from "./canvas";
import { make, setText } from "./dom";

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export const DRAG_HINT = "Drag a mass to start again.";
export const CLICK_HINT = "Click to start an orbit.";

export interface PlateListener {
  look(): Look;
  isPrinting(): boolean;
  /** The start that has been asked for, which the picture may not have caught up with. */
  start(): number[] | undefined;
  /** The reader has chosen where the orbits start, and may still be holding on. */
  started(state: Float64Array): void;
  released(): void;
}

export class Plate {
  readonly #still = make("canvas", { role: "img", "aria-label": "The figure is being prepared." });
  readonly #moving = make("canvas", { "aria-hidden": "true" });
  readonly #tip = make("div", { class: "tip", hidden: "" });
  readonly #caption = make("figcaption");
  readonly #frame = make("div", { class: "frame" }, this.#still, this.#moving, this.#tip);
  readonly element: HTMLElement;
  readonly #listener: PlateListener;
  #picture: Picture | undefined;
  #width = 0;
  #phase = 0;
  #isHeld = false;

  /** `overlay` lies over the figure. */
  constructor(className: string, listener: PlateListener, overlay?: HTMLElement) {
    if (overlay) this.#frame.append(overlay);
    this.element = make("figure", { class: className }, this.#frame, this.#caption);
    this.#listener = listener;
    new ResizeObserver(() => this.draw()).observe(this.#frame);
    this.#still.addEventListener("pointerdown", (event) => this.#press(event));
    this.#still.addEventListener("pointermove", (event) => this.#move(event));
    this.#still.addEventListener("pointerup", (event) => this.#release(event));
    this.#still.addEventListener("pointercancel", () => this.#release());
    this.#still.addEventListener(
      "pointerleave",
      (event) => (this.#tip.hidden ||= event.pointerType !== "touch"),
    );
    this.#still.addEventListener("mouseup", () => {
      // A click must not take the keys of a host, such as the arrows that turn its slides.
      if (!document.documentElement.hasAttribute("data-shnn-page")) this.#still.blur();
    });
    this.#still.addEventListener("keydown", (event) => this.#nudge(event));
  }

  get picture(): Picture | undefined {
    return this.#picture;
  }

  /** Shows a panel. Without one, the last pixels stay until `erase`. `summary` says what its title does not. */
  show(panel: Uint8Array | undefined, summary: string, hint: string): void {
    this.#picture?.free();
    const picture = (this.#picture = panel && new Picture(panel));
    const canStart = picture?.hasHandle ?? false;
    setText(this.#caption, picture ? `${picture.title}. ${canStart ? hint : ""}` : "");
    const keys = canStart
      ? ` The arrow keys${this.#isInSlides() ? ", with Shift," : ""} move the start.`
      : "";
    this.#still.ariaLabel = picture ? `${picture.title}. ${summary}${keys}` : summary;
    this.#still.classList.toggle("handle", canStart);
    this.#still.classList.toggle("mechanism", hint === DRAG_HINT);
    if (canStart) this.#still.tabIndex = 0;
    else this.#still.removeAttribute("tabindex");
    this.#tip.hidden = true;
    this.draw();
  }

  erase(): void {
    for (const canvas of [this.#still, this.#moving]) canvas.getContext("2d")?.reset();
  }

  draw(): void {
    if (!this.#picture) return;
    sharpen(this.#moving);
    this.#width = sharpen(this.#still);
    if (this.#width === 0) return;
    this.#picture.draw(this.#still, this.#width, this.#listener.look());
    this.#picture.animate(this.#moving, this.#width, this.#phase);
    // Chrome prints the cleared parts of the upper canvas as white, so paper gets the lower one alone.
    const context = this.#listener.isPrinting() ? this.#still.getContext("2d") : null;
    context?.resetTransform();
    context?.drawImage(this.#moving, 0, 0);
  }

  animate(phase: number): void {
    this.#phase = phase;
    if (this.#width > 0 && this.#picture?.moves) this.#picture.animate(this.#moving, this.#width, phase);
  }

  /** In the canvas's own pixels, whatever transform the host has put on it. */
  #place({ clientX, clientY }: PointerEvent): [number, number] {
    const box = this.#still.getBoundingClientRect();
    const scale = this.#width / box.width;
    return [(clientX - box.left) * scale, (clientY - box.top) * scale];
  }

  #startAt(event: PointerEvent): void {
    const state = this.#picture?.startAt(...this.#place(event));
    if (state) this.#listener.started(state);
  }

  /** A finger on a portrait may be scrolling the page. On a mechanism it drags a mass, in any direction. */
  #mayBeScrolling({ pointerType }: PointerEvent): boolean {
    return pointerType === "touch" && !this.#still.classList.contains("mechanism");
  }

  #isInSlides(): boolean {
    return (this.element.getRootNode() as ShadowRoot).host.closest(".reveal") !== null;
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0 || !this.#picture?.startAt(...this.#place(event))) return this.#read(event);
    this.#isHeld = true;
    this.#still.setPointerCapture(event.pointerId);
    if (!this.#mayBeScrolling(event)) this.#startAt(event);
  }

  #move(event: PointerEvent): void {
    if (!this.#isHeld) this.#read(event);
    else if (!this.#mayBeScrolling(event) || Math.abs(event.movementX) > Math.abs(event.movementY))
      this.#startAt(event);
  }

  #release(event?: PointerEvent): void {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    if (event) this.#startAt(event);
    this.#listener.released();
  }

  #nudge(event: KeyboardEvent): void {
    const presses = ARROWS[event.key];
    const isHosts = event.altKey || event.ctrlKey || event.metaKey || (this.#isInSlides() && !event.shiftKey);
    if (!presses || isHosts) return;
    const from = this.#listener.start();
    const state = this.#picture?.nudged(...presses, from && Float64Array.from(from));
    if (!state) return;
    event.preventDefault();
    event.stopPropagation();
    this.#listener.started(state);
    this.#listener.released();
  }

  #read(event: PointerEvent): void {
    const [x, y] = this.#place(event);
    const text = this.#picture?.read(x, y);
    this.#tip.hidden = text === undefined;
    setText(this.#tip, text ?? "");
    const { offsetWidth, offsetHeight } = this.#tip;
    const left = Math.max(0, Math.min(x + 14, this.#width - offsetWidth));
    this.#tip.style.translate = `${left}px ${y > offsetHeight + 14 ? y - offsetHeight - 14 : y + 18}px`;
  }
}
