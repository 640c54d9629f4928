// Keeps the URL's fragment and the demo the same.

import { applyPatch, type Attributes, collect, difference, LOCAL } from "../element/attributes";
import type { ShnnDemo } from "../element/demo";
import { fragment } from "../embed/snippets";

/** Safari refuses more than a hundred changes of the URL in half a minute. */
const WRITE_DELAY_MS = 300;

function withMarkup(given: Attributes, markup: Attributes): Attributes {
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

export function linkToFragment(demo: ShnnDemo): void {
  const current = (): Attributes => collect((name) => demo.getAttribute(name));
  const markup = current();
  let timer = 0;

  function write(link: Attributes): void {
    // A file that lies inside its URL is too long for a link.
    const linked = collect((name) => (link[name]?.startsWith("data:") ? LOCAL : link[name]));
    // An empty value is needed only where the markup's would otherwise come back.
    const read = withMarkup(linked, markup);
    const all = collect((name) => linked[name] ?? (name in read ? "" : undefined));
    try {
      history.replaceState(history.state, "", `#${fragment(all)}`);
    } catch {
      // A sandbox forbids this, and shows no address anyway.
    }
  }

  function read(): void {
    // A plus is a sign in a formula or a number, and links write spaces as %20.
    const parameters = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    clearTimeout(timer);
    applyPatch(
      demo,
      difference(
        current(),
        withMarkup(
          collect((name) => parameters.get(name)),
          markup,
        ),
      ),
    );
  }

  demo.onLinkChange = (link) => {
    clearTimeout(timer);
    timer = setTimeout(write, WRITE_DELAY_MS, link);
  };
  addEventListener("hashchange", read);
  read();
}
