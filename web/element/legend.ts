// The series of a figure, each with its error.

import { drawSample, type Entry, type Look } from "../generated/cpu/shnn";
import { sharpen } from "./canvas";
import { make } from "./dom";
import { scientific } from "./format";

/** The bars run over this many powers of ten, up to an error of 1. */
const DECADES = 8;

function row(
  { name, detail, eps_h, is_pending, has_diverged }: Entry,
  sample: HTMLCanvasElement,
): HTMLElement {
  const small = make("small", {}, detail, ...(has_diverged ? [" ", make("strong", {}, "diverged")] : []));
  const item = make("li", {}, sample, make("span", { class: "name" }, `${name} `, small));
  if (eps_h !== null) {
    const bar = make("i");
    bar.style.width = `${100 * Math.min(1, Math.max(0.02, 1 + Math.log10(eps_h) / DECADES))}%`;
    item.append(
      make("span", { class: "score" }, make("data", { value: `${eps_h}` }, scientific(eps_h)), bar),
    );
  } else if (is_pending) {
    item.append(make("span", { class: "score", title: "Being measured" }, "…"));
  }
  return item;
}

export function describe(entries: Entry[]): string {
  const one = ({ label, eps_h }: Entry): string =>
    eps_h === null ? label : `${label}, with a mean error in H of ${eps_h.toPrecision(2)}`;
  return `It shows: ${entries.map(one).join("; ")}.`;
}

export class Legend {
  readonly #heading = make("p", { hidden: "" }, "mean error of H, ε", make("sub", {}, "H"));
  readonly #list = make("ul");
  readonly element = make("div", { class: "legend" }, this.#heading, this.#list);
  #samples: [HTMLCanvasElement, Entry["role"]][] = [];

  show(entries: Entry[]): void {
    this.#samples = [];
    const rows = entries.map((entry) => {
      const sample = make("canvas", { "aria-hidden": "true" });
      this.#samples.push([sample, entry.role]);
      return row(entry, sample);
    });
    this.#heading.hidden = entries.every((entry) => entry.eps_h === null && !entry.is_pending);
    this.#list.replaceChildren(...rows);
  }

  draw(look: Look): void {
    for (const [sample, role] of this.#samples) {
      const width = sharpen(sample);
      if (width > 0) drawSample(sample, width, role, look);
    }
  }
}
