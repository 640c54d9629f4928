// What follows from a state: the model on show, the settings that describe it, and the figure that is wanted.

import type { About, Scene, SceneRequest, View } from "../../generated/cpu/shnn";
import { type Attributes, collect, LOCAL, type Patch, patched, SYSTEMS, toAttributes } from "../attributes";
import { NO_MODEL } from "../presets";
import type { ModelFile, Result, State, Stored, Table } from "./state";

export function storedOf({ activity }: State): Stored | undefined {
  return "stored" in activity ? activity.stored : undefined;
}

/** The model that is shown in place of the one that the settings describe. */
export function openedFile(state: State): ModelFile | undefined {
  const stored = storedOf(state);
  return stored?.kind === "file" ? stored : undefined;
}

/** The model of the latest request, once there is one. */
export function aboutOf({ shown, ticket }: State): About | undefined {
  return shown?.ticket === ticket ? shown.about : undefined;
}

/** Whether the model on show is that of the settings, and is still being improved. */
export function isLearning(state: State): boolean {
  const { activity, fit } = state;
  const isUnderWay = activity.kind === "training" && fit?.run.is_instant === false && !fit.step?.fitted;
  return isUnderWay && aboutOf(state) !== undefined;
}

/** How the model on show was trained, if that was in a demo. */
export function resultOf({ activity, fit, ticket }: State): Result | undefined {
  if (activity.kind === "trained") return activity.result;
  if (activity.kind === "opened") return "result" in activity.stored ? activity.stored.result : undefined;
  if (activity.kind !== "training" || fit?.ticket !== ticket || !fit.shownStep) return undefined;
  return { report: undefined, epoch: fit.shownStep.epoch, seconds: fit.seconds.total };
}

export function degreesOfFreedom(state: State): number | undefined {
  const dim = state.run?.dim ?? (openedFile(state) ?? state.shown)?.about.coordinates.length;
  return dim === undefined ? undefined : dim / 2;
}

/** The views that suit the system. None are known until its settings have been resolved. */
export function viewsOf(state: State): View[] {
  return aboutOf(state)?.views ?? state.run?.views ?? openedFile(state)?.about.views ?? [];
}

/** The tables that `data` names, once they have been read. */
export function tablesOf({ options: { data }, localTables, fetched }: State): Table[] | undefined {
  if (data === undefined) return [];
  if (data === LOCAL) return localTables;
  return fetched?.data === data ? fetched.tables : undefined;
}

/** The value of `data`, if its tables are needed and have yet to be read. */
export function missingData(state: State): string | undefined {
  const { activity } = state;
  const isNeeded =
    activity.kind === "training" || (activity.kind === "opening" && activity.stored.kind === "run");
  return isNeeded && !tablesOf(state) ? state.options.data : undefined;
}

/** How a model's table was read. */
export function columnsOf({ columns, angles }: About): Attributes {
  const { t, q, p, trial, rate, between } = columns ?? {};
  const given: Patch = {
    ...{ t, q: q?.join(";"), p: p?.join(";"), trial },
    ...{ rate: rate?.toString(), between: between?.join(":"), angles: angles.join(",") },
  };
  return collect((name) => given[name] || undefined);
}

/** The system or formula of a model, if it has one. */
export function sourceOf({ system, hamiltonian, region, angles, has_truth }: About): Attributes | undefined {
  if (hamiltonian !== null)
    return { hamiltonian, region, ...(angles.length > 0 && { angles: angles.join(",") }) };
  return has_truth && system !== null && Object.hasOwn(SYSTEMS, system) ? { system } : undefined;
}

/** How a model was trained, as far as its file says. */
export function trainingOf({ settings, h, scheme }: About): Attributes {
  const given: Record<string, string | number | null | undefined> = {
    h,
    scheme: scheme ?? settings?.scheme,
    solver: settings?.solver,
    layers: settings?.layers,
    width: settings?.width,
    samples: settings?.samples,
    epochs: settings?.epochs,
    "learning-rate": settings?.learning_rate,
    noise: settings?.noise,
    seed: settings?.seed || undefined,
    "raw-angles": settings?.raw_angles ? "on" : undefined,
  };
  return collect((name) => given[name]?.toString());
}

/** The settings that train an opened model again, unless its data are unknown. */
export function remakeOf({ about, files }: ModelFile): Attributes | undefined {
  const source = sourceOf(about);
  return source && { ...source, ...trainingOf(about), ...(files.length > 1 && { scheme: "all" }) };
}

/**
 * The attributes that bring back what is on show, for the address and for embeds. A link cannot
 * hold a model from the reader's computer, so it holds the settings that train it again.
 */
export function linkOf(state: State): Attributes {
  const [attributes, file] = [toAttributes(state.options), openedFile(state)];
  if (!file) return attributes;
  const [model = LOCAL, ...others] = file.urls ?? [];
  const remake = file.urls ? undefined : remakeOf(file);
  return patched(attributes, { ...NO_MODEL, ...remake, model, compare: others.join(" ") || null });
}

export function hasMechanismBeside({ options: { view = "overview", controls = "full" } }: State): boolean {
  return view === "overview" || (controls === "full" && view !== "mechanism");
}

export function sceneRequestOf(state: State): SceneRequest {
  const { view = "overview", order = "auto", start, plane = 1, pairs = false } = state.options;
  return {
    view: view === "overview" ? "phase-portrait" : view,
    with_mechanism: hasMechanismBeside(state),
    ...{ order, start, plane: plane - 1, pairs },
  };
}

export function isSameRequest(first: SceneRequest, second: SceneRequest): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}

/** Whether the figure, or its refusal, answers the present settings. It may be unfinished. */
export function isFigureCurrent(state: State): boolean {
  const { figure } = state;
  return (
    "request" in figure &&
    figure.ticket === state.ticket &&
    isSameRequest(figure.request, sceneRequestOf(state))
  );
}

/** The scene on screen, which is of this system, though perhaps of its last settings. */
export function sceneOf({ figure }: State): Scene | undefined {
  return figure.kind === "drawn" ? figure.scene : undefined;
}

/** Whether the figure answers the present settings, and nothing more will be added to it. */
export function isFigureWhole(state: State): boolean {
  const { figure, shown } = state;
  return (
    isFigureCurrent(state) &&
    shown?.isDrawn === true &&
    (figure.kind !== "drawn" || figure.pending.length === 0)
  );
}

/** What the controls show: the settings, or those of an opened model, with `model` if its data are unknown. */
export function shownAttributes(state: State): Attributes {
  const [attributes, file] = [toAttributes(state.options), openedFile(state)];
  if (!file) return patched(attributes, { model: null, compare: null });
  return patched(attributes, {
    ...NO_MODEL,
    ...(remakeOf(file) ?? { ...trainingOf(file.about), model: LOCAL }),
  });
}
