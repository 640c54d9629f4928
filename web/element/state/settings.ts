// What a change of the settings does, whether the host or the reader makes it.

import {
  agree,
  areEqual,
  type Attributes,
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
const FILE_NAMES: Name[] = ["model", "compare"];
const NO_FILES = without(...FILE_NAMES);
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

/** The attributes stop naming a model that could not be opened. */
function withoutRefusedModel(state: State): State {
  return openedFile(state) ? state : withAttributes(state, patched(state.attributes, NO_FILES));
}

function offerAttribute(state: State, model: string): State {
  if (model !== LOCAL) {
    const sources = [model, ...(state.options.compare?.split(/\s+/, 2) ?? [])];
    return { ...state, offer: { from: "attribute", sources, name: nameOf(model) }, refusal: undefined };
  }
  if (!state.localModel)
    return { ...withoutRefusedModel(state), offer: undefined, refusal: notInLink("model") };
  const { files, name, result } = state.localModel;
  return { ...state, offer: { from: "attribute", sources: files, name, result }, refusal: undefined };
}

function withSaved(state: State, { files, name, tables, result, settings }: Saved): State {
  if (!settings || !result) return { ...state, localModel: { name, files, result } };
  const savedRun = { options: parse(settings).options, stored: { kind: "run", files, result } } as const;
  return { ...state, localTables: tables, savedRun };
}

/** The host's attributes, with the example's columns, and less a start that the reader chose for another system. */
function completed(state: State, written: Attributes): Attributes {
  const lacksColumns = written.data === EXAMPLE && written.q === undefined;
  const given = lacksColumns ? { ...EXAMPLE_COLUMNS, ...written } : written;
  const isLeftOver = state.isStartChosen && given.start === state.attributes.start;
  const isSameSource = agree(parse(given).options, state.options, [...SOURCE_NAMES, ...FILE_NAMES]);
  return isLeftOver && !isSameSource ? patched(given, NO_START) : given;
}

function asksForSameRun(state: State, options: Options): boolean {
  // The address of an opened model has other settings than its element, and means the same.
  const known = state.activity.kind === "idle" ? [] : [state.options, parse(linkOf(state)).options];
  return known.some((settings) => agree(options, settings, TRAINING_NAMES));
}

/** `saved` comes with the first attributes of a downloaded page. */
export function setAttributes(earlier: State, written: Attributes, saved: Saved | undefined): State {
  if (earlier.activity.kind !== "idle" && areEqual(earlier.attributes, written)) return earlier;
  const attributes = completed(earlier, written);
  const { options } = parse(attributes);
  const isStartChosen = earlier.isStartChosen && attributes.start === earlier.attributes.start;
  const state = { ...(saved ? withSaved(earlier, saved) : earlier), isStartChosen };
  const [isSameRun, hasSameFiles] = [
    asksForSameRun(state, options),
    agree(options, state.options, FILE_NAMES),
  ];

  if (options.model !== undefined && !hasSameFiles) {
    // If the file is refused, the demo goes on with its settings.
    const fallback = isSameRun
      ? withAttributes(state, attributes)
      : followSettings(moveTo(state, attributes));
    return offerAttribute(fallback, options.model);
  }
  if (isSameRun && hasSameFiles) return withAttributes(state, attributes);
  return followSettings(moveTo(state, patched(attributes, NO_FILES)));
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
    // A refused URL stays in the address as long as its message does, so that a reload can try it again.
    const { attributes } = state.offer ? state : withoutRefusedModel(state);
    return withAttributes({ ...state, isStartChosen, refusal: undefined }, patched(attributes, patch));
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
  const attributes = isShipped(parse(settings).options) ? { ...settings, seed: "0" } : settings;
  return begin(moveTo(state, attributes), TRAINING);
}
