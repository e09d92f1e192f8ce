// @ts-check
// Validates each bake in a folder, and compares three.js's playback of it with stills of the same moments.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import validator from "gltf-validator";
import { AnimationMixer, Mesh, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

/** The bake's default bound, as a share of the motion. */
const BOUND = 0.01;
/** A still's liquid has its waves, and other triangles. Its volume and its middle may differ by this share of its fullest. */
const LIQUID_BOUND = 0.04;
const folder = process.argv[2];
// Node cannot decode pictures, and only the geometry is compared.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));

/** @param {string} name */
const load = (name) => loader.parseAsync(new Uint8Array(readFileSync(join(folder, name))).buffer, "");

/**
 * Each mesh's vertices, in its object's space and in the world.
 * @param {import("three").Object3D} scene
 * @returns {{ name: string, local: Vector3[], world: Vector3[], indices: ArrayLike<number> }[]}
 */
function meshes(scene) {
  scene.updateMatrixWorld();
  return scene.getObjectsByProperty("isMesh", true).filter((mesh) => mesh instanceof Mesh).map((mesh) => {
    const local = Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) => mesh.getVertexPosition(vertex, new Vector3()));
    const world = local.map((point) => mesh.localToWorld(point.clone()));
    return { name: mesh.name, local, world, indices: mesh.geometry.index?.array ?? [] };
  });
}

/** @type {(a: Vector3[], b: Vector3[]) => number} */
const farthest = (a, b) => a.reduce((most, point, vertex) => Math.max(most, point.distanceTo(b[vertex])), 0);

/**
 * The farthest that a vertex gets from its mean place.
 * @param {Vector3[][]} frames
 */
function motion(frames) {
  const mean = frames[0].map((_, vertex) => frames.reduce((sum, frame) => sum.add(frame[vertex]), new Vector3()).divideScalar(frames.length));
  return Math.max(...frames.map((frame) => farthest(frame, mean)));
}

/**
 * The volume and the centre of mass of a closed mesh.
 * @param {{ local: Vector3[], indices: ArrayLike<number> }} mesh
 */
function solid({ local, indices }) {
  const moment = new Vector3();
  let volume = 0;
  for (let corner = 0; corner < indices.length; corner += 3) {
    const [a, b, c] = [0, 1, 2].map((next) => local[indices[corner + next]]);
    const share = a.dot(b.clone().cross(c)) / 6;
    volume += share;
    moment.addScaledVector(a.clone().add(b).add(c), share / 4);
  }
  return { volume, middle: moment.divideScalar(volume) };
}

/** @param {string} message */
function fail(message) {
  console.error(`error: ${message}`);
  process.exitCode = 1;
}

const files = readdirSync(folder).filter((name) => name.endsWith(".glb"));
for (const name of files) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(join(folder, name))));
  if (issues.numErrors > 0) fail(`${name}: ${JSON.stringify(issues.messages.filter((/** @type {{ severity: number }} */ it) => it.severity === 0).slice(0, 3))}`);
}
console.log(`The validator read ${files.length} files.`);

for (const name of files.filter((name) => !name.includes("@"))) {
  const { scene, animations } = await load(name);
  const report = readFileSync(join(folder, name.replace(".glb", ".txt")), "utf8");
  const clips = animations.filter((clip) => clip.name.startsWith("Wobble") || report.includes(`clip \`${clip.name}\``));
  const mixer = new AnimationMixer(scene);
  clips.forEach((clip) => mixer.clipAction(clip).play());
  const duration = Math.max(...clips.map((clip) => clip.duration));
  /** @param {number} time */
  const at = (time) => (mixer.setTime(time), meshes(scene));
  const frames = Array.from({ length: 60 }, (_, frame) => at((duration * frame) / 60));
  let [worst, worstLiquid] = [0, 0];
  for (const still of files.filter((other) => other.startsWith(name.replace(".glb", "@")))) {
    const truth = meshes((await load(still)).scene);
    at(parseFloat(still.split("@")[1])).forEach((played, mesh) => {
      if (/^liquid/i.test(played.name)) {
        const [own, other] = [played, truth[mesh]].map(solid);
        const most = Math.max(...frames.map((frame) => solid(frame[mesh]).volume));
        const error = Math.max(Math.abs(own.volume - other.volume) / most, own.middle.distanceTo(other.middle) / Math.cbrt(most));
        if (other.volume > 1e-9) worstLiquid = Math.max(worstLiquid, error);
        return;
      }
      // Morphs show in the object's own space, and its flight as well in the world.
      for (const space of /** @type {const} */ (["local", "world"])) {
        // A hundredth of a millimetre is rounding.
        const error = Math.max(0, farthest(played[space], truth[mesh][space]) - 1e-5);
        worst = Math.max(worst, error && error / motion(frames.map((frame) => frame[mesh][space])));
      }
    });
  }
  const admitted = report.includes("over the bound");
  console.log(`three.js plays ${name} to ${(100 * worst).toFixed(2)}% of its motion${admitted ? "; the bake said that it is over the bound" : ""}.`);
  if (worst > BOUND && !admitted) fail(`${name} is over the bound`);
  if (worstLiquid > 0) console.log(`Its liquid's volume and middle are within ${(100 * worstLiquid).toFixed(2)}%.`);
  if (worstLiquid > LIQUID_BOUND) fail(`the liquid in ${name} is not where its stills have it`);
}
