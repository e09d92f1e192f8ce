// A wave that runs along a sheet. A mask holds its left edge still.

import { DoubleSide, PlaneGeometry } from "three";
import { Wobble } from "wobble-three";

import { mesh, run } from "./stage.js";

const sheet = mesh(new PlaneGeometry(1.5, 0.9), { color: "#f0a020", side: DoubleSide }, 0.8);

const wobble = await Wobble.load();
const mask = { gradient: { from: [-0.75, 0, 0], to: [0.75, 0, 0] } };
wobble.add(sheet, { wave: { amplitude: 0.12, wavelength: 0.6, travel: [1, -0.3, 0], displace: [0, 0, 1], mask } });

run((seconds) => wobble.update(seconds));
