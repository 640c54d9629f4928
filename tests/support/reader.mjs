// What a reader does with a demo, and what they see of it.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { downloadBy, expect, inkOf, mainCanvas } from "./fixtures.mjs";

/** "Error against h" trains two dozen networks. */
const SLOWEST_FIGURE_MS = 300_000;

export const press = (demo, name) => demo.getByRole("button", { name, exact: true }).click();

/** Drops files, each a name and its bytes, on an element. */
export const drop = (target, ...files) =>
  target.evaluate(
    (element, given) => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of given)
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
      element.dispatchEvent(
        new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true, composed: true }),
      );
    },
    files.map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]),
  );

/** A table `t,x,y` of a spring whose swing dies away: x is its position, and y is of no use. */
export function recording(frequency = 2) {
  const row = (t) =>
    [t, Math.exp(-0.03 * t) * Math.cos(frequency * t), 1].map((value) => value.toFixed(6)).join(",");
  return ["t,x,y", ...Array.from({ length: 400 }, (_, tick) => row(0.05 * tick))].join("\n");
}

export const PROSE = "Dear reader,\nthese are notes, and no numbers.\nYours,\nthe author\n";

/** Waits until the figure is whole, or there will be none. */
export async function settled(demo) {
  await expect(demo.locator(".main")).toHaveAttribute("aria-busy", "false", { timeout: SLOWEST_FIGURE_MS });
  await expect(demo.locator(".working").filter({ hasNotText: "Paused" })).toBeHidden();
}

/** All that is on screen of the model, once it is whole. */
export async function sight(demo) {
  await settled(demo);
  const texts = (selector) => demo.locator(selector).filter({ visible: true }).allTextContents();
  return {
    figure: await mainCanvas(demo).getAttribute("aria-label"),
    ink: await inkOf(mainCanvas(demo)),
    legend: await texts(".legend li"),
    words: await texts(".verdict, .warnings li, .notes li, [role=alert]"),
    tabs: await texts(".tabs button"),
    table: await texts("table"),
    command: await texts("code"),
  };
}

export async function openEmbedDialog(demo) {
  await press(demo, "Embed");
  const dialog = demo.getByRole("dialog");
  return Object.assign(dialog, {
    box: (name) => dialog.getByRole("textbox", { name: new RegExp(`^${name}`) }),
  });
}

/** Saves the dialog's single file at `path`, and returns its URL. */
export async function downloadSingleFile(page, dialog, path) {
  writeFileSync(
    path,
    await downloadBy(page, dialog.getByRole("button", { name: "Download as one HTML file" })),
  );
  await press(dialog, "Close");
  return pathToFileURL(path).href;
}
