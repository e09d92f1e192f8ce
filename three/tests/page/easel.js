// A plain scene for measuring pictures: 2 m square, seen along −Z with no perspective, before a white wall.

const { THREE, renderer, load, shoot } = window;

export const SIZE = 96;
/** The way to the light. What is at Z = 0 casts its shadow 1 m to the right. */
const SUN = new THREE.Vector3(-1, 0, 1).normalize();

let last;

export async function easel(settings) {
  last?.dispose();
  const wobble = (last = await load({ renderer, ...settings }));
  const [scene, camera, sun] = [
    new THREE.Scene(),
    new THREE.OrthographicCamera(-1, 1, 1, -1, 0.1, 10),
    new THREE.DirectionalLight("white", 3),
  ];
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(6, 6), new THREE.MeshStandardMaterial());
  wall.position.z = -1;
  wall.receiveShadow = sun.castShadow = true;
  camera.position.z = 3;
  sun.position.copy(SUN).multiplyScalar(4);
  Object.assign(sun.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2 });
  scene.add(wall, sun, new THREE.AmbientLight("white", 0.7));
  renderer.setSize(SIZE, SIZE);
  const pointAt = (pixel, z) =>
    new THREE.Vector3((2 * ((pixel % SIZE) + 0.5)) / SIZE - 1, 1 - (2 * (Math.floor(pixel / SIZE) + 0.5)) / SIZE, z);
  const hits = (object, z, along) =>
    Array.from(
      { length: SIZE * SIZE },
      (_, pixel) => pixel % 7 === 0 && new THREE.Raycaster(pointAt(pixel, z), along).intersectObject(object).length > 0,
    );
  return {
    wobble,
    scene,
    camera,
    /** A red mesh, or `object`, with its effects running. */
    async add(
      geometry,
      effects,
      x = 0,
      object = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color: "red" })),
    ) {
      object.position.x = x;
      object.castShadow = true;
      scene.add(object);
      const prop = wobble.add(object, effects);
      await prop.ready;
      // Wobble learns of the camera from a frame.
      await shoot(scene, camera);
      return prop;
    },
    play(seconds, move = () => {}) {
      for (let frame = 1; frame <= seconds * 60; frame++) [move(frame / 60), wobble.update(1 / 60)];
      return shoot(scene, camera);
    },
    /** For every seventh pixel: whether a ray finds an object there, and whether one from the wall to the light does. */
    rays: (object) => ({ seen: hits(object, 3, new THREE.Vector3(0, 0, -1)), shaded: hits(object, -1, SUN) }),
  };
}
