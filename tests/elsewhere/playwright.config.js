// Checks that need programs which `npm test` does not. docs/embedding.md lists them.
import config from "../../playwright.config.js";

export default { ...config, testDir: ".", testMatch: "*.check.mjs", outputDir: "../../test-results" };
