import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs the server that `command(port)` names while `use(origin)` lasts. */
export async function withService(command, use) {
  const port = await freePort();
  const [program, ...args] = command(port);
  // In a group of its own, so that the browsers and kernels that it starts end with it.
  const service = spawn(program, args, { detached: true, stdio: "ignore" });
  await once(service, "spawn");
  const origin = `http://127.0.0.1:${port}`;
  try {
    await expect(() => fetch(origin, { redirect: "manual" }), `${program} answers`).toPass({
      timeout: 60_000,
    });
    await use(origin);
  } finally {
    process.kill(-service.pid);
  }
}
