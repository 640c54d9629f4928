// Where the demo's files are, and whether a student could reach them.

const THIS_COMPUTER = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
const PRIVATE_NETWORKS = [
  // RFC 1918, link-local addresses, and the shared space of RFC 6598.
  /^(10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168|169\.254|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d+\.\d+$/,
  // Their like in IPv6.
  /^\[(f[cd][\da-f]{2}|fe[89ab][\da-f]):/,
  // Names that only a local network resolves.
  /^[\w-]+$|\.(local|lan|internal|home\.arpa)$/,
];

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

/** From where an address can be opened. */
export function reachOf(url: string): "computer" | "network" | "anywhere" {
  const { hostname } = new URL(url);
  if (THIS_COMPUTER.test(hostname)) return "computer";
  return PRIVATE_NETWORKS.some((pattern) => pattern.test(hostname)) ? "network" : "anywhere";
}
