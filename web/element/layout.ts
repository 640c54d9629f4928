// The shadow tree: its parts, and how a state reaches them.

import { createEmbedDialog } from "../embed/dialog";
import { createColumns } from "./columns";
import { createControls } from "./controls";
import { make } from "./dom";
import { takeDrops } from "./drops";
import { Figures } from "./figures";
import { Messages } from "./messages";
import { createMore } from "./more";
import type { Actions, Part } from "./part";
import { hasMechanismBeside } from "./state/describe";
import type { State } from "./state/state";
import frame from "./styles/frame.css?inline";
import sources from "./styles/sources.css?inline";
import widgets from "./styles/widgets.css?inline";
import { createTabs } from "./tabs";
import { createToolbar } from "./toolbar";

let styles: CSSStyleSheet | undefined;

/** Unlike a `<style>` element, a constructed sheet passes any content security policy. */
function styleSheet(): CSSStyleSheet {
  if (!styles) (styles = new CSSStyleSheet()).replaceSync(frame + widgets + sources);
  return styles;
}

export class Layout {
  readonly #element: HTMLElement;
  readonly #stage: HTMLElement;
  readonly #figures: Figures;
  readonly #messages = new Messages();
  readonly #parts: Pick<Part, "update">[];

  constructor(root: ShadowRoot, actions: Actions) {
    const [figures, messages] = [
      (this.#figures = new Figures(actions, this.#messages.reason)),
      this.#messages,
    ];
    const embed = createEmbedDialog(actions, () => this.#element);
    const toolbar = createToolbar(actions, embed.show, () => ({
      picture: figures.main.picture,
      phase: figures.clock.phase,
    }));
    const [tabs, columns, more] = [
      createTabs(actions),
      createColumns(actions, messages),
      createMore(actions, messages),
    ];
    const controls = createControls(actions, messages, toolbar.browse);
    this.#parts = [tabs, controls, more, toolbar, columns, embed];

    const figure = make("div", {}, messages.notice, figures.main.element);
    this.#stage = make("div", { class: "stage" }, tabs.element, figure);
    const side = make(
      "div",
      { class: "side" },
      figures.beside.element,
      figures.clock.element,
      figures.legend.element,
    );
    const foot = make("div", { class: "foot" }, toolbar.element, more.element);
    const parts = [columns.element, this.#stage, side, controls.element, foot, figures.palette.element];
    this.#element = make("div", { class: "demo" }, ...parts);
    root.adoptedStyleSheets = [styleSheet()];
    root.append(this.#element);
    takeDrops(this.#element, (files) => actions.open(files));
    this.#element.addEventListener("keydown", keepKeyInControl);
  }

  update(state: State): void {
    this.#element.dataset.controls = state.options.controls ?? "full";
    this.#element.classList.toggle("with-mechanism", hasMechanismBeside(state));
    for (const part of this.#parts) part.update(state);
    this.#messages.update(state);
    this.#figures.update(state);
  }

  setPrinting(isPrinting: boolean): void {
    this.#figures.setPrinting(isPrinting);
  }

  draw(): void {
    this.#figures.draw();
  }

  /** Brings the top of the demo, where the outcome of a file is shown, into view. */
  reveal(): void {
    const isAbove = this.#element.getBoundingClientRect().top < 0;
    const isBelow = this.#stage.getBoundingClientRect().top > 0.75 * innerHeight;
    if (isAbove || isBelow) this.#element.scrollIntoView();
  }
}

/** A host cannot see into the shadow tree, so it would take keys that are meant for a control. */
function keepKeyInControl(event: KeyboardEvent): void {
  const target = event.target as Element;
  const isTyping = target.matches("input[type=text], textarea, select, dialog *");
  const isSliding = target.matches("input[type=range]") && /^(Arrow|Home|End)/.test(event.key);
  const isPressing = target.matches("button, summary, input") && [" ", "Enter"].includes(event.key);
  if (isTyping || isSliding || isPressing) event.stopPropagation();
}
