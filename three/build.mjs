// Bundles the package into dist/, from src/ and what scripts/three has generated there.

import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { buildSync } from "esbuild";

const shared = { bundle: true, minify: true, target: "es2022", legalComments: "eof", logLevel: "warning" };

const [worker] = buildSync({
  ...shared,
  entryPoints: ["src/worker.ts"],
  format: "iife",
  define: { "import.meta.url": '""' },
  write: false,
}).outputFiles;
writeFileSync("src/generated/worker-source.ts", `export default ${JSON.stringify(worker.text)} as string;\n`);

rmSync("dist", { recursive: true, force: true });
buildSync({
  ...shared,
  entryPoints: ["src/index.ts", "src/react.tsx"],
  format: "esm",
  splitting: true,
  external: ["three", "react", "@react-three/fiber"],
  outdir: "dist",
  minify: !process.argv.includes("--readable"),
});
copyFileSync("src/generated/wobble_bg.wasm", "dist/wobble.wasm");

const run = (program, ...given) =>
  execFileSync(program, given, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

// Of the declarations, only those that the two entry points lead to.
const types = mkdtempSync(join(tmpdir(), "wobble-"));
run("npx", "tsc", "--project", "src", "--outDir", types);
const wanted = new Set(["index.d.ts", "react.d.ts"]);
for (const name of wanted) {
  cpSync(join(types, name), join("dist/types", name));
  const imports = readFileSync(join(types, name), "utf8").matchAll(/"(\.[\w./-]+)\.js"/g);
  for (const [, path] of imports) wanted.add(join(dirname(name), `${path}.d.ts`));
}
rmSync(types, { recursive: true });

for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(`../${name}`, `dist/${name}`);
const tree = run(
  "cargo",
  "tree",
  "-p",
  "wobble_wasm",
  "-e",
  "normal,no-proc-macro",
  "--prefix",
  "none",
  "-f",
  "{p}: {l}",
);
const crates = new Set(
  tree
    .replaceAll(" (*)", "")
    .split("\n")
    .filter((line) => line && !line.startsWith("wobble")),
);
const toml = readFileSync("node_modules/smol-toml/LICENSE", "utf8");
writeFileSync(
  "dist/THIRD-PARTY",
  `wobble.wasm has these crates in it:\n\n${[...crates].sort().join("\n")}\n\nThe scripts have smol-toml:\n\n${toml}`,
);
