import { BoxGeometry, Mesh } from "three";
import { Wobble } from "wobble-three";

const wobble = await Wobble.load();
const prop = wobble.add(new Mesh(new BoxGeometry(0.1, 0.1, 0.1)), { liquid: { wall: 0 } });
await prop.ready;
wobble.update(1 / 60);
console.log(`${prop.liquid.litres.toFixed(1)} litres, up ${prop.liquid.normal.y}`);
