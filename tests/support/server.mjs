// A static host of the plainest kind: no special headers, and unknown files as octet streams.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { root } from "../../scripts/shell.mjs";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Serves `folder` under `prefix`. `add` puts further files on it, and `requests` lists every path asked for. */
export async function serve(folder = join(root, "dist"), prefix = "/") {
  const added = new Map();
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://any").pathname.replace(/\/$/, "/index.html");
    requests.push(path);
    const inFolder = () =>
      path.startsWith(prefix) && readFile(join(folder, path.slice(prefix.length))).catch(() => false);
    const { body = await inFolder(), headers } = added.get(path) ?? {};
    response.writeHead(body ? 200 : 404, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      ...headers,
    });
    response.end(body || "Not found");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    requests,
    add(path, body, headers = {}) {
      added.set(path, { body, headers });
      return origin + path;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
