// The entry of `shnn.js`.

import { ShnnDemo } from "./element/demo";
import { linkToFragment } from "./page/fragment";
import { linkToParent } from "./page/messages";

if (!customElements.get("shnn-demo")) {
  // Only a page of our own is configured from outside: a host's fragment is the host's.
  const first = document.querySelector("[data-shnn-page] shnn-demo");
  if (first) {
    linkToFragment(first);
    linkToParent(first);
  }
  customElements.define("shnn-demo", ShnnDemo);
}
