import { VIEWS } from "./attributes";
import { button, make } from "./dom";
import type { Actions, Part } from "./part";
import { sceneRequestOf, viewsOf } from "./state/describe";
import type { State } from "./state/state";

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

export function createTabs(actions: Actions): Part {
  const tabs = TABS.map((view) => [view, button(VIEWS[view], () => actions.change({ view }))] as const);

  function update(state: State): void {
    const [chosen, suited] = [sceneRequestOf(state).view, viewsOf(state)];
    for (const [view, tab] of tabs) {
      tab.ariaPressed = `${view === chosen}`;
      tab.hidden = !suited.includes(view);
    }
  }

  const element = make(
    "div",
    { class: "tabs", role: "group", "aria-label": "View" },
    ...tabs.map(([, tab]) => tab),
  );
  return { element, update };
}
