/**
 * Gives a canvas one pixel for each of the screen's, also under a CSS transform. Returns its
 * width in its own CSS pixels, which is 0 while it is hidden.
 */
export function sharpen(canvas: HTMLCanvasElement): number {
  const box = canvas.getBoundingClientRect();
  const [width, height] = [
    Math.round(box.width * devicePixelRatio),
    Math.round(box.height * devicePixelRatio),
  ];
  if (width === 0 || height === 0) return 0;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas.clientWidth;
}
