// A stone egg that swells, and glows through its cracks.

import { SphereGeometry } from "three";
import { Wobble } from "wobble-three";

import { mesh, run } from "./stage.js";

const egg = mesh(new SphereGeometry(0.45, 48, 32).scale(1, 1.3, 1), { color: "#484c54", roughness: 0.8 }, 0.62);

const wobble = await Wobble.load();
wobble.add(egg, { pulse: { amplitude: 0.05, period: 1.5, shell: { glow: "#ff7410" } } });

run((seconds) => wobble.update(seconds));
