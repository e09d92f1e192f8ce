// The crowds, in the page of tests/page/harness.js. Each is drawn by turns with no effect and with one.

const { THREE, renderer, load } = window;

const [WIDTH, HEIGHT, FRAMES] = [960, 540, 7];

const flag = () => new THREE.PlaneGeometry(0.8, 0.5, 6, 4).translate(0, 0.6, 0);
const ball = () => new THREE.SphereGeometry(0.35, 8, 5).translate(0, 0.35, 0);

/** Each is a count, a geometry and its settings. */
export const CROWDS = {
  "10,000 flags": [10_000, flag, { flag: { pin: "left" } }],
  "10,000 flags, with shadows": [10_000, flag, { flag: { pin: "left" } }],
  "10,000 flags of two triangles": [
    10_000,
    () => new THREE.PlaneGeometry(0.8, 0.5).translate(0, 0.6, 0),
    { flag: { pin: "left" } },
  ],
  "200 flags": [200, flag, { flag: { pin: "left" } }],
  "10,000 waves": [10_000, flag, { wave: {} }],
  "10,000 swaying jellies": [10_000, ball, { jelly: {} }],
  "10,000 swaying cheap liquids": [10_000, ball, { liquid: { quality: "cheap" } }],
};

function field(count, geometry, hasShadows) {
  const mesh = new THREE.InstancedMesh(
    geometry,
    new THREE.MeshStandardMaterial({
      color: "#c03030",
      side: geometry.type === "PlaneGeometry" ? THREE.DoubleSide : THREE.FrontSide,
    }),
    count,
  );
  const side = Math.ceil(Math.sqrt(count));
  for (let index = 0; index < count; index++) {
    mesh.setMatrixAt(
      index,
      new THREE.Matrix4().makeTranslation((index % side) - side / 2, 0, Math.floor(index / side) - side / 2),
    );
  }
  const sun = new THREE.DirectionalLight("white", 3);
  sun.position.set(-side / 2, side, side / 2);
  Object.assign(sun.shadow.camera, { left: -side, right: side, top: side, bottom: -side });
  sun.castShadow = mesh.castShadow = mesh.receiveShadow = hasShadows;
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.1, 1000);
  camera.position.set(0, 0.55 * side, 1.05 * side);
  camera.lookAt(0, 0, 0.1 * side);
  return { mesh, camera, scene: new THREE.Scene().add(mesh, sun, new THREE.HemisphereLight()) };
}

/** Waits until the frame has really been drawn. */
async function finish() {
  const gl = renderer.isWebGLRenderer && renderer.getContext();
  if (gl) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  else await renderer.backend.device.queue.onSubmittedWorkDone();
}

/** The medians, in milliseconds. */
export async function measure(name) {
  const [count, geometry, settings] = CROWDS[name];
  const [plain, live] = [0, 1].map(() => field(count, geometry(), name.includes("shadows")));
  const wobble = await load({ renderer });
  await wobble.add(live.mesh, settings).ready;
  renderer.setSize(WIDTH, HEIGHT);
  const times = { plain: [], live: [], update: [] };
  let calls;
  for (let frame = -2; frame < FRAMES; frame++) {
    for (const [key, { mesh, scene, camera }] of Object.entries({ plain, live })) {
      await new Promise(requestAnimationFrame);
      if (name.includes("swaying")) mesh.position.x = 0.3 * Math.sin(frame / 5);
      const start = performance.now();
      if (key === "live") wobble.update(1 / 60);
      if (key === "live" && frame >= 0) times.update.push(performance.now() - start);
      renderer.render(scene, camera);
      calls = renderer.info.render.drawCalls ?? renderer.info.render.calls;
      await finish();
      if (frame >= 0) times[key].push(performance.now() - start);
    }
  }
  wobble.dispose();
  const medians = Object.entries(times).map(([key, all]) => [key, all.sort((a, b) => a - b)[all.length >> 1]]);
  return { ...Object.fromEntries(medians), calls };
}
