import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((file) => existsSync(file));

const executablePath = process.env.SHNN_CHROME ?? onPath;

/** A host name for the test's own server. Unlike localhost, it is no secure context. */
export const CLASSROOM = "classroom.test";

/** Where Chrome is not on the PATH, as on macOS and Windows, Playwright knows its usual place. */
export const launchOptions = {
  ...(executablePath ? { executablePath } : { channel: "chrome" }),
  args: ["--disable-quic", `--host-resolver-rules=MAP ${CLASSROOM} 127.0.0.1`],
};
