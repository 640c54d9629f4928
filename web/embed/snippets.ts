// The text that puts a demo elsewhere. It needs no DOM, so the build uses it too.

import type { Attributes } from "../element/attributes";

export const STANDALONE = "shnn-standalone.html";

function escapeHtml(text: string): string {
  return text
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replaceAll("&#38;", "&amp;");
}

function element(attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
  return `<shnn-demo${pairs.join("")}></shnn-demo>`;
}

export function fragment(attributes: Attributes): string {
  return new URLSearchParams(attributes).toString().replaceAll("+", "%20").replaceAll("%2C", ",");
}

/** `base` is the address of the folder that holds `dist/`, with its final slash. */
export function link(base: string, attributes: Attributes): string {
  return `${base}${STANDALONE}#${fragment(attributes)}`;
}

export function iframeSnippet(base: string, attributes: Attributes, title: string): string {
  const height = (attributes.controls ?? "full") === "full" ? 760 : 540;
  return `<iframe src="${escapeHtml(link(base, attributes))}" width="100%" height="${height}" title="${escapeHtml(title)}"></iframe>`;
}

export function elementSnippet(base: string, attributes: Attributes): string {
  return `<script src="${escapeHtml(base)}shnn.js"></script>\n${element(attributes)}`;
}

/** The text of `shnn.js`, from that of its function and the packed wasm. */
export function script(install: string, wasm: string): string {
  // A server that renders a page imports it too, and has no elements to define.
  return `if(typeof customElements!="undefined")(${install})("${wasm}");\n`;
}

export function singleFile(code: string, attributes: Attributes, title: string): string {
  // In a script's strings `\x3c` is still `<`, but the HTML parser cannot take it for a tag.
  const inert = code.replace(/<(?=\/?script|!--)/gi, "\\x3c");
  return `<!doctype html>
<html lang="en" data-shnn-page>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
<style>
html { color-scheme: light dark; background: light-dark(#fff, #16191e) }
body { max-width: 1280px; margin: auto }
shnn-demo { --shnn-room: 100vh }
h1 { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden }
</style>
<main>
<h1>${escapeHtml(title)}</h1>
${element(attributes)}
<noscript>This demo needs JavaScript.</noscript>
</main>
<script>${inert}</script>
</html>
`;
}
