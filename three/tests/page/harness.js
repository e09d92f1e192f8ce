// The page that the tests drive. It draws a scene file with either renderer, at a fixed rate.

import * as THREE from "three";
import { WebGPURenderer } from "three/webgpu";

import { parseScene } from "../../playground/format.js";
import { Library } from "../../playground/library.js";
import { Show } from "../../playground/show.js";
import { Stage } from "../../playground/stage.js";
import { SceneFile, Wobble } from "../../src/index.js";

const kind = new URLSearchParams(location.search).get("renderer");
const antialias = !location.search.includes("aliased");
const renderer =
  kind === "webgl"
    ? new THREE.WebGLRenderer({ antialias })
    : new WebGPURenderer({ antialias, forceWebGL: kind === "fallback" });
if (renderer instanceof WebGPURenderer) await renderer.init();
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const library = new Library("/playground/");

/** The canvas as a PNG, after drawing. */
async function shoot(scene, camera) {
  // The node renderer draws shadows and skins once for each of the browser's frames.
  await new Promise(requestAnimationFrame);
  renderer.render(scene, camera);
  return renderer.domElement.toDataURL();
}

let playing;

async function open(text, width, height, files = {}) {
  playing?.wobble.dispose();
  playing?.show.dispose();
  playing?.stage.dispose();
  for (const [name, url] of Object.entries(files)) library.add(name, await (await fetch(url)).blob());
  const wobble = await load({ renderer });
  const show = await Show.open(wobble, parseScene(text, "scene"), library);
  const stage = new Stage(show);
  playing = { wobble, show, stage };
  wobble.set(stage.world);
  stage.setUp(renderer);
  renderer.setSize(width, height);
  stage.fit(width / height, false);
  await show.start();
  show.advance(0);
  // Wobble learns of the camera from a frame.
  renderer.render(stage.scene, stage.camera);
  return playing;
}

function at(seconds) {
  const { show, stage } = playing;
  while (show.time < seconds - 1e-6) show.advance(Math.min(1 / 60, seconds - show.time));
  return shoot(stage.scene, stage.camera);
}

function load(options) {
  return Wobble.load({ wasm: "/playground/wobble.wasm", ...options });
}

Object.assign(window, {
  THREE,
  SceneFile,
  renderer,
  library,
  load,
  shoot,
  open,
  at,
  playing: () => playing,
  isReady: true,
});
