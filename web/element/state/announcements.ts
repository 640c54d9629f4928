// The events by which a host hears of a change of state.

import type { ShnnEvents } from "../../api/element";
import { problemText } from "../attributes";
import { isSettled } from "./schedule";
import type { State } from "./state";

type Announcement = {
  [Type in keyof ShnnEvents]: { type: Type; detail: ShnnEvents[Type]["detail"] };
}[keyof ShnnEvents];

/** Each kind of message that stands, or `undefined` in its place. */
function errorsOf({ problems, refusal, figure }: State): (string | undefined)[] {
  const settings = problems.map((problem) => problemText(problem)).join(" ");
  return [settings || undefined, refusal, figure.kind === "refused" ? figure.fault.message : undefined];
}

/** `announced` is the ticket of the latest request that has been seen to settle. */
export function announcements(before: State, state: State, announced: number): Announcement[] {
  const { activity, fit, shown, ticket } = state;
  const all: Announcement[] = [];
  const standing = errorsOf(before);
  for (const [kind, message] of errorsOf(state).entries())
    if (message !== undefined && message !== standing[kind])
      all.push({ type: "shnn-error", detail: { message } });
  if (fit?.ticket === ticket && fit.step?.test_loss != null && fit.step !== before.fit?.step)
    all.push({ type: "shnn-progress", detail: fit.step });
  if (ticket === announced || !isSettled(state)) return all;
  if (activity.kind === "failed")
    all.push({ type: "shnn-error", detail: { message: activity.fault.message } });
  if (activity.kind === "trained") all.push({ type: "shnn-trained", detail: activity.result.report });
  if (activity.kind === "opened" && shown) all.push({ type: "shnn-loaded", detail: shown.about });
  return all;
}
