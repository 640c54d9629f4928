// The few controls beside the figure.

import { MAX_ORDER, type Options, SCHEMES } from "./attributes";
import { button, checkbox, field, make, select, setText } from "./dom";
import { solverPreset } from "./presets";
import { createSource, showsFormula } from "./source";
import { type Actions, degreesOfFreedom, type State } from "./state";
import { statusText } from "./status";

type Group =
  "system" | "formula" | "h" | "noise" | "scheme" | "order" | "pairs" | "train" | "player" | "status";

class Slider {
  readonly input: HTMLInputElement;
  readonly #value = make("b", { "aria-hidden": "true" });
  readonly element: HTMLElement;

  constructor(label: string, [min, max, step]: [number, number, number], moved: (value: string) => void) {
    this.input = make("input", { type: "range", min: `${min}`, max: `${max}`, step: `${step}` });
    this.input.addEventListener("input", () => moved(this.input.value));
    this.element = make("label", { class: "field" }, make("span", {}, label, this.#value), this.input);
  }

  show(value: number | undefined, text = `${value ?? ""}`): void {
    if (value !== undefined) this.input.valueAsNumber = value;
    this.input.ariaValueText = text;
    setText(this.#value, text);
  }
}

function isIterative({ solver, epochs, layers = 1 }: Options): boolean {
  return (
    solver === "lm" || solver === "adamw" || (solver !== "direct" && (epochs !== undefined || layers > 1))
  );
}

/** With `controls="minimal"`, only those that change the view. */
function shownGroups(state: State): Group[] {
  const { controls = "full", view, scheme } = state.options;
  const player: Group[] =
    isIterative(state.options) || (state.isBusy && degreesOfFreedom(state) > 1) ? ["player"] : [];
  if (controls === "none") return [];
  // A recording's spacing is chosen for it, in its own units.
  const data: Group[] = showsFormula(state)
    ? ["formula", "h"]
    : state.options.data === undefined
      ? ["h"]
      : [];
  if (controls === "full")
    return ["system", ...data, "scheme", "order", "pairs", "train", ...player, "status"];
  if (view === "convergence") return ["noise"];
  const order: Group[] = view === "loss" || scheme === "forward-euler" ? [] : ["order"];
  return [...data, ...order, ...player, ...(player.length > 0 ? (["status"] as const) : [])];
}

export function createControls(actions: Actions): { element: HTMLElement; update: (state: State) => void } {
  let current: State;
  const source = createSource(actions);
  const scheme = select(SCHEMES, (value) => actions.change({ scheme: value }));
  const h = new Slider("Time between snapshots h", [0.05, 1, 0.01], (value) => actions.change({ h: value }));
  const noise = new Slider("Noise on the snapshots", [0, 0.02, 0.001], (value) =>
    actions.change({ noise: value }),
  );
  const order = new Slider("Correction order", [1, MAX_ORDER, 1], (value) =>
    actions.change({ order: value }),
  );
  const [auto, autoLabel] = checkbox("Choose the order for me", (isOn) =>
    actions.change({ order: isOn ? null : order.input.value }),
  );
  const [pairs, pairsLabel] = checkbox("Show training pairs", (isOn) =>
    actions.change({ pairs: isOn ? "on" : null }),
  );

  const watch = (): void => actions.change(solverPreset("adamw", 1));
  const watchButton = button("Watch it learn", watch);
  const pause = button("Pause", () => actions.togglePause());
  const step = button("Step", () => actions.step());
  const reseed = (): void => actions.change({ seed: `${(current.options.seed ?? 0) + 1}` });
  const progress = make("progress", { "aria-label": "Training" });
  const status = make("p", { class: "status" });
  const row = (...buttons: HTMLElement[]): HTMLElement => make("div", { class: "buttons" }, ...buttons);

  const groups: Record<Group, HTMLElement> = {
    system: source.system,
    formula: source.formula,
    h: h.element,
    noise: noise.element,
    scheme: field("Scheme in the loss", scheme),
    order: make("div", {}, order.element, autoLabel),
    pairs: pairsLabel,
    train: row(
      button("Train", () => actions.train(), "primary"),
      watchButton,
    ),
    player: make(
      "div",
      { class: "player" },
      row(
        pause,
        step,
        button("Reset", () => actions.reset()),
        button("New seed", reseed),
      ),
      progress,
    ),
    status,
  };

  function update(state: State): void {
    current = state;
    const { options, about, opened, scene, isBusy, isPaused } = state;
    const shown = shownGroups(state);
    for (const [name, group] of Object.entries(groups)) group.hidden = !shown.includes(name as Group);
    const model = opened && !isBusy ? about : undefined;
    source.update(state);
    scheme.value = model && !options.compare ? (model.scheme ?? "") : (options.scheme ?? "midpoint");
    h.show(model?.h ?? options.h ?? about?.h);
    noise.show(options.noise ?? 0);
    auto.checked = (options.order ?? "auto") === "auto";
    const chosen = Number(options.order) || scene?.order;
    if (options.order === "raw") order.show(1, "none");
    else order.show(chosen, scene?.highest_order === 1 ? "none" : undefined);
    order.input.disabled = auto.disabled = scene?.highest_order === 1;
    pairs.checked = options.pairs ?? false;
    pairs.disabled = opened !== undefined;
    watchButton.hidden = degreesOfFreedom(state) > 1 || isIterative(options);
    setText(pause, isBusy && !isPaused ? "Pause" : "Play");
    step.disabled = !isBusy;
    progress.value = isBusy ? (state.step?.fraction ?? 0) : 1;
    setText(status, statusText(state));
  }

  return { element: make("div", { class: "controls" }, ...Object.values(groups)), update };
}
