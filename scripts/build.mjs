// Writes `dist/`.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildCpuModule, buildUnpackModule, buildWebgpuModule } from "./build-wasm.mjs";
import { setUp } from "./setup.mjs";
import { root, run } from "./shell.mjs";

setUp();
const { build, runnerImport } = await import("vite");

const path = (...parts) => join(root, ...parts);
const source = async (file) => (await runnerImport(path("web", file))).module;
const write = (name, text) => writeFileSync(path("dist", name), text);

/** One entry of `web/` as one minified script. `constants` are described in `web/globals.d.ts`. */
async function bundle(entry, format, constants = {}, alias = []) {
  const { output } = await build({
    root,
    configFile: false,
    logLevel: "warn",
    resolve: {
      alias: [...alias, { find: /^\.\/encoder\.js$/, replacement: path("scripts/no-encoder.mjs") }],
    },
    define: Object.fromEntries(Object.entries(constants).map(([name, text]) => [name, JSON.stringify(text)])),
    build: {
      write: false,
      modulePreload: false,
      chunkSizeWarningLimit: Infinity,
      // An older target would rewrite `light-dark()` into something that ignores the host's scheme.
      target: ["chrome123", "firefox120", "safari17.5"],
      rolldownOptions: {
        // The API imports it when it is needed, from the file of that name beside it.
        external: (id) => id === "../engine/unpack.js",
        makeAbsoluteExternalsRelative: false,
        input: path("web", entry),
        preserveEntrySignatures: "strict",
        output: { format, paths: { "../engine/unpack.js": "./unpack.js" } },
      },
    },
  });
  return output[0].code;
}

/** A host may declare no encoding, or a wrong one. */
const ascii = (code) =>
  code.replace(/[^\0-\x7f]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

const { pack } = await source("packing.ts");
const { script, singleFile, STANDALONE } = await source("embed/snippets.ts");
const wasm = pack(readFileSync(buildCpuModule()));
const element = await bundle("install.ts", "iife", {
  SHNN_WORKER: await bundle("engine/cpu-worker.ts", "iife"),
  SHNN_RECORDING: pack(readFileSync(path("examples/swing.csv"))),
  SHNN_DOUBLE_PENDULUM: pack(readFileSync(path("web/models/double-pendulum.safetensors"))),
});
const gzipped = (file) => gzipSync(readFileSync(file)).toString("base64");
const unpacker = { SHNN_UNPACK_WASM: gzipped(buildUnpackModule()) };
const webgpu = await bundle(
  "engine/webgpu-worker.ts",
  "iife",
  { SHNN_WEBGPU_WASM: gzipped(buildWebgpuModule()) },
  [{ find: "../generated/cpu/shnn", replacement: path("web/generated/webgpu/shnn.js") }],
);
const install = `function installShnn(SHNN_WASM){${ascii(element)}}`;
writeFileSync(path("web/generated/install.js"), `export default ${install}`);
writeFileSync(path("web/generated/install.d.ts"), "export default installShnn;\n");

rmSync(path("dist"), { recursive: true, force: true });
mkdirSync(path("dist"));
write("shnn.js", script(install, wasm));
write("shnn-webgpu.js", ascii(webgpu));
write("shnn-unpack.js", ascii(await bundle("engine/unpack-worker.ts", "iife", unpacker)));
write("unpack.js", await bundle("engine/unpack.ts", "es", unpacker));
write(STANDALONE, singleFile(script(install, wasm), {}, "Learning a Hamiltonian"));
write("api.js", `const SHNN_WASM="${wasm}";${await bundle("api/index.ts", "es")}`);
write("widget.js", await bundle("widget/widget.ts", "es"));
write("shnn.wasm.packed", wasm);
cpSync(path("index.html"), path("dist/index.html"));
cpSync(path("web/page/page.css"), path("dist/page.css"));
cpSync(path("web/widget/shnn_widget.py"), path("dist/shnn_widget.py"));

run(process.execPath, [path("node_modules/typescript/bin/tsc"), "--project", "web/api"]);
// Only the plain types: the classes after them would make every user's project need the DOM's.
const [plainTypes] = readFileSync(path("web/generated/cpu/shnn.d.ts"), "utf8").split(/^export class /m);
mkdirSync(path("dist/types/generated/cpu"), { recursive: true });
write("types/generated/cpu/shnn.d.ts", plainTypes);
console.log("Built dist/");
