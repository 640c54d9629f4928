// In words: what is on show, what is under way, and what is wrong.

import { excerpt, sentence } from "../../errors";
import type { About, Report, Step } from "../../generated/cpu/shnn";
import { VIEWS } from "../attributes";
import { counted, duration, scientific } from "../format";
import { aboutOf, isFigureCurrent, missingData, resultOf, sceneOf, sceneRequestOf } from "./describe";
import type { Fault, Result, State, Stored } from "./state";

const PHASES: Record<Step["phase"], string> = {
  data: "Making the pairs…",
  spacing: "Choosing the time between snapshots…",
  fit: "Training…",
  "exact-fit": "Fitting through the exact flow…",
  test: "Testing the model…",
  done: "Testing the model…",
};

function size(widths: number[]): string {
  return new Set(widths).size === 1
    ? `${widths.length}\u00a0×\u00a0${counted(widths[0] ?? 0, "unit")}`
    : `layers of ${widths.join(", ")} units`;
}

function deviceName(device: string): string {
  return device === "cpu" ? "the CPU" : "WebGPU";
}

function effort(solver: string, epochs: number, scheme: string | null): string {
  if (scheme === "exact" && solver === "direct") return `${counted(epochs, "step")} through the exact flow`;
  return solver === "direct" ? "one solve" : `${counted(epochs, "epoch")} of ${excerpt(solver)}`;
}

function ofReport(report: Report, seconds: number, where: string): string {
  const step = report.data ? ` at h = ${Number(report.h.toPrecision(3))}` : "";
  return (
    `Trained ${where} in ${duration(seconds)} on ${deviceName(report.device)}: ${size(report.widths)}, ` +
    `${counted(report.samples, "pair")}${step}, ${effort(report.solver, report.epochs, report.scheme)}, held-out loss ${scientific(report.test_loss)}.`
  );
}

function ofSavedRun({ report, epoch, seconds }: Result): string {
  if (report) return ofReport(report, seconds, "for this file");
  return `This file was saved during training, at epoch ${epoch}. Train runs to the end.`;
}

function ofFile(
  opening: string,
  { system, hamiltonian, scheme, h, widths, training, has_truth }: About,
): string {
  const facts = [
    system && excerpt(system),
    hamiltonian && `H = ${excerpt(hamiltonian)}`,
    scheme ? `${scheme} at h = ${h}` : "already corrected",
    size(widths),
  ];
  const history = training
    ? `${effort(training.solver, training.epochs, scheme)} on ${excerpt(training.device)}, held-out loss ${scientific(training.test_loss)}`
    : "it does not record its training";
  return `${opening}: ${facts.filter(Boolean).join(", ")}; ${history}.${has_truth ? "" : " The true H is unknown."}`;
}

function ofStored(stored: Stored, about: About): string {
  if (stored.kind === "run") return ofSavedRun(stored.result);
  return ofFile(
    stored.kind === "file" ? `Opened ${excerpt(stored.name)}` : "Trained on the command line",
    about,
  );
}

/** The latest step of the run that the settings describe. */
function stepOf({ fit, ticket }: State): Step | undefined {
  return fit?.ticket === ticket ? fit.step : undefined;
}

function ofTraining(state: State, isPaused: boolean): { brief: string; loss: string } {
  const step = stepOf(state);
  const isIterating = step?.phase === "exact-fit" || (step?.phase === "fit" && step.solver !== "direct");
  if (missingData(state) !== undefined) return { brief: "Reading the table…", loss: "" };
  if (step?.test_loss == null || step.fitted || !(isIterating || isPaused) || state.fit?.run.is_instant)
    return { brief: PHASES[step?.phase ?? "data"], loss: "" };
  const isStarting = state.fit?.run.scheme === "exact" && aboutOf(state)?.scheme !== "exact";
  const stage = isStarting ? " of the midpoint fit that comes first" : "";
  return {
    brief: `${isPaused ? "Paused at" : `Training on ${deviceName(step.device)}:`} epoch ${step.epoch}${stage}`,
    loss: `, held-out loss ${scientific(step.test_loss)}.`,
  };
}

