// Reads the colours that CSS has settled on, for drawing on a canvas.

import type { Colour, Look } from "../generated/cpu/shnn";
import { make } from "./dom";

const METHODS = [
  "truth",
  "forward-euler",
  "symplectic-euler",
  "symplectic-euler-corrected",
  "midpoint",
  "midpoint-corrected",
  "exact",
  "unstructured",
];

/** Any CSS colour as red, green, blue and opacity. */
function resolve(colour: string): [Colour, number] {
  // Mixing makes the browser state it in sRGB. A canvas would too, but privacy settings blur that.
  const [red = 0, green = 0, blue = 0, opacity = 1] = (colour.match(/-?[\d.]+(e-?\d+)?/g) ?? []).map(Number);
  const byte = (share: number): number => Math.round(255 * Math.min(1, Math.max(0, share)));
  return [[byte(red), byte(green), byte(blue)], opacity];
}

export class Palette {
  readonly element = make("div", { class: "palette" });
  readonly #probes = new Map<string, HTMLElement>();

  /** `changed` is called when a variable or the colour scheme changes one of the colours. */
  constructor(changed: () => void) {
    for (const name of ["background", "ink", "muted", "rule"]) this.#add(name, `var(--${name})`);
    for (const name of METHODS) this.#add(name, `var(--shnn-${name}, transparent)`);
    // The probes have a transition, which is the only notice that CSS gives.
    let frame = 0;
    this.element.addEventListener("transitionend", () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(changed);
    });
  }

  get look(): Look {
    const read = (name: string): [Colour, number] =>
      resolve(getComputedStyle(this.#probes.get(name) ?? this.element).color);
    const chosen = METHODS.filter((name) => read(name)[1] > 0);
    return {
      background: read("background")[0],
      ink: read("ink")[0],
      muted: read("muted")[0],
      rule: read("rule")[0],
      font: getComputedStyle(this.element).fontFamily,
      methods: chosen.map((name) => [name, read(name)[0]]),
    };
  }

  #add(name: string, colour: string): void {
    const probe = make("i");
    probe.style.color = `color-mix(in srgb, ${colour}, ${colour})`;
    this.#probes.set(name, probe);
    this.element.append(probe);
  }
}
