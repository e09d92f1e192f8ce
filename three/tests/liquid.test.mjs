// Liquid in Node, with no renderer.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  BoxGeometry,
  CylinderGeometry,
  InstancedMesh,
  Matrix4,
  MeshStandardMaterial,
  Raycaster,
  Scene,
  SphereGeometry,
  Vector3,
} from "three";
import { SceneFile } from "wobble-three";

import { degreesBetween, loadModel, mesh, near, play, scratchFolder, studio, world } from "./support.mjs";

const UP = new Vector3(0, 1, 0);
const cup = () => mesh(new CylinderGeometry(0.04, 0.04, 0.1, 32));

test("a box holds its volume, and its level is where its fill says", async (t) => {
  const [wobble, box] = [await world(t), mesh(new BoxGeometry(0.1, 0.2, 0.3))];
  box.position.y = 1;
  const prop = wobble.add(box, { liquid: { fill: 0.25, wall: 0 } });
  assert.equal(prop.liquid, undefined);
  await prop.ready;
  near(prop.liquid.capacity, 0.006, 6e-5);
  near(prop.liquid.point.y, 0.95, 0.002);
  prop.set({ liquid: { fill: 0.75 } });
  wobble.update(1 / 60);
  near(prop.liquid.litres, 4.5, 0.05);
  near(prop.liquid.depthAt(new Vector3(0, 1, 0)), 0.05, 0.002);
});

test("a steady push tilts the surface to the pull that is felt, at any frame rate", async (t) => {
  for (const rate of [30, 144]) {
    const [wobble, vessel] = [await world(t), cup()];
    const prop = wobble.add(vessel, { liquid: { damping: 1 } });
    await prop.ready;
    play(wobble, 2, (time) => (vessel.position.x = 0.5 * 2 * time ** 2), rate);
    near(degreesBetween(prop.liquid.normal, new Vector3(2, 9.81, 0)), 0, 0.3);
  }
});

