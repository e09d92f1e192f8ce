// A flag in a gusting wind. Its two triangles are refined as far as it needs.

import { CylinderGeometry, PlaneGeometry } from "three";
import { Wobble } from "wobble-three";

import { mesh, run } from "./stage.js";

mesh(new CylinderGeometry(0.015, 0.015, 1.45).translate(-0.5, 0, 0), { color: "#5a3a20" }, 0.725);
const cloth = mesh(new PlaneGeometry(1, 0.65), { color: "#c81028" }, 1.1);

const wobble = await Wobble.load({ wind: { velocity: [5, 0, 1], gusts: 0.4 } });
wobble.add(cloth, { flag: { pin: "left" } });

run((seconds) => wobble.update(seconds));