export interface Status {
  /** How far the model can be trusted. */
  verdict: string;
  warnings: string[];
  /** How it came about, or how far it has come. */
  facts: string;
}

function factsOf(state: State): string {
  const { activity } = state;
  const about = aboutOf(state);
  switch (activity.kind) {
    case "idle":
    case "printed":
      return "";
    case "training": {
      if (state.offer && !state.shown) return "Opening the model…";
      const { brief, loss } = ofTraining(state, activity.isPaused);
      return brief + loss;
    }
    case "trained":
      return ofReport(activity.result.report, activity.result.seconds, "here");
    case "opening":
      return "Opening the model…";
    case "opened":
      return about
        ? ofStored(activity.stored, about) + (sceneOf(state)?.on_gpu ? " Drawn with WebGPU." : "")
        : "";
    case "failed":
      return "These settings have no model.";
  }
}

/** It is on one model at its automatic order, and says which where the figure shows others. */
function verdictOf(state: State, { verdict, scheme, order }: Report): string {
  const drawnOrder = state.options.order === undefined ? undefined : sceneOf(state)?.order;
  const subject = [
    state.options.scheme === "all" && scheme,
    drawnOrder !== undefined && drawnOrder !== order && `at the automatic order, ${order}`,
  ].filter(Boolean);
  return sentence(subject.length > 0 ? `${subject.join(" ")}: ${verdict}` : verdict);
}

export function statusOf(state: State): Status {
  const report = resultOf(state)?.report;
  return {
    verdict: report ? verdictOf(state, report) : "",
    warnings: report?.warnings.map(sentence) ?? [],
    facts: factsOf(state),
  };
}

/** What else a reader should know about the data, the device and the figure. */
export function notesOf(state: State): string[] {
  const scene = isFigureCurrent(state) ? sceneOf(state) : undefined;
  return [
    ...(scene?.notes.map(({ text }) => text) ?? []),
    ...(resultOf(state)?.report?.notes ?? []),
    ...(state.deviceNote === undefined ? [] : [state.deviceNote]),
  ].map(sentence);
}

export interface Progress {
  text: string;
  fraction: number | null;
}

/** What the figure is waiting for, unless it is whole or there will be none. */
export function progressOf(state: State): Progress | undefined {
  const { activity, offer, figure, shown } = state;
  if (offer) return { text: `Opening ${excerpt(offer.name)}…`, fraction: null };
  if (activity.kind === "failed") return undefined;
  // Printing cannot wait for a long run to end.
  if (activity.kind === "printed" && activity.epoch !== undefined)
    return { text: `Printed at epoch ${activity.epoch}`, fraction: null };
  if (activity.kind === "idle" || activity.kind === "opening")
    return { text: "Opening the model…", fraction: null };
  const step = stepOf(state);
  const training = activity.kind === "training" && {
    text: ofTraining(state, activity.isPaused).brief,
    fraction: step?.fraction ?? null,
  };
  if (training && !step?.fitted) return training;
  const isCurrent = isFigureCurrent(state) && shown?.isDrawn;
  const pending = figure.kind === "drawn" ? figure.pending : [];
  const fraction = state.figureFraction;
  if (!isCurrent || pending.includes("figure"))
    return { text: `Drawing “${VIEWS[sceneRequestOf(state).view]}”…`, fraction };
  if (pending.includes("order")) return { text: "Choosing the order…", fraction: null };
  return training || (pending.length > 0 ? { text: "Measuring…", fraction: null } : undefined);
}

/** Why there is no figure, if there will be none. */
export function faultOf(state: State): Fault | undefined {
  const { activity, figure, offer } = state;
  if (activity.kind === "failed") return offer?.from === "attribute" ? undefined : activity.fault;
  return figure.kind === "refused" && isFigureCurrent(state) ? figure.fault : undefined;
}
