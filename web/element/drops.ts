/** Hands over the files that are dropped on `target`, before anything inside it can take them. */
export function takeDrops(target: HTMLElement, open: (files: File[]) => void): void {
  target.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  function drop(event: DragEvent): void {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    open(files);
  }
  target.addEventListener("drop", drop, { capture: true });
}
