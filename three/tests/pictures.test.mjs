// Each effect in Chromium, with each renderer. Pixels are held to formulas, and to rays cast on the CPU.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { harness, RENDERERS } from "./browser.mjs";
import { Picture } from "./picture.mjs";
import { near } from "./support.mjs";

const rig = await harness({ "/page/": join(import.meta.dirname, "page") });
after(() => rig.close());

const isRed = ([red, green]) => red > 2 * green;
const isBlue = ([red, , blue]) => blue > red + 50;
const isDark = ([, green]) => green < 170;
/** The pixel of a place on the easel. */
const pixel = (x, y) => [48 * (x + 1), 48 * (1 - y)];

/** Each is its geometry's class and arguments, and its settings. */
const DEFORMERS = {
  wave: [["PlaneGeometry", 0.7, 0.8], { amplitude: 0.15, wavelength: 0.5, displace: [0, 1, 0], travel: [1, 0, 0] }],
  flag: [["PlaneGeometry", 0.7, 0.6], { pin: "left" }],
  pulse: [["SphereGeometry", 0.25], { amplitude: 0.12, phase: 0.5 }],
  jelly: [["BoxGeometry", 0.4, 1, 0.4], { sway: 4 }],
  twist: [["BoxGeometry", 0.7, 1, 0.1], { angle: 120 }],
  foliage: [["ConeGeometry", 0.15, 1.4], { stiffness: 0.1, pot: false }],
};

