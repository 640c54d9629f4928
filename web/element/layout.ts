// The shadow tree: its parts, and how a state and a scene reach them.

import type { Staged } from "../engine/calls";
import { Clock } from "./clock";
import { createColumns } from "./columns";
import { createControls } from "./controls";
import { make } from "./dom";
import { stateText } from "./format";
import { describe, Legend } from "./legend";
import { Palette } from "./look";
import { createMore } from "./more";
import { Plate, type PlateListener } from "./plate";
import type { Actions, State } from "./state";
import frame from "./styles/frame.css?inline";
import sources from "./styles/sources.css?inline";
import widgets from "./styles/widgets.css?inline";
import { createTabs } from "./tabs";
import { createToolbar } from "./toolbar";

const DRAG_HINT = "Drag a mass to start again.";
const CLICK_HINT = "Click to start an orbit.";

let styles: CSSStyleSheet | undefined;

/** Unlike a `<style>` element, a constructed sheet passes any content security policy. */
function styleSheet(): CSSStyleSheet {
  if (!styles) (styles = new CSSStyleSheet()).replaceSync(frame + widgets + sources);
  return styles;
}

export function hasMechanismBeside({ options: { view = "overview", controls = "full" } }: State): boolean {
  return view === "overview" || (controls === "full" && view !== "mechanism");
}

export class Layout {
  readonly clock = new Clock((phase) => [this.#main, this.#beside].forEach((plate) => plate.animate(phase)));
  readonly element: HTMLElement;
  readonly browse: () => void;
  readonly #palette = new Palette(() => this.draw());
  readonly #legend = new Legend();
  readonly #main: Plate;
  readonly #beside: Plate;
  readonly #parts: { update: (state: State) => void }[];
  #hint = CLICK_HINT;

  constructor(root: ShadowRoot, actions: Actions) {
    const listener: PlateListener = {
      look: () => this.#palette.look,
      started: (state) => {
        this.clock.holdAt(0);
        actions.change({ start: stateText(state) });
      },
      released: () => this.clock.playUnasked(),
    };
    [this.#main, this.#beside] = [new Plate("main", listener), new Plate("beside", listener)];
    const [tabs, controls, more] = [createTabs(actions), createControls(actions), createMore(actions)];
    const toolbar = createToolbar(actions, () => ({ picture: this.#main.picture, phase: this.clock.phase }));
    const columns = createColumns(actions);
    this.#parts = [tabs, controls, more, toolbar, columns];
    this.browse = toolbar.browse;

    const stage = make("div", { class: "stage" }, tabs.element, this.#main.element);
    const side = make(
      "div",
      { class: "side" },
      this.#beside.element,
      this.clock.element,
      this.#legend.element,
    );
    const foot = make("div", { class: "foot" }, toolbar.element, more.element);
    this.element = make(
      "div",
      { class: "demo" },
      columns.element,
      stage,
      side,
      controls.element,
      foot,
      this.#palette.element,
    );
    root.adoptedStyleSheets = [styleSheet()];
    root.append(this.element);
    this.#takeDrops(actions);
    this.element.addEventListener("keydown", keepKeyInControl);
  }

  update(state: State): void {
    this.element.dataset.controls = state.options.controls ?? "full";
    this.element.classList.toggle("with-mechanism", hasMechanismBeside(state));
    this.#hint = state.options.view === "mechanism" ? DRAG_HINT : CLICK_HINT;
    this.clock.setLooping(state.options.autoplay ?? false);
    for (const part of this.#parts) part.update(state);
  }

  show({ scene, panels }: Staged): void {
    const summary = `${describe(scene.legend)} Orbits start at ${stateText(scene.start)}, momenta first.`;
    this.#legend.show(scene.legend);
    this.#legend.draw(this.#palette.look);
    this.#main.element.ariaBusy = `${scene.unfinished}`;
    this.#main.show(panels[0], summary, this.#hint);
    this.#beside.show(panels[1], summary, DRAG_HINT);
    this.clock.setDuration(this.#main.picture?.moves || this.#beside.picture?.moves ? scene.duration : 0);
  }

  /** Takes the figures away, and frees their memory. */
  clear(reason: string): void {
    this.#legend.show([]);
    for (const plate of [this.#main, this.#beside]) plate.show(undefined, reason, "");
    this.clock.setDuration(0);
  }

  draw(): void {
    this.#legend.draw(this.#palette.look);
    this.#main.draw();
    this.#beside.draw();
  }

  #takeDrops(actions: Actions): void {
    this.element.addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    this.element.addEventListener("drop", (event) => {
      const files = [...(event.dataTransfer?.files ?? [])];
      if (files.length === 0) return;
      event.preventDefault();
      actions.open(files);
    });
  }
}

/** A host cannot see into the shadow tree, so it would take keys that are meant for a control. */
function keepKeyInControl(event: KeyboardEvent): void {
  const target = event.target as Element;
  const isTyping = target.matches("input[type=text], select, dialog *");
  const isSliding = target.matches("input[type=range]") && /^(Arrow|Home|End)/.test(event.key);
  const isPressing = target.matches("button, summary, input") && [" ", "Enter"].includes(event.key);
  if (isTyping || isSliding || isPressing) event.stopPropagation();
}
