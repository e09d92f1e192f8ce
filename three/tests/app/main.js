import * as THREE from "three/webgpu";
import { Wobble } from "wobble-three";

const renderer = new THREE.WebGPURenderer();
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardNodeMaterial());
const scene = Object.assign(new THREE.Scene(), { background: new THREE.Color("white") }).add(
  box,
  new THREE.AmbientLight("white", 3),
);
const camera = new THREE.OrthographicCamera().translateZ(3);

// It is not told of the renderer.
const wobble = await Wobble.load();
wobble.add(box, { liquid: { color: "blue", opacity: 1, wall: 0, quality: "cheap" } });
renderer.setAnimationLoop(() => {
  wobble.update(1 / 60);
  renderer.render(scene, camera);
});
