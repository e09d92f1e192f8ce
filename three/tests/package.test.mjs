// The tarball, installed outside the checkout as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launch, serve, visit } from "./browser.mjs";
import { Picture } from "./picture.mjs";
import { ROOT, scratchFolder } from "./support.mjs";

const [app, browser] = [scratchFolder(), await launch()];
after(() => browser.close());

const run = (program, ...given) => execFileSync(program, given, { cwd: app, encoding: "utf8", stdio: "pipe" });
const { packages } = JSON.parse(readFileSync(join(ROOT, "three/package-lock.json")));
const locked = [
  "three",
  "@types/three",
  "vite",
  "react",
  "react-dom",
  "@types/react",
  "@react-three/fiber",
  "typescript",
].map((name) => `${name}@${packages[`node_modules/${name}`].version}`);
cpSync(join(import.meta.dirname, "app"), app, { recursive: true });
writeFileSync(join(app, "package.json"), '{ "type": "module" }');
run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", join(ROOT, "target/wobble-three.tgz"), ...locked);

/** The first of a page's pictures that passes a test. It must log nothing of its own. */
async function shows(url, isWanted, act = () => {}) {
  const page = await visit(browser, url, { viewport: { width: 160, height: 160 } });
  let [last, isShown] = [undefined, false];
  for (let tries = 0; tries < 100 && !isShown; tries++) {
    const picture = new Picture(await page.screenshot());
    [isShown, last] = [isWanted(picture, last ?? picture), picture];
    await act(page);
  }
  await page.close();
  // React Three Fiber uses what three.js has deprecated.
  assert.deepEqual(
    page.problems.filter((text) => !/^THREE.*deprecated/.test(text)),
    [],
    url,
  );
  assert.ok(isShown, url);
}

/** The app's box fills a quarter of the picture, and is half full. */
const isHalfFull = (picture) => Math.abs(picture.share(([red, , blue]) => blue > red + 60) - 0.125) < 0.02;

test("it runs in Node, which then ends", () => {
  assert.match(run("node", "server.js"), /^0.5 litres, up 1/);
});

test("its types pass a right program, and refuse a wrong key", () => {
  run(
    "npx",
    "tsc",
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--jsx",
    "react-jsx",
    "--skipLibCheck",
    "typed.tsx",
  );
});

test("it runs from Vite's server and from Vite's build, with WebGPURenderer and with React", async () => {
  const vite = await import(join(app, "node_modules/vite/dist/node/index.js"));
  const pages = ["index.html", "react.html"];
  const config = {
    root: app,
    logLevel: "error",
    build: { rollupOptions: { input: pages.map((name) => join(app, name)) } },
  };
  const live = await (await vite.createServer({ ...config, server: { host: "127.0.0.1", port: 0 } })).listen();
  await vite.build(config);
  const built = await serve({ "/": join(app, "dist") });
  try {
    for (const url of [live.resolvedUrls.local[0], `${built.url}/`])
      for (const name of pages) await shows(url + name, isHalfFull);
  } finally {
    await Promise.all([live.close(), built.close()]);
  }
});

test("each example runs from a plain import map, and moves", async () => {
  const examples = join(ROOT, "three/examples");
  const server = await serve({
    "/examples/": examples,
    "/dist/": join(app, "node_modules/wobble-three/dist"),
    "/": app,
  });
  const names = readdirSync(examples).flatMap((name) => /^(?!stage)(.*)\.js$/.exec(name)?.[1] ?? []);
  assert.equal(names.length, 6);
  const isDrawn = (picture) => picture.share(([red, green, blue]) => red > blue + 20 && green > blue) > 0.1;
  try {
    for (const name of names) {
      await shows(
        `${server.url}/examples/?${name}`,
        (now, last) => isDrawn(last) && now.difference(last) > 0.005,
        (page) => name === "jelly" && page.mouse.click(80, 90),
      );
    }
  } finally {
    server.close();
  }
});
