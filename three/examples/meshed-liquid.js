// Water whose top is at its real depth, with a ring that floats on it.

import { SphereGeometry, TorusGeometry } from "three";
import { Wobble } from "wobble-three";

import { mesh, run } from "./stage.js";

const globe = mesh(new SphereGeometry(0.6, 64, 32), {}, 0.6);
const ring = mesh(new TorusGeometry(0.13, 0.05).rotateX(Math.PI / 2), { color: "#ff5a2a" });
globe.add(ring);

const wobble = await Wobble.load();
wobble.add(globe, { liquid: { preset: "water", color: "#50c0e8", surface: "mesh" } }).carry(ring);

run((seconds, time) => {
  globe.position.x = 0.2 * Math.sin(3 * time);
  wobble.update(seconds);
});
