// One line on what is on show, or under way.

import { excerpt } from "../errors";
import type { About } from "../generated/cpu/shnn";
import { scientific } from "./format";
import type { Opened, State } from "./state";

function size(widths: number[]): string {
  return new Set(widths).size === 1
    ? `${widths.length}\u00a0×\u00a0${widths[0]} units`
    : `layers of ${widths.join(", ")} units`;
}

function deviceName(device: string): string {
  return device === "cpu" ? "the CPU" : "WebGPU";
}

/** What a reader should know about the data, the device, the model and the figure. */
export function notesOf({ report, deviceNote, scene }: State): string[] {
  return [
    ...(report?.notes ?? []),
    ...(deviceNote ? [deviceNote] : []),
    ...(report?.warnings ?? []),
    ...(scene?.notes ?? []),
  ];
}

function ofOpened(
  { name, isShipped }: Opened,
  { system, hamiltonian, scheme, h, widths, training, has_truth }: About,
): string {
  const facts = [
    system && excerpt(system),
    hamiltonian && `H = ${excerpt(hamiltonian)}`,
    scheme ? `${scheme} at h = ${h}` : "already corrected",
    size(widths),
  ];
  const history = training
    ? `${excerpt(training.solver)} on ${excerpt(training.device)}, ${training.epochs} epochs, held-out loss ${scientific(training.test_loss)}.`
    : "It does not record its training.";
  const opening = isShipped ? "Trained on the command line" : `Opened ${name}`;
  return `${opening}: ${facts.filter(Boolean).join(", ")}; ${history}${has_truth ? "" : " The true H is unknown."}`;
}

export function statusText({ about, opened, scene, step, report, isBusy, isPaused }: State): string {
  if (isBusy && step && !step.done && step.test_loss !== null && step.solver !== "direct") {
    return `${isPaused ? "Paused at" : `Training on ${deviceName(step.device)}:`} epoch ${step.epoch}, held-out loss ${scientific(step.test_loss)}.`;
  }
  if (isBusy) return "Working…";
  if (about && opened) return ofOpened(opened, about) + (scene?.on_gpu ? " Drawn with WebGPU." : "");
  if (!report) return "";
  const time =
    report.seconds < 1 ? `${(1000 * report.seconds).toFixed(0)} ms` : `${report.seconds.toFixed(1)} s`;
  const how = report.solver === "direct" ? "one solve" : `${report.epochs} epochs of ${report.solver}`;
  return (
    `Trained here in ${time} on ${deviceName(report.device)}: ${size(report.widths)}, ` +
    `${report.samples} pairs${report.data ? ` at h = ${Number(report.h.toPrecision(3))}` : ""}, ${how}, held-out loss ${scientific(report.test_loss)}.`
  );
}
