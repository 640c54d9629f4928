// The few controls beside the figure.

import { SCHEMES } from "./attributes";
import { button, checkbox, field, make, select, setItems, setText } from "./dom";
import type { Messages } from "./messages";
import type { Actions, Part } from "./part";
import { FORMULA, solverPreset } from "./presets";
import { chosenSource, createSource } from "./source";
import { aboutOf, degreesOfFreedom, sceneOf, shownAttributes, storedOf } from "./state/describe";
import type { State } from "./state/state";
import { statusOf } from "./state/status";

type Group =
  "system" | "formula" | "h" | "noise" | "scheme" | "order" | "pairs" | "train" | "player" | "status";

/** These stay with the figure on a narrow screen. */
const MAIN: Group[] = ["formula", "h", "noise", "order", "player"];

class Slider {
  readonly input: HTMLInputElement;
  readonly #value = make("b", { "aria-hidden": "true" });
  readonly element: HTMLElement;

  constructor(label: string, range: [number, number, number], moved: (value: string) => void) {
    this.input = make("input", { type: "range" });
    this.setRange(...range);
    this.input.addEventListener("input", () => moved(this.input.value));
    this.element = make("label", { class: "field" }, make("span", {}, label, this.#value), this.input);
  }

  setRange(min: number, max: number, step: number): void {
    Object.assign(this.input, { min, max, step });
  }

  show(value: number | undefined, text = `${value ?? ""}`): void {
    if (value !== undefined) this.input.valueAsNumber = value;
    this.input.ariaValueText = text;
    setText(this.#value, text);
  }
}

/** With `controls="minimal"`, only those that change the view. */
export function shownGroups(state: State): Group[] {
  const { controls = "full", view, scheme } = state.options;
  if (controls === "none") return [];
  const isWatchable =
    state.run?.is_iterative === true ||
    (state.activity.kind === "training" && state.run?.is_instant === false);
  const player: Group[] = isWatchable ? ["player"] : [];
  const source = chosenSource(state);
  // A recording's spacing is chosen for it, in its own units.
  const isSimulated = shownAttributes(state).data === undefined && source !== "model";
  const data: Group[] = source === FORMULA ? ["formula", "h"] : isSimulated ? ["h"] : [];
  if (controls === "full")
    return ["system", ...data, "scheme", "order", "pairs", "train", ...player, "status"];
  if (view === "convergence") return isSimulated ? ["noise"] : [];
  const order: Group[] = view === "loss" || scheme === "forward-euler" || scheme === "exact" ? [] : ["order"];
  // Only the status says what the slower ways to train have cost.
  const status: Group[] = isWatchable || scheme === "exact" ? ["status"] : [];
  return [...data, ...order, ...player, ...status];
}

/** It offers only the orders that the models on show have. */
function createOrder(actions: Actions): Part {
  const slider = new Slider("Correction order", [1, 12, 1], (order) => actions.change({ order }));
  const [auto, autoLabel] = checkbox("Choose the order for me", (isOn) =>
    actions.change({ order: isOn ? null : slider.input.value }),
  );

  function update(state: State): void {
    const { options, figure } = state;
    const scene = sceneOf(state);
    auto.checked = (options.order ?? "auto") === "auto";
    const [first, second, last] = [scene?.orders[0], scene?.orders[1], scene?.orders.at(-1)];
    const hasOrders = first !== undefined && second !== undefined && last !== undefined;
    slider.input.disabled = auto.disabled = scene ? !hasOrders : state.activity.kind === "failed";
    if (!scene) return slider.show(Number(options.order) || undefined);
    if (!hasOrders) return slider.show(1, "none");
    slider.setRange(first, last, second - first);
    if (options.order === "raw") slider.show(first, "none");
    else if (!auto.checked) slider.show(scene.orders.find((order) => order >= Number(options.order)));
    else if (figure.kind !== "drawn" || !figure.pending.includes("order")) slider.show(scene.order);
  }

  return { element: make("div", {}, slider.element, autoLabel), update };
}

const row = (...buttons: HTMLElement[]): HTMLElement => make("div", { class: "buttons" }, ...buttons);

function createPlayer(actions: Actions): Part {
  let seed = 0;
  const pause = button("Pause", () => actions.send({ type: "toggle-pause" }));
  const step = button("Step", () => actions.send({ type: "step" }));
  const reset = button("Reset", () => actions.send({ type: "reset" }));
  const reseed = button("New seed", () => actions.change({ seed: `${seed + 1}` }));
  const progress = make("progress", { "aria-label": "Training" });

  function update(state: State): void {
    const { activity, fit, ticket } = state;
    const isTraining = activity.kind === "training";
    seed = state.options.seed ?? 0;
    setText(pause, isTraining && !activity.isPaused ? "Pause" : "Play");
    step.disabled = !isTraining;
    progress.value = activity.kind === "trained" ? 1 : fit?.ticket === ticket ? (fit.step?.fraction ?? 0) : 0;
  }

  return { element: make("div", { class: "player" }, row(pause, step, reset, reseed), progress), update };
}

function createStatus(): Part {
  const [verdict, warnings, facts] = [
    make("p", { class: "verdict" }),
    make("ul", { class: "warnings" }),
    make("p"),
  ];

  function update(state: State): void {
    const status = statusOf(state);
    setText(verdict, status.verdict && `${status.verdict} `);
    setItems(warnings, status.warnings);
    setText(facts, status.facts);
  }

  return { element: make("div", { class: "status" }, verdict, warnings, facts), update };
}

export function createControls(actions: Actions, messages: Messages, browse: () => void): Part {
  let isWatching = false;
  const source = createSource(actions, messages, browse);
  const [order, player, status] = [createOrder(actions), createPlayer(actions), createStatus()];
  const scheme = select(SCHEMES, (value) => actions.change({ scheme: value }));
  const h = new Slider("Time between snapshots h", [0.05, 2, 0.01], (value) => actions.change({ h: value }));
  const noise = new Slider("Noise on the snapshots", [0, 0.02, 0.001], (value) =>
    actions.change({ noise: value }),
  );
  const [pairs, pairsLabel] = checkbox("Show training pairs", (isOn) =>
    actions.change({ pairs: isOn ? "on" : null }),
  );
  const watch = button("", () => actions.change(solverPreset(isWatching ? "auto" : "adamw", 1)));

  const groups: Record<Group, HTMLElement> = {
    system: source.system,
    formula: source.formula,
    h: h.element,
    noise: noise.element,
    scheme: field("Scheme in the loss", scheme),
    order: order.element,
    pairs: pairsLabel,
    train: row(
      button("Train", () => actions.send({ type: "train", by: "reader" }), "primary"),
      watch,
    ),
    player: player.element,
    status: status.element,
  };
  for (const name of MAIN) groups[name].classList.add("near");

  function update(state: State): void {
    const shown = shownGroups(state);
    for (const [name, group] of Object.entries(groups)) group.hidden = !shown.includes(name as Group);
    for (const part of [source, order, player, status]) part.update(state);
    const [attributes, about, { run }] = [shownAttributes(state), aboutOf(state), state];
    const lacksData = attributes.model !== undefined;
    scheme.value = attributes.scheme ?? about?.scheme ?? run?.scheme ?? "midpoint";
    scheme.disabled = lacksData;
    h.show(Number(attributes.h) || (about?.h ?? run?.h ?? undefined));
    noise.show(Number(attributes.noise ?? 0));
    pairs.checked = state.options.pairs ?? false;
    pairs.disabled = (storedOf(state)?.kind ?? "run") !== "run";
    isWatching = run?.is_iterative ?? false;
    watch.hidden = degreesOfFreedom(state) !== 1 || lacksData;
    setText(watch, isWatching ? "Solve at once" : "Watch it learn");
  }

  return { element: make("div", { class: "controls" }, ...Object.values(groups)), update };
}
