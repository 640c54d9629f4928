// What a change of the settings does, whether the host or the reader makes it.

import {
  agree,
  type Attributes,
  collect,
  difference,
  EXAMPLE,
  LOCAL,
  type Name,
  type Options,
  parse,
  type Patch,
  patched,
  SOURCE_NAMES,
  TRAINING_NAMES,
  without,
} from "../attributes";
import { nameOf } from "../files";
import { EXAMPLE_COLUMNS, FORMULA, isShipped, NO_MODEL, presetFor } from "../presets";
import { linkOf, openedFile, remakeOf } from "./describe";
import { begin, followSettings, notInLink, TRAINING, withAttributes, withoutSystem } from "./requests";
import type { Saved, State } from "./state";

const NO_DATA =
  "This model's file does not hold the data that it was trained on. To train it again, open that table.";
const NO_FILES = without("model", "compare");
const NO_START = without("start", "plane");

/** A formula that is being typed is one system throughout, and so is a table whose columns are being chosen. */
function isSameSystem(first: Options, second: Options): boolean {
  const identity = ({ data, hamiltonian, system = "pendulum" }: Options): string =>
    data === undefined ? (hamiltonian === undefined ? system : FORMULA) : `data ${data}`;
  return identity(first) === identity(second);
}

/** `state` with these attributes, ready for another request. */
function moveTo(state: State, attributes: Attributes): State {
  const { hamiltonian, region = null, angles = null, data } = attributes;
  const formula =
    hamiltonian !== undefined && data === undefined ? { hamiltonian, region, angles } : state.formula;
  const moved = withAttributes({ ...state, formula }, attributes);
  return isSameSystem(state.options, moved.options) && !openedFile(state) ? moved : withoutSystem(moved);
}

function offerAttribute(state: State, model: string): State {
  if (model !== LOCAL) {
    const sources = [model, ...(state.options.compare?.split(/\s+/, 2) ?? [])];
    return { ...state, offer: { from: "attribute", sources, name: nameOf(model) }, refusal: undefined };
  }
  if (!state.localModel) return { ...state, offer: undefined, refusal: notInLink("model") };
  const { files, name, result } = state.localModel;
  return { ...state, offer: { from: "attribute", sources: files, name, result }, refusal: undefined };
}

function withSaved(state: State, { files, name, tables, result, settings }: Saved): State {
  if (!settings || !result) return { ...state, localModel: { name, files, result } };
  const savedRun = { options: parse(settings).options, stored: { kind: "run", files, result } } as const;
  return { ...state, localTables: tables, savedRun };
}

/** The host's attributes. `saved` comes with the first of them, in a downloaded page. */
export function setAttributes(earlier: State, written: Attributes, saved: Saved | undefined): State {
  const isFirst = earlier.activity.kind === "idle";
  const changes = difference(earlier.attributes, written);
  if (!isFirst && Object.keys(changes).length === 0) return earlier;

  const lacksColumns = written.data === EXAMPLE && written.q === undefined;
  const given = lacksColumns ? { ...EXAMPLE_COLUMNS, ...written } : written;

  const { options } = parse(given);
  const state = saved ? withSaved(earlier, saved) : earlier;
  const hasSameFiles = agree(options, state.options, ["model", "compare"]);
  const isStartChosen = state.isStartChosen && !("start" in changes);
  const isOtherSource = !hasSameFiles || !agree(options, state.options, SOURCE_NAMES);
  const attributes = isStartChosen && isOtherSource ? patched(given, NO_START) : given;
  // The address of an opened model has other settings than its element, and means the same.
  const hasSameSettings =
    !isFirst &&
    [state.options, parse(linkOf(state)).options].some((known) => agree(options, known, TRAINING_NAMES));
  const kept = withAttributes({ ...state, isStartChosen: isStartChosen && !isOtherSource }, attributes);

  if (options.model !== undefined && !hasSameFiles) {
    // If the file is refused, the demo goes on with its settings.
    const fallback = hasSameSettings
      ? kept
      : followSettings(moveTo({ ...state, isStartChosen: false }, attributes));
    return offerAttribute(fallback, options.model);
  }
  if (hasSameSettings && hasSameFiles) return kept;
  const moved = moveTo({ ...state, isStartChosen: kept.isStartChosen }, patched(attributes, NO_FILES));
  return followSettings(moved);
}

/** The attributes from which the reader's next model is trained, unless those of an opened one are unknown. */
function shownSettings(state: State): Attributes | undefined {
  const file = openedFile(state);
  if (!file) return patched(state.attributes, NO_FILES);
  const remake = remakeOf(file);
  return remake && patched(state.attributes, { ...NO_MODEL, ...remake });
}

export function change(state: State, patch: Patch): State {
  const touches = (names: Name[]): boolean => names.some((name) => name in patch);
  if (!touches(TRAINING_NAMES)) {
    const isStartChosen = state.isStartChosen || "start" in patch;
    return withAttributes({ ...state, isStartChosen, refusal: undefined }, patched(state.attributes, patch));
  }
  const settings = shownSettings(state);
  if (!settings) return { ...state, refusal: NO_DATA };
  const attributes = patched(settings, { ...(touches(SOURCE_NAMES) && NO_START), ...patch });
  const moved = moveTo(state, attributes);
  const isSame = !openedFile(state) && !state.offer && agree(moved.options, state.options, TRAINING_NAMES);
  return isSame ? moved : followSettings(moved);
}

export function chooseSource(state: State, source: string): State {
  const patch = { ...presetFor(source), ...(source === FORMULA && state.formula) };
  return followSettings(moveTo(state, patched(state.attributes, patch)));
}

export function retrain(state: State, by: "reader" | "script"): State {
  const settings = by === "reader" ? shownSettings(state) : patched(state.attributes, NO_FILES);
  if (!settings) return { ...state, refusal: NO_DATA };
  // With a seed, the address tells a double pendulum that was trained here from the one that ships.
  const seed = isShipped(parse(settings).options) ? "0" : settings.seed;
  const attributes = collect((name) => (name === "seed" ? seed : settings[name]));
  return begin(moveTo(state, attributes), TRAINING);
}
