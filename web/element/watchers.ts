// Promises that wait for a demo to reach some state.

import { superseded } from "../errors";
import type { State } from "./state/state";

interface Watcher {
  test(state: State): boolean;
  resolve(state: State): void;
  reject(error: Error): void;
}

export class Watchers {
  readonly #all = new Set<Watcher>();

  /** The first state to pass `test`, of `current` and those that are told later. */
  until(current: State, test: (state: State) => boolean): Promise<State> {
    if (test(current)) return Promise.resolve(current);
    return new Promise((resolve, reject) => this.#all.add({ test, resolve, reject }));
  }

  tell(state: State): void {
    for (const watcher of this.#all) {
      if (watcher.test(state) && this.#all.delete(watcher)) watcher.resolve(state);
    }
  }

  rejectAll(): void {
    for (const watcher of this.#all) watcher.reject(superseded());
    this.#all.clear();
  }
}
