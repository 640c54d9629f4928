import { VIEWS } from "./attributes";
import { button, make } from "./dom";
import { type Actions, degreesOfFreedom, type State } from "./state";

const TABS = [
  "phase-portrait",
  "level-sets",
  "error-map",
  "loss",
  "energy",
  "coordinate",
  "convergence",
  "poincare",
  "misfit",
] as const;

export function createTabs(actions: Actions): { element: HTMLElement; update: (state: State) => void } {
  const tabs = TABS.map((view) => [view, button(VIEWS[view], () => actions.change({ view }))] as const);

  function update(state: State): void {
    const chosen = state.options.view ?? "overview";
    const isMeasured = state.about?.has_snapshots ?? false;
    const unsuited = [
      degreesOfFreedom(state) === 1 ? "poincare" : "convergence",
      ...(isMeasured ? ["error-map", "convergence"] : ["misfit"]),
    ];
    for (const [view, tab] of tabs) {
      tab.ariaPressed = `${view === (chosen === "overview" ? "phase-portrait" : chosen)}`;
      tab.hidden = unsuited.includes(view);
    }
  }

  return {
    element: make(
      "div",
      { class: "tabs", role: "group", "aria-label": "View" },
      ...tabs.map(([, tab]) => tab),
    ),
    update,
  };
}
