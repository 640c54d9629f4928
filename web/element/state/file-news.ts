// What files do to a demo. One that is refused leaves a message, and changes nothing else.

import { LOCAL, type Patch, patched, without } from "../attributes";
import { presetFor } from "../presets";
import { missingData } from "./describe";
import type { FileNews } from "./events";
import { begin, beginOpening, fail, TRAINING, withAttributes, withoutSystem } from "./requests";
import type { ModelFile, Offer, State } from "./state";

/** The attributes that name a model, less the choices that were made for the last system. */
function patchFor({ options, isStartChosen }: State, { from }: Offer, { urls, about }: ModelFile): Patch {
  const start = without("start", "plane");
  const misfits = options.start !== undefined && options.start.length !== about.coordinates.length;
  if (from === "attribute") return isStartChosen || misfits ? start : {};
  const view = options.view ?? "overview";
  return {
    model: urls?.[0] ?? LOCAL,
    compare: null,
    ...((from === "reader" || isStartChosen || misfits) && start),
    ...(view !== "overview" && !about.views.includes(view) && without("view")),
  };
}

export function reduceFileNews(state: State, news: FileNews): State {
  if ("offer" in news ? news.offer !== state.offer : news.data !== missingData(state)) return state;
  switch (news.type) {
    case "model-accepted": {
      const { model, offer } = news;
      const attributes = patched(state.attributes, patchFor(state, offer, model));
      const localModel = model.urls ? state.localModel : model;
      const moved = withAttributes({ ...state, localModel, isStartChosen: false }, attributes);
      return beginOpening(moved, { kind: "file", ...model });
    }
    case "tables-accepted": {
      const attributes = patched(state.attributes, { ...presetFor(LOCAL), ...news.columns });
      const given = { localTables: news.tables, hasGivenTables: true, savedRun: undefined };
      return begin(withoutSystem(withAttributes({ ...state, ...given }, attributes)), TRAINING);
    }
    case "refused":
      return { ...state, offer: undefined, refusal: news.message };
    case "fetched":
      return { ...state, fetched: { data: news.data, tables: news.tables } };
    case "fetch-failed":
      return fail(state, { message: news.message });
  }
}
