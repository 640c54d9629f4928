import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";

export default defineConfig({
  testDir: "tests",
  testMatch: "*.spec.mjs",
  // Each test trains, which takes a core of its own.
  workers: 1,
  // Generous, since no test is about time: `npm run benchmark` is.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions, viewport: { width: 1280, height: 720 } },
});
