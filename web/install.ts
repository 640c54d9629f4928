// The entry of `shnn.js`.

import { ShnnDemo } from "./element/demo";
import { takeDrops } from "./element/drops";
import { linkToFragment } from "./page/fragment";
import { linkToParent } from "./page/messages";

if (!customElements.get("shnn-demo")) {
  customElements.define("shnn-demo", ShnnDemo);
  // Only a page of our own is configured from outside: a host's fragment and drops are the host's.
  // A demo reads its attributes after this script, so it never sees the markup's alone.
  const first = document.querySelector("[data-shnn-page] shnn-demo");
  if (first instanceof ShnnDemo) {
    linkToFragment(first);
    linkToParent(first);
    takeDrops(document.documentElement, (files) => first.open(files));
  }
}
