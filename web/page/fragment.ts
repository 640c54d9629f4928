// Keeps a demo's attributes and the URL's fragment the same.

import { applyPatch, type Attributes, collect, NAMES } from "../element/attributes";
import { fragment } from "../embed/snippets";

/** Safari refuses more than a hundred changes of the URL in half a minute. */
const WRITE_DELAY_MS = 300;

function fromFragment(markup: Attributes): Attributes {
  // A plus is a sign in a formula or a number, and links write spaces as %20.
  const parameters = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const given = collect((name) => parameters.get(name));
  // The markup's step, scheme and files belong to its own system.
  const isOtherSystem =
    (given.system ?? markup.system) !== markup.system ||
    ["hamiltonian", "data", "model"].some((name) => name in given);
  const kept = isOtherSystem
    ? collect((name) => (["autoplay", "controls"].includes(name) ? markup[name] : undefined))
    : markup;
  // An empty value takes away one of the markup's.
  return collect((name) => (given[name] === "" && name in markup ? undefined : (given[name] ?? kept[name])));
}

export function linkToFragment(demo: Element): void {
  const current = (): Attributes => collect((name) => demo.getAttribute(name));
  const markup = current();

  function write(): void {
    const emptied = collect((name) => (name in markup ? "" : undefined));
    const all = { ...emptied, ...current() };
    // Files that lie inside the page are too long for a link, and come back with it anyway.
    const linked = collect((name) => (all[name]?.startsWith("data:") ? undefined : all[name]));
    try {
      history.replaceState(history.state, "", `#${fragment(linked)}`);
    } catch {
      // A sandbox forbids this, and shows no address anyway.
    }
  }

  let timer = 0;
  const observer = new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(write, WRITE_DELAY_MS);
  });

  function read(): void {
    const wanted = fromFragment(markup);
    applyPatch(demo, Object.fromEntries(NAMES.map((name) => [name, wanted[name] ?? null])));
    clearTimeout(timer);
    observer.takeRecords();
  }

  observer.observe(demo, { attributeFilter: NAMES });
  addEventListener("hashchange", read);
  read();
}
