// A jelly to poke, press and pull. Each poke changes its colour.

import { SphereGeometry } from "three";
import { Wobble } from "wobble-three";

import { camera, mesh, renderer, run } from "./stage.js";

const blob = mesh(new SphereGeometry(0.6, 48, 32).scale(1, 0.8, 1), { color: "#40c040", roughness: 0.2 }, 0.47);

const wobble = await Wobble.load();
wobble.connect(renderer.domElement, camera);
wobble.add(blob, { jelly: {} }).addEventListener("poked", () => blob.material.color.offsetHSL(-0.05, 0, 0));

run((seconds) => wobble.update(seconds));
