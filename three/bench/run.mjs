// Measures crowds beside plain ones, in Chromium. ROWS picks those whose names have its text.
// If WOBBLE_OPTICS is a folder of scenes that were path traced, it draws those into target/optics/, to be scored.

import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { harness } from "../tests/browser.mjs";
import { ROOT } from "../tests/support.mjs";

const optics = process.env.WOBBLE_OPTICS;
const rig = await harness({ "/bench/": import.meta.dirname, ...(optics && { "/optics/": optics }) });

console.log(
  "| Renderer | Crowd | Plain frame, ms | With Wobble, ms | Ratio | Of that, `update`, ms | Draw calls |\n|---|---|---|---|---|---|---|",
);
for (const renderer of ["webgl", "webgpu"]) {
  const page = await rig.page(renderer);
  const names = await page.evaluate(async () => Object.keys((await import("/bench/crowds.js")).CROWDS));
  for (const name of names.filter((own) => own.includes(process.env.ROWS ?? ""))) {
    const { plain, live, update, calls } = await page.evaluate(
      async (name) => (await import("/bench/crowds.js")).measure(name),
      name,
    );
    console.log(
      `| ${[renderer, name, plain.toFixed(0), live.toFixed(0), `${(live / plain).toFixed(2)}×`, update.toFixed(1), calls].join(" | ")} |`,
    );
  }
  page.problems.forEach((problem) => console.error(problem));
  if (optics) await drawOptics(page, renderer);
  await page.close();
}
await rig.close();

async function drawOptics(page, renderer) {
  const folder = join(ROOT, "target/optics", renderer);
  mkdirSync(folder, { recursive: true });
  for (const name of ["tumbler", "flask", "empty"]) {
    const files = Object.fromEntries(["backdrop.glb", `${name}.glb`].map((file) => [file, `/optics/${file}`]));
    await page.open(readFileSync(join(optics, `${name}.toml`), "utf8"), 320, 320, files);
    (await page.at(0.1)).save(join(folder, `${name}.png`));
  }
}