for (const renderer of RENDERERS) {
  describe(renderer, () => {
    let page;
    before(async () => {
      page = await rig.page(renderer);
      await page.evaluate(async () => Object.assign(window, await import("/page/easel.js")) && undefined);
    });
    after(() => page.close());

    /** Runs `work` in the page, which must log nothing. What it returns has a `Picture` for each picture. */
    async function draw(work, given) {
      const result = await page.evaluate(work, given);
      assert.deepEqual(page.problems.splice(0), []);
      return result.map((own) => (String(own).startsWith("data:") ? new Picture(own) : own));
    }

    /** Far fewer pixels must differ from what the rays say `now` than would if it were drawn at `rest`. */
    function checkOutline(picture, now, rest) {
      for (const [key, isDrawn] of Object.entries({ seen: isRed, shaded: isDark })) {
        const tried = now[key]
          .map((_, at) => at)
          .filter((at) => at % 7 === 0 && (key === "seen" || !(now.seen[at] || rest.seen[at])));
        const wrong = tried.filter((at) => isDrawn(picture.at(at % 96, at / 96)) !== now[key][at]).length;
        const moved = tried.filter((at) => now[key][at] !== rest[key][at]).length;
        assert.ok(
          moved >= 15 && wrong <= 0.35 * moved,
          `${key}: ${moved} pixels should have changed, and ${wrong} are wrong`,
        );
      }
    }

    for (const [name, [shape, settings]] of Object.entries(DEFORMERS)) {
      test(`a ${name} and its shadow are drawn where rays find it`, async () => {
        const found = await draw(
          async ({ name, shape: [kind, ...sizes], settings }) => {
            const { add, play, rays } = await easel({ wind: { velocity: [name === "flag" ? 1 : 5, 0, 0], gusts: 0 } });
            const prop = await add(new THREE[kind](...sizes), { [name]: settings }, name === "jelly" ? -0.8 : -0.55);
            const picture = await play(
              0.7,
              (time) => name === "jelly" && (prop.object.position.x = -0.8 + 20 * Math.max(time - 0.6, 0) ** 2),
            );
            const now = rays(prop.object);
            prop.remove();
            return [picture, now, rays(prop.object)];
          },
          { name, shape, settings },
        );
        checkOutline(...found);
      });
    }

    test("a skinned mesh is deformed after its bones have moved it", async () => {
      const found = await draw(async () => {
        const { add, play, rays } = await easel();
        const [geometry, bone] = [new THREE.BoxGeometry(1, 0.7, 0.1), new THREE.Bone()];
        geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(new Uint16Array(96), 4));
        geometry.setAttribute(
          "skinWeight",
          new THREE.Float32BufferAttribute(
            Array.from({ length: 96 }, (_, at) => Number(at % 4 === 0)),
            4,
          ),
        );
        const bar = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial({ color: "red" })).add(bone);
        bar.bind(new THREE.Skeleton([bone]));
        const prop = await add(geometry, { pulse: { amplitude: 0.1, phase: 0.5 } }, 0, bar);
        [bone.position.x, bone.rotation.z] = [-0.5, Math.PI / 2];
        const [picture, now] = [await play(0.1), rays(bar)];
        prop.remove();
        bar.computeBoundingSphere();
        return [picture, now, rays(bar)];
      });
      checkOutline(...found);
    });

    test("instances are one draw call, each with its own state", async () => {
      const [picture, calls, plainCalls] = await draw(async () => {
        const { add, play } = await easel();
        const balls = new THREE.InstancedMesh(
          new THREE.SphereGeometry(0.15),
          new THREE.MeshStandardMaterial({ color: "red" }),
          3,
        );
        [0, 1, 2].forEach((index) =>
          balls.setMatrixAt(index, new THREE.Matrix4().makeTranslation(0, 0.6 * (index - 1), 0)),
        );
        const prop = await add(undefined, { pulse: { amplitude: 0.15, phase: 0 } }, 0, balls);
        prop.instance(2).set({ pulse: { phase: 0.5 } });
        const count = () => renderer.info.render.drawCalls ?? renderer.info.render.calls;
        const drawn = [await play(0.1), count()];
        prop.remove();
        await play(0);
        return [...drawn, count()];
      });
      assert.equal(calls, plainCalls);
      [0.15, 0.15, 0.3].forEach((radius, index) => {
        const row = Math.floor(pixel(0, 0.6 * (index - 1))[1]);
        near(picture.where((color, _, y) => y === row && isRed(color)).length, 96 * radius, 2);
      });
    });

    test("the user's material keeps its texture, and can still be changed", async () => {
      const pictures = await draw(async () => {
        const { add, play } = await easel();
        const map = Object.assign(new THREE.DataTexture(new Uint8Array([255, 0, 0, 255, 0, 0, 255, 255]), 2, 1), {
          needsUpdate: true,
        });
        const sheet = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial({ map }));
        await add(undefined, { wave: {} }, 0, sheet);
        const before = await play(0.1);
        sheet.material.color.set("red");
        const changed = await play(0.1);
        sheet.onBeforeRender = () => sheet.material.color.set("blue");
        return [before, changed, await play(0.1)];
      });
      assert.deepEqual(
        pictures.flatMap((own) => [-0.3, 0.3].map((x) => own.at(...pixel(x, 0)).join())),
        ["255,0,0", "0,0,255", "255,0,0", "0,0,0", "0,0,0", "0,0,255"],
      );
    });

    test("each kind of material is deformed, with its morphs, and with no normals", async () => {
      const [picture] = await draw(async () => {
        const { add, play } = await easel();
        for (const [index, kind] of ["Lambert", "Phong", "Toon", "Physical"].entries()) {
          const geometry = new THREE.SphereGeometry(0.1).deleteAttribute("normal");
          geometry.morphAttributes.position = [geometry.clone().translate(0, 0.5, 0).attributes.position];
          const ball = new THREE.Mesh(geometry, new THREE[`Mesh${kind}Material`]({ color: "red" }));
          ball.morphTargetInfluences[0] = 1;
          await add(geometry, { pulse: { amplitude: 0.1, phase: 0.5 } }, 0.5 * index - 0.75, ball);
        }
        return [await play(0.1)];
      });
      near(picture.where((color, _, y) => y === 24 && isRed(color)).length, 4 * 0.4 * 48, 5);
    });

    test("glass refracts into a render target too, in fog and by a lamp's and a spot's shadows", async () => {
      const [direct, indirect] = await draw(async () => {
        const { add, play, scene, camera } = await easel();
        const lamps = [new THREE.PointLight("white", 2), new THREE.SpotLight("white", 2)];
        lamps.forEach((lamp) => Object.assign(lamp, { castShadow: true }).position.set(1, 1, 1));
        scene.add(...lamps).fog = new THREE.Fog("white", 2, 20);
        await add(
          undefined,
          { liquid: { color: "blue" } },
          0,
          new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial()),
        );
        const first = await play(0.1);
        const target = new THREE.WebGLRenderTarget(SIZE, SIZE, { type: THREE.HalfFloatType, samples: 4 });
        renderer.setRenderTarget(target);
        renderer.render(scene, camera);
        renderer.setRenderTarget(null);
        const screen = new THREE.Mesh(
          new THREE.PlaneGeometry(2, 2),
          new THREE.MeshBasicMaterial({ map: target.texture }),
        );
        screen.scale.y = renderer.isWebGLRenderer ? 1 : -1;
        return [first, await shoot(new THREE.Scene().add(screen), camera)];
      });
      near(direct.share(isBlue), 0.125, 0.02);
      near(direct.difference(indirect), 0, 0.03);
    });

    test("a shell glows through its cracks at the top of a beat", async () => {
      const [rest, top] = await draw(async () => {
        const { add, play } = await easel();
        const prop = await add(new THREE.SphereGeometry(0.6), {
          pulse: { phase: 0, shell: { glow: "blue", plate: 0.4, crack: 0.3 } },
        });
        const before = await play(0.1);
        prop.set({ pulse: { phase: 0.5 } });
        return [before, await play(0.1)];
      });
      assert.ok(top.share(isBlue) > 0.02 + 2 * rest.share(isBlue));
    });

    for (const keys of [{ quality: "full" }, { quality: "cheap" }, { quality: "cheap", surface: "mesh" }]) {
      test(`liquid stays level in a tipped box, with ${JSON.stringify(keys)}`, async () => {
        const [picture] = await draw(async (keys) => {
          const { add, play } = await easel();
          const liquid = { fill: 0.25, color: "blue", opacity: 0.9, wall: 0, damping: 1, ...keys };
          const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial());
          box.rotation.z = Math.PI / 4;
          await add(undefined, { liquid }, 0, box);
          return [await play(0.5)];
        }, keys);
        // On its edge, a quarter of it is a right triangle 0.5 m high.
        const rows = picture.where((color, x) => x > 40 && x < 56 && isBlue(color)).map(([, y]) => y);
        near(Math.min(...rows), pixel(0, 0.5 - Math.SQRT1_2)[1], 1.5, "the level");
        near(4 * picture.share(isBlue), 0.25, 0.04, "its area");
      });
    }

    test("a stream falls in a parabola, and leaves a puddle", async () => {
      const [front, above] = await draw(async () => {
        const { add, play, camera, scene } = await easel({
          floor: -0.9,
          ingredient: { ink: { color: "blue", opacity: 1 } },
        });
        scene.background = new THREE.Color("white");
        await add(
          undefined,
          { source: { ingredient: "ink", rate: 30, speed: 2, position: [0, 0.8, 0], direction: [1, 0, 0] } },
          -0.8,
          new THREE.Group(),
        );
        const picture = await play(1.5);
        camera.position.set(0, 3, 0);
        camera.lookAt(0, 0, 0);
        return [picture, await play(0)];
      });
      for (const row of [25, 55]) {
        const columns = front.where((color, _, y) => y === row && isBlue(color)).map(([x]) => x + 0.5);
        const time = Math.sqrt(((row + 0.5) / 48 - 0.2) / 4.905);
        near((columns[0] + columns.at(-1)) / 2, pixel(2 * time - 0.8, 0)[0], 1.5);
      }
      assert.ok(isBlue(above.at(...pixel(0.38, 0.35))) && !isBlue(above.at(...pixel(-0.95, 0.95))));
    });

    test("a clear jelly turns what is behind it over, as a lens does", async () => {
      const [picture] = await draw(async () => {
        const { add, play, scene } = await easel();
        const patch = new THREE.Mesh(
          new THREE.PlaneGeometry(2, 1).translate(0, 0.5, -0.99),
          new THREE.MeshBasicMaterial({ color: "blue" }),
        );
        scene.add(patch);
        await add(
          undefined,
          { jelly: {} },
          0,
          new THREE.Mesh(
            new THREE.SphereGeometry(0.3, 48, 32),
            new THREE.MeshPhysicalMaterial({ transmission: 1, roughness: 0 }),
          ),
        );
        scene.traverse((own) => (own.frustumCulled = false));
        return [await play(0.1)];
      });
      assert.deepEqual(
        [0.5, 0.15, -0.15, -0.5].map((y) => isBlue(picture.at(...pixel(0, y)))),
        [true, false, true, false],
      );
    });

    test("disposing frees what was sent to the GPU", async () => {
      const counts = await draw(async () => {
        const rounds = [];
        const [geometry, material] = [new THREE.SphereGeometry(0.3, 12, 8), new THREE.MeshStandardMaterial()];
        const { wobble, scene, camera } = await easel();
        wobble.dispose();
        for (let round = 0; round < 3; round++) {
          const [own, balls] = [await load({ renderer }), [0, 1].map(() => new THREE.Mesh(geometry, material))];
          scene.add(...balls);
          await Promise.all([
            own.add(balls[0], { pulse: {} }).ready,
            own.add(balls[1], { liquid: { quality: "cheap" } }).ready,
          ]);
          await shoot(scene, camera);
          own.dispose();
          await shoot(scene, camera);
          scene.remove(...balls);
          rounds.push([renderer.info.memory.geometries, renderer.info.memory.textures]);
        }
        return rounds;
      });
      assert.deepEqual(counts[2], counts[0]);
    });

    if (renderer !== "webgl") return;
    test("props come back after the context is lost", async () => {
      const [before, later] = await draw(async () => {
        const { add, play } = await easel();
        await add(new THREE.BoxGeometry(0.7, 1, 0.1), { twist: {} }, -0.5);
        await add(
          undefined,
          { liquid: { color: "blue" } },
          0.5,
          new THREE.Mesh(new THREE.BoxGeometry(0.5, 0.5, 0.5), new THREE.MeshStandardMaterial()),
        );
        const first = await play(0.1);
        const heard = (type) =>
          new Promise((done) => renderer.domElement.addEventListener(type, () => setTimeout(done), { once: true }));
        await Promise.all([heard("webglcontextlost"), renderer.forceContextLoss()]);
        await play(0.1);
        await Promise.all([heard("webglcontextrestored"), renderer.forceContextRestore()]);
        return [first, await play(0.1)];
      });
      assert.ok(before.share(isBlue) > 0.01 && before.share(isRed) > 0.05);
      assert.ok(before.difference(later) < 0.002);
    });
  });
}
