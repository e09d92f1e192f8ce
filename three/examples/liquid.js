// Wine in a swaying bottle. Its mesh becomes the glass.

import { CapsuleGeometry } from "three";
import { Wobble } from "wobble-three";

import { mesh, run } from "./stage.js";

const bottle = mesh(new CapsuleGeometry(0.3, 0.55, 16, 48), { color: "#e8fff0" }, 0.62);

const wobble = await Wobble.load();
wobble.add(bottle, { liquid: { preset: "wine", fill: 0.6 } });

run((seconds, time) => {
  bottle.position.x = 0.3 * Math.sin(2.5 * time);
  bottle.rotation.z = 0.4 * Math.sin(1.3 * time);
  wobble.update(seconds);
});
