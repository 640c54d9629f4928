// A demo without a browser: the real reducer and schedule, with an engine and files that are made up.
// Every model, figure and report bears the name of what it was made from.
import { toAttributes, TRAINING_NAMES } from "../../web/element/attributes.ts";
import { missingData } from "../../web/element/state/describe.ts";
import { reduce } from "../../web/element/state/reducer.ts";
import { nextTask } from "../../web/element/state/schedule.ts";
import { INITIAL } from "../../web/element/state/state.ts";

const EPOCHS = 6;
export const BAD_FORMULA = "p^2/2 + *";
export const DIVERGING_RATE = "100000000";

function frozen(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    Object.values(Object.freeze(value)).forEach(frozen);
  }
  return value;
}

const viewsFor = (dim) => ["phase-portrait", "level-sets", "loss", dim > 2 ? "poincare" : "convergence"];

function about(name, dim, more = {}) {
  return {
    ...{ name, system: null, hamiltonian: null, region: "-1:1", angles: [], has_truth: false },
    ...{ coordinates: Array(dim).fill("q"), views: viewsFor(dim), scheme: "midpoint", h: 0.4, widths: [8] },
    ...{ settings: null, columns: null, training: null },
    ...more,
  };
}

export const MODELS = {
  "noisy.safetensors": about("noisy.safetensors", 2, {
    ...{ system: "spring", has_truth: true, h: 0.2 },
    settings: { solver: "adamw", layers: 1, width: 8, epochs: 30, noise: 0.01, seed: 5 },
  }),
  "kepler.safetensors": about("kepler.safetensors", 4, { system: "kepler", has_truth: true }),
  "recorded.safetensors": about("recorded.safetensors", 2, {
    settings: { solver: "direct", layers: 1, width: 200 },
    columns: { t: "time", q: ["atan2(x, -y)"], p: [], trial: null },
  }),
};

/** The name of the model that these attributes train, with these tables. */
export function nameFor(attributes, tables = []) {
  const settings = TRAINING_NAMES.filter((name) => name in attributes).map(
    (name) => `${name}=${attributes[name]}`,
  );
  return [...settings, ...tables.map(({ name }) => name)].join(" ");
}

export class Pretend {
  state = frozen(INITIAL);
  /** The call that the engine is working on, with the settings as they were when it was made. */
  #call;
  #run;
  #onShow;
  #drawing;

  constructor(attributes = {}, saved = undefined) {
    this.send({ type: "attributes-set", attributes, saved });
    this.send({ type: "visibility", isVisible: true });
  }

  send(event) {
    this.state = frozen(reduce(this.state, event));
    return this;
  }

  change(patch) {
    return this.send({ type: "changed", patch });
  }

  offer(name, from = "reader") {
    return this.send({ type: "offered", offer: { from, name, sources: [name] } });
  }

  /** Ends the reading of a file, if one is being read. */
  read() {
    const { offer } = this.state;
    const data = missingData(this.state);
    if (offer) this.send({ offer, ...verdictOn(offer) });
    else if (data === "missing.csv") this.send({ type: "fetch-failed", data, message: "Not found." });
    else if (data) this.send({ type: "fetched", data, tables: [{ name: data }] });
    return Boolean(offer ?? data);
  }

  /** Makes the next call, or answers the one that was made. Anything may happen in between. */
  work(seconds = 0.01) {
    const call = this.#call;
    if (call) {
      this.#call = undefined;
      return Boolean(this.send({ seconds, ...this.#answer(call.task, call.options) }));
    }
    const task = nextTask(this.state);
    this.#call = task && { task, options: this.state.options };
    return Boolean(task);
  }

  closeEngine() {
    this.#call = this.#run = this.#onShow = this.#drawing = undefined;
    return this.send({ type: "engine-closed" });
  }

  /** Works until there is nothing to do. */
  settle() {
    for (let calls = 0; this.read() || this.work(); calls++) {
      if (calls > 60 * EPOCHS) throw new Error("The work does not end.");
    }
    return this;
  }

  #answer({ kind, ticket, tables, rounds, stored, request }, options) {
    const failed = (message, setting = null) => ({ type: "failed", ticket, fault: { message, setting } });
    const attributes = toAttributes(options);
    if (kind === "begin") {
      if (options.data && !options.q) return failed("No position is chosen.", "q");
      if (!options.data && options.hamiltonian === BAD_FORMULA) return failed("Bad formula.", "hamiltonian");
      const isBuiltIn = !options.data && !options.hamiltonian;
      const dim = isBuiltIn && ["kepler", "double-pendulum"].includes(options.system) ? 4 : 2;
      const is_iterative = options.solver === "adamw" || "learning-rate" in options;
      const run = { dim, is_iterative, is_instant: !is_iterative && dim === 2, views: viewsFor(dim) };
      const diverges = attributes["learning-rate"] === DIVERGING_RATE;
      this.#run = { name: nameFor(attributes, tables), dim, epoch: -1, diverges };
      return { type: "begun", ticket, run };
    }
    if (kind === "advance") {
      const epoch = (this.#run.epoch += Math.min(rounds, 2));
      if (this.#run.diverges && epoch > 2) return failed("It diverged.", "learning-rate");
      const [fitted, done] = [epoch >= EPOCHS, epoch > EPOCHS + 1];
      const step = {
        phase: fitted ? "test" : "fit",
        solver: epoch < 1 ? "direct" : "adamw",
        device: "cpu",
        fraction: null,
        revision: 0,
        fitted,
        done,
      };
      return {
        type: "advanced",
        step: { ...step, epoch: Math.min(epoch, EPOCHS), test_loss: 1 / (epoch + 2) },
      };
    }
    if (kind === "report") {
      const facts = { widths: [8], samples: 1, epochs: 1, test_loss: 0.1, solver: "adamw", device: "cpu" };
      const report = { ...facts, verdict: `verdict on ${this.#run.name}`, warnings: [], notes: [] };
      return { type: "reported", ticket, report };
    }
    if (kind === "draw") return this.#draw(request);
    this.#drawing = undefined;
    if (kind === "adopt")
      return { type: "adopted", about: (this.#onShow = about(this.#run.name, this.#run.dim)) };
    this.#run = undefined;
    this.#onShow = stored.about ?? about(nameFor(attributes, tables), stored.kind === "shipped" ? 4 : 2);
    return { type: "opened", ticket, about: this.#onShow };
  }

  /** As the engine does it: nothing at first, then a part, and then the whole. */
  #draw(request) {
    const { name, views } = this.#onShow;
    const key = JSON.stringify(request);
    this.#drawing = { key, calls: this.#drawing?.key === key ? this.#drawing.calls + 1 : 0 };
    if (!views.includes(request.view))
      return { type: "drawing-refused", request, fault: { message: "No such view." } };
    const pending = [["figure"], ["figure"], ["numbers"]][this.#drawing.calls] ?? [];
    const scene = this.#drawing.calls > 0 ? { name, view: request.view, legend: [], notes: [] } : null;
    return { type: "drawn", request, staged: { scene, panels: [], pending, fraction: null } };
  }
}

function verdictOn({ name, from, sources }) {
  if (from === "reader" && name.endsWith(".csv") && name !== "prose.csv") {
    return { type: "tables-accepted", tables: [{ name }], columns: {} };
  }
  if (!MODELS[name]) return { type: "refused", message: `${name} is refused.` };
  const urls = from === "attribute" && sources[0].startsWith("https:") ? sources : undefined;
  return { type: "model-accepted", model: { name, urls, files: [name], about: MODELS[name] } };
}
