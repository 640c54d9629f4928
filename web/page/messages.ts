// Lets the page that frames a demo set its attributes, and hear its events.

import { applyPatch, NAMES, type Patch } from "../element/attributes";

const EVENTS = ["shnn-trained", "shnn-loaded", "shnn-error"];

/** Only attributes come of a message, so it has their limits and can do nothing else. */
function toPatch(settings: Record<string, unknown>): Patch {
  const patch: Patch = {};
  for (const name of NAMES) {
    const value = settings[name];
    if (value === null) patch[name] = null;
    else if (typeof value === "boolean") patch[name] = value ? "on" : "off";
    else if (typeof value === "string" || typeof value === "number") patch[name] = `${value}`;
  }
  return patch;
}

export function linkToParent(demo: Element): void {
  if (parent === window) return;
  addEventListener("message", ({ source, data }: MessageEvent<{ shnn?: unknown } | null | undefined>) => {
    if (source === parent) applyPatch(demo, toPatch(Object(data?.shnn) as Record<string, unknown>));
  });
  for (const type of EVENTS) {
    // Any site may frame the demo. Only the fact is told, since a reader may open a file of their own.
    demo.addEventListener(type, () => parent.postMessage({ type }, "*"));
  }
}
