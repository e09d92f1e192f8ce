// Chromium on a server of our own.

import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

import { Picture } from "./picture.mjs";
import { ROOT } from "./support.mjs";

export const RENDERERS = ["webgl", "webgpu", "fallback"];

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

/** Each route is a path's start, and a folder or a file's text. */
export async function serve(routes) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname).replace(/\/$/, "/index.html");
    const [start, source] = Object.entries(routes).find(([start]) => path.startsWith(start)) ?? [];
    try {
      const body = start.endsWith("/") ? readFileSync(join(source, path.slice(start.length))) : source;
      response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    execSync("command -v chromium || command -v chromium-browser || command -v google-chrome").toString().trim();
  const software = [
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
  ];
  return chromium.launch({ executablePath, args: [...software, "--disable-quic"] });
}

/** A page, with `problems`: what it has logged as errors or warnings, or thrown. */
export async function visit(browser, url, options = {}) {
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(120_000);
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on("console", (message) => {
    const isOurs =
      ["error", "warning"].includes(message.type()) &&
      !/GPU stall due to ReadPixels|KHR_parallel_shader_compile/.test(message.text());
    if (isOurs) page.problems.push(message.text());
  });
  if (url) await page.goto(url);
  return page;
}

/** The page of `page/harness.js`, for each renderer. */
export async function harness(routes = {}) {
  const [script] = buildSync({
    entryPoints: [join(import.meta.dirname, "page/harness.js")],
    bundle: true,
    format: "esm",
    write: false,
  }).outputFiles;
  const server = await serve({
    ...routes,
    "/playground/": join(ROOT, "target/web"),
    "/harness.js": script.text,
    "/index.html":
      '<link rel="icon" href="data:,"><body style="margin: 0"><script type="module" src="harness.js"></script>',
  });
  const browser = await launch();
  return {
    async page(renderer) {
      const page = await visit(browser, `${server.url}/?renderer=${renderer}`);
      await page.waitForFunction("window.isReady");
      page.open = (...given) => page.evaluate((given) => open(...given).then(() => {}), given);
      page.at = async (seconds) => new Picture(await page.evaluate((seconds) => at(seconds), seconds));
      return page;
    },
    close: () => browser.close().then(server.close),
  };
}
