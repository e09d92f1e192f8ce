// What the examples share: a renderer, a camera, a light and a floor.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";

export const renderer = new THREE.WebGLRenderer({ antialias: true });
export const camera = new THREE.PerspectiveCamera(30, 1, 0.05, 100);
export const scene = new THREE.Scene();

renderer.shadowMap.enabled = true;
renderer.shadowMap.type = THREE.VSMShadowMap;
renderer.toneMapping = THREE.NeutralToneMapping;
document.body.append(renderer.domElement);
scene.background = new THREE.Color("#56657a");
scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0, 0.1, 100, {
  size: 64,
}).texture;
scene.environmentIntensity = 0.4;

const sun = new THREE.DirectionalLight("#fff5e6", 2.5);
sun.position.set(-3, 4, 2);
sun.castShadow = true;
Object.assign(sun.shadow, { radius: 2.5, blurSamples: 5, bias: -0.0004, normalBias: 0.02 });
Object.assign(sun.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2, far: 12 });
const floor = new THREE.Mesh(new THREE.CircleGeometry(4, 64), new THREE.MeshStandardMaterial({ color: "#b8a68e" }));
floor.rotateX(-Math.PI / 2).receiveShadow = true;
scene.add(sun, floor);

camera.position.set(0.8, 1.5, 3.4);
const orbit = new OrbitControls(camera, renderer.domElement);
orbit.target.set(0, 0.65, 0);
orbit.update();

/** A mesh in the scene, at a height. */
export function mesh(geometry, material, height = 0) {
  const own = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial(material));
  own.position.y = height;
  own.castShadow = own.receiveShadow = true;
  scene.add(own);
  return own;
}

/** Calls `step` before each frame, with the frame's length and the time so far, in seconds. */
export function run(step) {
  const timer = new THREE.Timer();
  const fit = () => {
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", fit);
  fit();
  renderer.setAnimationLoop(() => {
    step(timer.update().getDelta(), timer.getElapsed());
    renderer.render(scene, camera);
  });
}