test("a pour agrees with `wobble trace`", async (t) => {
  const folder = scratchFolder();
  for (const shape of ["bottle", "goblet"]) {
    writeFileSync(join(folder, "shape.toml"), `[[object]]\nshape = "${shape}"`);
    studio("bake", join(folder, "shape.toml"), "-o", join(folder, `${shape}.glb`));
  }
  const path = join(folder, "pour.toml");
  writeFileSync(
    path,
    `duration = 4
    stage = { floor_height = 0 }
    [[object]]
    name = "bottle"
    model = "bottle.glb"
    position = [-0.29, 0.16, 0]
    rotation = [0, 0, -58]
    liquid = { preset = "wine", fill = 0.7, open = true }
    key = [
      { time = 0.6, position = [-0.315, 0.245, 0], rotation = [0, 0, -84], ease = true },
      { time = 2.6, position = [-0.318, 0.28, 0], rotation = [0, 0, -92] },
      { time = 3.2, position = [-0.2, 0.16, 0.1], rotation = [0, 30, -10], ease = true },
    ]
    [[object]]
    name = "goblet"
    model = "goblet.glb"
    position = [0.03, 0, 0]
    liquid = { preset = "wine", fill = 0.1, surface = "mesh" }`,
  );
  const frames = studio("trace", path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const [wobble, file, props] = [await world(t, { floor: 0 }), await SceneFile.load(path), {}];
  const place = (object, { world_from_object }) =>
    Object.assign(object, { matrixAutoUpdate: false }).matrix.fromArray(world_from_object);
  for (const name of ["bottle", "goblet"]) {
    const model = await loadModel(join(folder, `${name}.glb`));
    place(model.scene, frames[0].objects[name]);
    props[name] = wobble.add(model, file.object(name));
  }
  await Promise.all(Object.values(props).map((prop) => prop.ready));
  const worst = { angle: 0, volume: 0, tilt: 0 };
  frames.forEach(({ objects, time }, index) => {
    Object.entries(props).forEach(([name, prop]) => place(prop.object, objects[name]));
    wobble.update(time - (frames[index - 1]?.time ?? 0));
    for (const [name, { liquid }] of Object.entries(props)) {
      const wanted = objects[name].liquid;
      worst.angle = Math.max(worst.angle, degreesBetween(liquid.normal, new Vector3(...wanted.normal)));
      worst.volume = Math.max(worst.volume, Math.abs(liquid.volume / wanted.volume - 1));
      worst.tilt = Math.max(worst.tilt, degreesBetween(liquid.normal, UP));
    }
  });
  t.diagnostic(JSON.stringify(worst));
  assert.ok(worst.tilt > 5 && props.goblet.liquid.fill > 0.2, "it must slosh and pour to be a test");
  near(worst.angle, 0, 0.5, "the worst angle");
  near(worst.volume, 0, 0.001, "the worst volume");
});

test("a source fills a cup with its ingredient, and the events and totals account for it all", async (t) => {
  const wobble = await world(t, { floor: -0.1, ingredient: { ink: { color: "navy" } } });
  const [tap, heard] = [cup(), []];
  tap.position.y = 0.2;
  const vessel = wobble.add(cup(), { liquid: { fill: 0, open: true } });
  const source = wobble.add(tap, { source: { ingredient: "ink", rate: 0.3, direction: new Vector3(0, -1, 0) } });
  for (const type of ["poured", "overflowed", "spilled"]) wobble.addEventListener(type, (event) => heard.push(event));
  await vessel.ready;
  play(wobble, 3);
  const { added, inFlight, spilled } = wobble.totals;
  near(added, 0.0009, 2e-5);
  near(vessel.liquid.volume + inFlight + spilled, added, 1e-8);
  assert.deepEqual(Object.keys(vessel.liquid.contents), ["ink"]);
  assert.deepEqual([...new Set(heard.map(({ type }) => type))], ["poured", "overflowed", "spilled"]);
  assert.ok(heard[0].prop === source && heard[0].into === vessel);
  near(
    heard.reduce((sum, { volume = 0 }) => sum + volume, 0),
    spilled,
    0.2 * spilled,
  );
});

test("a stream lands on an obstacle, and on what the game's own ray caster finds", async (t) => {
  const [wobble, tap, shelf, heard] = [await world(t, { floor: -1 }), cup(), mesh(new BoxGeometry(1, 0.1, 1)), []];
  tap.position.y = 0.5;
  wobble
    .add(tap, { source: { rate: 0.1, direction: [0, -1, 0] } })
    .addEventListener("spilled", (event) => heard.push(event));
  const obstacle = wobble.add(shelf, { obstacle: true });
  play(wobble, 1);
  assert.equal(heard.at(-1).on, obstacle);
  near(heard.at(-1).point.y, 0.05, 0.005);
  wobble.rayCaster = ({ origin, direction }, reach) => {
    const distance = (0.25 - origin.y) / direction.y;
    return distance >= 0 && distance <= reach ? { distance, normal: UP } : null;
  };
  play(wobble, 1);
  near(heard.at(-1).point.y, 0.25, 0.005);

  await wobble.add(shelf, { obstacle: null, jelly: {} }).ready;
  wobble.rayCaster = ({ origin, direction }, reach) =>
    new Raycaster(origin, direction, 0, reach).intersectObject(shelf).at(0);
  play(wobble, 1);
  near(heard.at(-1).point.y, 0.05, 0.005, "where it lands on a prop that three.js's own caster finds");
  const warn = t.mock.method(console, "warn", () => {});
  wobble.rayCaster = () => wobble.propOf(shelf).release();
  play(wobble, 1);
  assert.match(warn.mock.calls.map((call) => call.arguments[0]).join(), /^[^,]*it failed.*cannot use it[^(]*$/);
});

test("what a bottle held is drawn after it has been smashed and taken away", async (t) => {
  const [wobble, bottle, scene] = [await world(t, { floor: -0.2 }), cup(), new Scene()];
  const prop = wobble.add(scene.add(bottle).children[0], { liquid: {} });
  await prop.ready;
  prop.liquid.burst();
  prop.remove();
  scene.remove(bottle);
  play(wobble, 1);
  assert.ok(wobble.totals.puddled > 0 && scene.children.length > 0);
  wobble.dispose();
  assert.deepEqual(scene.children, []);
});

test("a game's edits are kept when other settings change", async (t) => {
  const wobble = await world(t);
  const [one, other] = [0, 1].map(() => wobble.add(cup(), { liquid: { fill: 0 } }));
  await other.ready;
  near(one.liquid.add("milk", 0.2), 0.2, 1e-6);
  near(one.liquid.transfer(other.liquid, 0.05).milk, 0.05, 1e-6);
  one.set({ liquid: { fizz: 1 } });
  play(wobble, 0.1);
  near(one.liquid.contents.milk, 0.15, 1e-5);
  near(other.liquid.litres, 0.05, 1e-5);
});

test("each instance has a liquid of its own", async (t) => {
  const [wobble, cups] = [await world(t), new InstancedMesh(cup().geometry, new MeshStandardMaterial(), 3)];
  const prop = wobble.add(cups, { liquid: { fill: 0.5, damping: 1 } });
  prop.instance(2).set({ liquid: { fill: 0.2 } });
  await prop.ready;
  play(wobble, 1.5, (time) => {
    cups.setMatrixAt(1, new Matrix4().makeTranslation(time ** 2, 0, 0));
    cups.instanceMatrix.needsUpdate = true;
  });
  const liquids = [0, 1, 2].map((index) => prop.instance(index).liquid);
  liquids.forEach(({ fill }, index) => near(fill, [0.5, 0.5, 0.2][index], 1e-4));
  liquids.forEach(({ normal }, index) => near(degreesBetween(normal, UP), [0, 11.52, 0][index], 0.3));
});

test("a ball of half the liquid's density floats half under", async (t) => {
  const [wobble, tank, ball] = [await world(t), mesh(new BoxGeometry(0.4, 0.4, 0.4)), mesh(new SphereGeometry(0.03))];
  ball.position.y = 0.15;
  const prop = wobble.add(tank.add(ball), { liquid: { preset: "water", fill: 0.25 } });
  prop.carry(ball, { density: 500 });
  await prop.ready;
  play(wobble, 6);
  near(ball.matrixWorld.elements[13], prop.liquid.point.y, 0.004);
  assert.equal(ball.position.y, 0.15);
});

test("a hidden tab is a pause, and frames that are no time at all do no harm", async (t) => {
  const [wobble, vessel] = [await world(t), cup()];
  const prop = wobble.add(vessel, { liquid: { fill: 0.9, open: true } });
  await prop.ready;
  play(wobble, 0.1);
  vessel.position.x = 0.3;
  for (const seconds of [600, 0, -1, NaN, Infinity]) wobble.update(seconds);
  play(wobble, 0.1);
  near(degreesBetween(prop.liquid.normal, UP), 0, 0.1);
  near(prop.liquid.fill, 0.9, 1e-5);
});
