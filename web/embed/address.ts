// Where the demo's files are, and whether a student could reach them.

const PRIVATE_HOST = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** `currentScript` is known only while the script first runs. */
const home = (document.currentScript as HTMLScriptElement | null)?.src || location.href;

/** The folder that this script came from. */
export const scriptFolder = URL.canParse(".", home) ? new URL(".", home).href : "";

/** `text` as the address of a folder, or `undefined` if it is no web address. */
export function folderUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/(\/[^/]*\.html|\/shnn\.js|\/)?$/, "/");
}

export function isOnThisComputer(url: string): boolean {
  return PRIVATE_HOST.test(new URL(url).hostname);
}
