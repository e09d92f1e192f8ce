// Builds the page into a folder: `node playground/build.mjs FOLDER`. `WOBBLE` is the studio's program, which makes its models.

import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { buildSync } from "esbuild";
import { pack } from "gltfpack";

const [out, gallery, generated] = [process.argv[2], "../crates/wobble/gallery", "playground/generated"];
const work = mkdtempSync(join(tmpdir(), "wobble-"));
for (const folder of ["models", "pictures", "draco"]) mkdirSync(join(out, folder), { recursive: true });

/** The GLB of one object with these keys. */
function baked(name, keys) {
  const [scene, model] = [join(work, `${name}.toml`), join(work, `${name}.glb`)];
  writeFileSync(scene, `[[object]]\n${keys}\n`);
  execFileSync(process.env.WOBBLE, ["bake", scene, "-o", model]);
  return model;
}

const files = { read: readFileSync, write: writeFileSync };
// Its names and UVs are kept, and its normals are fine enough to refract by.
const packing = ["-cc", "-kn", "-km", "-kv", "-vtf", "-vp", "15", "-vn", "12"];
for (const shape of JSON.parse(readFileSync(`${generated}/rules.json`)).Shape.words) {
  await pack(["-i", baked(shape, `shape = "${shape}"`), "-o", join(out, "models", `${shape}.glb`), ...packing], files);
}

const scenes = readdirSync(gallery).map((name) => [
  name.replace(".toml", ""),
  readFileSync(join(gallery, name), "utf8"),
]);
const pictures = [...new Set(scenes.join().match(/(?<=builtin:)\w+/g))];
for (const picture of pictures) {
  const model = readFileSync(baked(picture, `shape = "plane"\nmaterial.texture = "builtin:${picture}"`));
  const end = 20 + model.readUInt32LE(12);
  const { images, bufferViews } = JSON.parse(model.subarray(20, end));
  const { byteOffset = 0, byteLength } = bufferViews[images[0].bufferView];
  writeFileSync(join(out, "pictures", `${picture}.png`), model.subarray(end + 8 + byteOffset).subarray(0, byteLength));
}
writeFileSync(`${generated}/gallery.json`, JSON.stringify(Object.fromEntries(scenes)));
writeFileSync(`${generated}/pictures.json`, JSON.stringify(pictures));
rmSync(work, { recursive: true });

for (const name of ["draco_wasm_wrapper.js", "draco_decoder.wasm"]) {
  copyFileSync(`node_modules/three/examples/jsm/libs/draco/gltf/${name}`, join(out, "draco", name));
}
for (const name of ["index.html", "style.css"]) copyFileSync(`playground/${name}`, join(out, name));
copyFileSync("dist/wobble.wasm", join(out, "wobble.wasm"));
buildSync({
  entryPoints: ["playground/main.ts"],
  outfile: join(out, "main.js"),
  // The page draws with WebGLRenderer alone.
  external: ["./nodes.js"],
  define: { WASM_BYTES: String(statSync("dist/wobble.wasm").size) },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
