// Puts each message beside the control that it concerns, or else at the figure.

import { type Name, problemText } from "./attributes";
import { make } from "./dom";
import type { State } from "./state/state";
import { faultOf } from "./state/status";

/** The characters shown on each side of a fault in a formula. With them, it fits the narrowest column. */
const CONTEXT = 11;

interface Message {
  text: string;
  pointer?: string | undefined;
}

/** The part of `formula` round a character, over a caret. */
function pointerInto(formula: string, at: number): string {
  const characters = Array.from(formula.replace(/\s/g, " "));
  const first = Math.max(0, Math.min(at - CONTEXT, characters.length - 2 * CONTEXT));
  const end = first + 2 * CONTEXT + 1;
  const [before, after] = [first > 0 ? "…" : "", end < characters.length ? "…" : ""];
  return `${before}${characters.slice(first, end).join("")}${after}\n${" ".repeat(before.length + at - first)}^`;
}

function show(alert: HTMLElement, messages: Message[]): void {
  const text = messages.map((message) => message.text).join(" ");
  const pointer = messages.find((message) => message.pointer)?.pointer;
  alert.hidden = messages.length === 0;
  if (alert.textContent !== text + (pointer ?? ""))
    alert.replaceChildren(text, ...(pointer ? [make("samp", {}, pointer)] : []));
}

export class Messages {
  /** Above the figure, for those that concern no control on screen. */
  readonly notice = make("p", { role: "alert", class: "notice", hidden: "" });
  /** In place of the figure. It repeats a fault that is at a control, since that may be out of view. */
  readonly reason = make("p", { class: "reason", hidden: "" });
  readonly #slots: { setting: Name; label: string; control: HTMLElement; alert: HTMLElement }[] = [];

  /** The place for messages about `setting`, to go beside its `control`. */
  slot(setting: Name, label: string, control: HTMLElement): HTMLElement {
    const alert = make("p", { role: "alert", hidden: "" });
    this.#slots.push({ setting, label, control, alert });
    return alert;
  }

  /** Call it once the controls have been shown or hidden. */
  update(state: State): void {
    const placed = new Map<HTMLElement, Message[]>();
    const usable = this.#slots.filter(({ control }) => !control.closest("[hidden], details:not([open])"));
    const slotFor = (name: string | null | undefined) => usable.find(({ setting }) => setting === name);
    const place = (message: Message, alert = this.notice as HTMLElement): unknown =>
      placed.set(alert, [...(placed.get(alert) ?? []), message]);

    for (const problem of state.problems) {
      const slot = slotFor(problem.setting);
      place({ text: problemText(problem, slot?.label) }, slot?.alert);
    }
    const fault = faultOf(state);
    if (state.refusal !== undefined && state.refusal !== fault?.message) place({ text: state.refusal });
    const slot = slotFor(fault?.setting);
    if (fault) {
      const formula = state.attributes[fault.setting as Name]?.trim();
      const pointer = formula !== undefined && fault.at != null ? pointerInto(formula, fault.at) : undefined;
      place({ text: fault.message, pointer }, slot?.alert ?? this.reason);
      if (slot) place({ text: `${slot.label}: ${fault.message}` }, this.reason);
    }

    this.reason.role = slot ? null : "alert";
    for (const element of [this.notice, this.reason]) show(element, placed.get(element) ?? []);
    for (const { alert, control } of this.#slots) {
      show(alert, placed.get(alert) ?? []);
      control.ariaInvalid = placed.has(alert) ? "true" : null;
    }
  }
}
