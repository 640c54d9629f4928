/** Reports whether anyone can see `element`, until `signal` ends it. */
export function watchVisibility(
  element: Element,
  signal: AbortSignal,
  changed: (isVisible: boolean) => void,
): void {
  let isInView = false;
  function report(): void {
    // reveal.js lays out every slide for `?print-pdf`, and each must be ready when the reader prints.
    const isForPrint = element.closest(".pdf-page") !== null;
    // A slide that is not the current one can lie in view, transparent, and marked as hidden.
    changed(isForPrint || (isInView && !document.hidden && !element.closest("[hidden]")));
  }
  const observer = new IntersectionObserver((entries) => {
    isInView = entries.at(-1)?.isIntersecting ?? false;
    report();
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  for (const name of ["visibilitychange", "slidechanged", "ready", "pdf-ready"])
    document.addEventListener(name, report, { signal });
}
