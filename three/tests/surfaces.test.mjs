// Deformed surfaces in Node, as a `Raycaster` finds them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  Bone,
  BoxGeometry,
  DataTexture,
  Float32BufferAttribute,
  InstancedMesh,
  Matrix4,
  MeshStandardMaterial,
  Skeleton,
  SkinnedMesh,
  SphereGeometry,
  Uint16BufferAttribute,
  Vector3,
} from "three";
import { SceneFile } from "wobble-three";

import { firstHit, mesh, near, play, scratchFolder, world } from "./support.mjs";

const SWELL = { amplitude: 0.1, phase: 0.5 };
const sphere = () => new SphereGeometry(1, 64, 48);
/** How far from its middle a ball at `x` is met, from above or from below. */
const radius = (object, side, x = 0) => Math.abs(firstHit(object, [x + 0.01, 5 * side, 0.01], [0, -side, 0]).point.y);

test("a ray meets a twisted bar where the turn puts its face", async (t) => {
  const [wobble, bar] = [await world(t), mesh(new BoxGeometry(1, 2, 1))];
  await wobble.add(bar, { twist: { angle: 60 } }).ready;
  const hit = firstHit(bar, [0, 0, 5], [0, 0, -1]);
  assert.equal(hit.object, bar);
  near(hit.point.z, 0.5 / Math.cos(Math.PI / 6), 0.005);
  wobble.remove(bar);
  near(firstHit(bar, [0, 0, 5], [0, 0, -1]).point.z, 0.5, 1e-6);
});

test("a swell follows its settings as they change, and its masks", async (t) => {
  const [wobble, ball] = [await world(t), mesh(sphere())];
  const prop = wobble.add(ball, { pulse: SWELL });
  const radii = async (changes) => {
    prop.set({ pulse: changes });
    await prop.ready;
    wobble.update(0);
    return [1, -1].map((side) => Math.round(100 * radius(ball, side)));
  };
  assert.deepEqual(await radii({}), [110, 110]);
  assert.deepEqual(await radii({ amplitude: 0.2 }), [120, 120]);
  assert.deepEqual(await radii({ mask: { sphere: { center: [0, 1, 0], radius: 0.8 } } }), [120, 100]);
  // A sphere's V is 0 at its bottom.
  const rows = [255, 255, 255, 0, 0, 0].flatMap((red) => [red, 0, 0, 255]);
  prop.set({ pulse: { mask: { texture: new DataTexture(new Uint8Array(rows), 1, 6) } } });
  await prop.ready;
  const sideways = (y) => firstHit(ball, [5, y, 0.01], [-1, 0, 0]).point.length();
  near(sideways(-0.7), 1.2, 0.01);
  near(sideways(0.7), 1, 0.01);
  // Its U is a half at +X, and a quarter at +Z.
  const file = new SceneFile('[[object]]\nmodel = "props/idol.glb"\npulse.mask.texture = "builtin:ramp"');
  prop.set(file.object("idol"));
  await prop.ready;
  near(sideways(0), 1.1, 0.01);
  near(firstHit(ball, [0.01, 0, 5], [0, 0, -1]).point.length(), 1.05, 0.01);
});

test("a scene file and its painting load, as Windows saves them too", async (t) => {
  const folder = scratchFolder();
  const save = (name, text) => writeFileSync(join(folder, name), `\ufeff${text.replaceAll("\n", "\r\n")}`);
  save("a #1.paint.toml", "version = 1\ndabs = [[0, -1, 0, 0.8, 0.2, 1]]\n");
  save(
    "scene.toml",
    `version = 1\n[[object]]\nname = "egg"\nshape = "sphere"\n[object.pulse]\namplitude = 0.1\nphase = 0.5\nmask.painted = "a #1.paint.toml"\n`,
  );
  const [wobble, ball, file] = [await world(t), mesh(sphere()), await SceneFile.load(join(folder, "scene.toml"))];
  await wobble.add(ball, file.object("egg")).ready;
  near(radius(ball, -1), 1.1, 0.005);
  near(radius(ball, 1), 1, 0.005);
  assert.throws(() => file.object("eg"), /did you mean `egg`/);
  assert.throws(() => new SceneFile("version = 2\nnew = 1"), /update Wobble/);
});

test("a skinned mesh is deformed where its bones put it", async (t) => {
  const [wobble, geometry, bone] = [await world(t), sphere(), new Bone()];
  const { count } = geometry.attributes.position;
  geometry.setAttribute("skinIndex", new Uint16BufferAttribute(new Uint16Array(4 * count), 4));
  geometry.setAttribute(
    "skinWeight",
    new Float32BufferAttribute(
      Array.from({ length: 4 * count }, (_, at) => Number(at % 4 === 0)),
      4,
    ),
  );
  const ball = new SkinnedMesh(geometry, new MeshStandardMaterial()).add(bone);
  ball.bind(new Skeleton([bone]));
  await wobble.add(ball, { pulse: SWELL }).ready;
  bone.position.x = 4;
  wobble.update(1 / 60);
  near(radius(ball, 1, 4), 1.1, 0.005);
});

test("a poke moves one instance of a jelly, and dies away", async (t) => {
  const [wobble, balls, heard] = [await world(t), new InstancedMesh(sphere(), new MeshStandardMaterial(), 2), []];
  balls.setMatrixAt(1, new Matrix4().makeTranslation(4, 0, 0));
  const prop = wobble.add(balls, { jelly: { duration: 1 } });
  prop.addEventListener("poked", ({ instance, first }) => heard.push([instance, first]));
  await prop.ready;
  prop.instance(1).poke(new Vector3(4, 1, 0));
  play(wobble, 0.05);
  assert.deepEqual(heard, [[1, true]]);
  assert.equal(firstHit(balls, [4, 5, 0.01], [0, -1, 0]).instanceId, 1);
  assert.ok(radius(balls, 1, 4) < 0.99);
  near(radius(balls, 1), 1, 0.002);
  play(wobble, 4);
  near(radius(balls, 1, 4), 1, 0.002);
});

test("the wind is the world's, with what a fan adds", async (t) => {
  const wobble = await world(t, { wind: { velocity: [0, 0, 2], gusts: 0 } });
  const ahead = new Vector3(0.2, 0, 0);
  wobble.update(0.1);
  assert.deepEqual(wobble.windAt(ahead).toArray(), [0, 0, 2]);
  const fan = wobble.add(mesh(sphere()), { wind: { direction: [1, 0, 0] } });
  wobble.update(0.1);
  assert.ok(wobble.windAt(ahead).x > 1);
  fan.remove();
  wobble.update(0.1);
  assert.equal(wobble.windAt(ahead).x, 0);
});
