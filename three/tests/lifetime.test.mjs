// Adding and removing props, and what is said of wrong input.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { BoxGeometry, Group, MathUtils, PlaneGeometry, SphereGeometry } from "three";
import { WobbleError } from "wobble-three";

import { firstHit, mesh, near, play, ROOT, world } from "./support.mjs";

const EFFECTS = ["liquid", "wave", "flag", "pulse", "jelly", "twist", "foliage"];

test("a wrong key or value is named, with its fix, and changes nothing", async (t) => {
  const [wobble, box] = [await world(t), mesh(new BoxGeometry())];
  const prop = wobble.add(box, { liquid: { fill: 0.3 } });
  await prop.ready;
  for (const [settings, message] of [
    [{ liqiud: {} }, /unknown key `liqiud`; did you mean `liquid`/],
    [{ liquid: { topColor: "red" } }, /`liquid.topColor`; did you mean `top_color`/],
    [{ liquid: { fill: 60 } }, /`liquid.fill` is 60, and must be from 0 to 1/],
    [{ liquid: { fill: "0.6" } }, /`liquid.fill` is "0.6", and must be a number/],
    [{ liquid: { fill: NaN } }, /`liquid.fill` is NaN/],
    [{ liquid: { preset: "whine" } }, /`liquid.preset` cannot be "whine"; did you mean `wine`/],
    [{ liquid: { color: "reddish" } }, /`liquid.color` is "reddish", and must be a colour, such as/],
    [{ wave: { travel: [1, 0] } }, /`wave.travel` is a list of 2, and must be a list of 3/],
    [{ jelly: true }, /`jelly` is true, and must be an object, such as \{\}/],
    [{ liquid: { part: "Glass" } }, /"Glass"/],
  ]) {
    assert.throws(
      () => prop.set(settings),
      (error) => error instanceof WobbleError && assert.match(error.message, message) === undefined,
    );
  }
  assert.throws(() => wobble.set({ wind: { velocty: [1, 0, 0] } }), /`wind.velocty`; did you mean `velocity`/);
  assert.throws(() => wobble.add(Promise.resolve(box), {}), /await the loader/);
  assert.throws(() => wobble.update(), /in seconds/);
  assert.deepEqual(prop.settings, { liquid: { fill: 0.3 } });
  near(prop.liquid.fill, 0.3, 1e-6);
});

test("any junk either is refused as a WobbleError or runs", async (t) => {
  t.mock.method(console, "warn", () => {});
  const wobble = await world(t);
  MathUtils.seededRandom(11);
  const pick = (list) => list[Math.floor(MathUtils.seededRandom() * list.length)];
  const keys = [
    "amplitude",
    "frequency",
    "damping",
    "wavelength",
    "axis",
    "travel",
    "mask",
    "flutter",
    "period",
    "angle",
    "weight",
    "stiffness",
    "sway",
    "__proto__",
  ];
  const values = [0, -1, 1e-30, 1e9, 0.5, Infinity, "", [0, 0, 0], [1e9, 0, 1], {}, { any: [] }, null, false];
  let ran = 0;
  for (let round = 0; round < 150; round++) {
    const box = mesh(new BoxGeometry(1, 1, 0.01));
    const settings = { refine: false, [pick(EFFECTS.slice(1))]: Object.fromEntries([[pick(keys), pick(values)]]) };
    try {
      await wobble.add(box, settings).ready;
      play(wobble, 0.05);
      assert.ok(firstHit(box, [0, 0, 5], [0, 0, -1])?.point.toArray().every(Number.isFinite) ?? true);
      ran++;
    } catch (error) {
      assert.ok(error instanceof WobbleError, `${JSON.stringify(settings)}: ${error.stack}`);
    }
    wobble.remove(box);
  }
  assert.ok(ran > 10 && ran < 140, `${ran} ran`);
});

test("a shape that cannot hold liquid rejects `ready`, warns once, and stays as it was", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const [wobble, geometry] = [await world(t), new PlaneGeometry()];
  const props = [0, 1].map(() => wobble.add(Object.assign(mesh(geometry), { name: "Tray" }), { liquid: {} }));
  for (const prop of props) await assert.rejects(prop.ready, /^WobbleError: "Tray": /);
  play(wobble, 0.1);
  assert.equal(warn.mock.callCount(), 1);
  assert.equal(props[0].object.children.length, 0);
});

test("removing and disposing give back every object as it was", async (t) => {
  t.mock.method(console, "warn", () => {});
  const wobble = await world(t);
  for (const [index, effect] of EFFECTS.entries()) {
    const ball = mesh(effect === "flag" ? new PlaneGeometry() : new SphereGeometry(0.1, 12, 8));
    const group = new Group().add(ball);
    group.updateMatrixWorld();
    const state = () => [
      JSON.stringify(group),
      Object.getOwnPropertyDescriptors(ball),
      Object.keys(ball.material),
      ball.material.version,
    ];
    const before = state();
    await wobble.add(group, { [effect]: effect === "liquid" ? { preset: "potion" } : {} }).ready;
    play(wobble, 0.1);
    assert.ok(ball.children.length > 0, effect);
    assert.equal(group.clone().getObjectsByProperty("isMesh", true).length, 1);
    assert.equal(group.toJSON().geometries.length, 1);
    if (index < EFFECTS.length - 1) wobble.remove(group);
    else wobble.dispose();
    assert.deepEqual(state(), before, effect);
  }
  assert.throws(() => wobble.update(0), /disposed of; load another/);
});

test("a prop that is removed or changed before it is ready settles", async (t) => {
  const [wobble, one, other] = [await world(t), mesh(new SphereGeometry()), mesh(new BoxGeometry())];
  const [removed, changed] = [one, other].map((own) => wobble.add(own, { liquid: {} }));
  const waiting = [removed.ready, changed.ready];
  removed.remove();
  changed.replace({ twist: { angle: 60 } });
  await Promise.all(waiting);
  assert.equal(one.children.length, 0);
  assert.ok(firstHit(other, [0, 0, 5], [0, 0, -1]).point.z > 0.55);
  assert.throws(() => removed.set({}), /it has been removed/);
});

test("a new geometry or a late child is noticed", async (t) => {
  t.mock.method(console, "warn", () => {});
  const [wobble, group, box] = [await world(t), new Group(), mesh(new BoxGeometry(0.1, 0.1, 0.1))];
  const prop = wobble.add(group, { liquid: { wall: 0 } });
  await assert.rejects(prop.ready, /once its model has loaded/);
  group.add(box);
  for (const height of [0.1, 0.3]) {
    box.geometry = new BoxGeometry(0.1, height, 0.1);
    wobble.update(0);
    await prop.ready;
    near(prop.liquid.capacity, 0.01 * height, 1e-4 * height);
  }
});

test("the page's own work goes on while a shape is prepared, and Node ends when it is idle", () => {
  const script = `import { Mesh, SphereGeometry } from "three";
    import { Wobble } from "wobble-three";
    const wobble = await Wobble.load();
    const prop = wobble.add(new Mesh(new SphereGeometry(0.1, 64, 48)), { liquid: {} });
    let turns = 0;
    while (!prop.liquid) await new Promise((done) => setImmediate(done, turns++));
    console.log(turns);`;
  const turns = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: `${ROOT}/three`,
    timeout: 120_000,
  });
  assert.ok(Number(turns) > 20);
});
