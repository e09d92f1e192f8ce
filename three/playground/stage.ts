// The camera, the light and the room that a scene is shown in.

import {
  Box3,
  Color,
  DirectionalLight,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  NeutralToneMapping,
  NoToneMapping,
  OrthographicCamera,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
  type Texture,
  type ToneMapping,
  Vector3,
  VSMShadowMap,
  type WebGLRenderer,
} from "three";

import type { WorldSettings } from "../src/index.js";
import { type CameraKeys, completed, type StageKeys } from "./format.js";
import type { Show } from "./show.js";
import { boards, environment, SUN, tiles } from "./surfaces.js";

export class Stage {
  readonly scene = new Scene();
  readonly camera: PerspectiveCamera | OrthographicCamera;
  readonly focus: Vector3;
  readonly size: number;
  /** What the runtime needs to know of it. */
  readonly world: WorldSettings;
  /** Half of what the camera has to see across and up: as slopes, or in metres with no perspective. */
  readonly #half: [number, number];
  readonly #toneMapping: ToneMapping;
  readonly #made: { dispose(): void }[] = [];

  constructor({ table, root, visited, atStart }: Show) {
    const [keys, lens] = [completed<StageKeys>("Stage", table.stage), completed<CameraKeys>("Camera", table.camera)];
    const bounds = visited.isEmpty() ? new Box3(new Vector3(), new Vector3(1, 1, 1)) : visited;
    const [middle, extent] = [bounds.getCenter(new Vector3()), bounds.getSize(new Vector3())];
    const size = (this.size = Math.max(...extent) || 1);
    const isFlat = extent.y < 0.2 * Math.min(extent.x, extent.z);
    const floor = keys.floor_height ?? (atStart.isEmpty() ? 0 : atStart.min.y) - size * (isFlat ? 0.22 : 0.001);
    this.world = { floor: keys.floor ? floor : null, drying: keys.drying / 1000 };

    this.focus = lens.look_at ? new Vector3(...lens.look_at) : middle.clone();
    const slope = Math.tan(MathUtils.degToRad(lens.fov / 2));
    const away = new Vector3().setFromSphericalCoords(
      (0.6 * extent.length()) / slope,
      MathUtils.degToRad(90 - (lens.pitch ?? 20)),
      0.35,
    );
    const eye = lens.position ? new Vector3(...lens.position) : away.add(this.focus);
    const reach = eye.distanceTo(middle) + size;
    this.camera = lens.ortho_height
      ? new OrthographicCamera(-1, 1, 1, -1, 0, 40 * reach)
      : new PerspectiveCamera(lens.fov, 1, 0.01 * reach, 40 * reach);
    this.camera.position.copy(eye);
    this.camera.lookAt(this.focus);
    this.camera.updateMatrixWorld();
    const seen = bounds.clone().applyMatrix4(this.camera.matrixWorldInverse);
    const aside =
      Math.max(-seen.min.x, seen.max.x) / (lens.ortho_height ? 1 : Math.max(-0.5 * (seen.min.z + seen.max.z), 1e-6));
    const up = lens.ortho_height ? lens.ortho_height / 2 : slope;
    // What a picture of the usual shape would crop was meant to be out of it.
    this.#half = [Math.min(1.1 * aside, (up * 4) / 3), up];

    const tint = new Color(keys.color ?? keys.background ?? "#8f9eb3");
    this.#toneMapping = keys.background ? NoToneMapping : NeutralToneMapping;
    this.scene.background = keys.background ? new Color(keys.background) : tint.clone().multiplyScalar(0.3);
    Object.assign(this.scene, { environment: environment(), environmentIntensity: keys.light });
    this.scene.add(root, this.#sun(middle, keys.light));
    if (!keys.floor) return;
    const [side, unit] = [8 * reach, MathUtils.clamp(0.75 * Math.sqrt(size), 0.25 * size, 2 * size)];
    const ground = keys.background
      ? this.#sheet(side, tint)
      : this.#sheet(side, new Color("#ffffff"), boards(), 1.6 * unit);
    ground.rotateX(-Math.PI / 2).position.set(middle.x, floor, middle.z);
    if (keys.background) return;
    // The wall is square to whichever axis the camera is nearest.
    const turn = (Math.round(Math.atan2(eye.x - middle.x, eye.z - middle.z) / (Math.PI / 2)) * Math.PI) / 2;
    const wall = this.#sheet(side, tint, tiles(), 0.8 * unit).rotateY(turn);
    wall.position.copy(ground.position);
    wall.translateZ(-0.5 * Math.abs(extent.x * Math.sin(turn) + extent.z * Math.cos(turn)) - 0.6 * size);
  }

  #sun(middle: Vector3, brightness: number): DirectionalLight {
    const sun = new DirectionalLight("#fff5e6", 3.4 * brightness);
    const half = 1.6 * this.size;
    sun.position.copy(middle).addScaledVector(SUN, 2 * half);
    sun.target.position.copy(middle);
    sun.target.updateMatrixWorld();
    sun.castShadow = true;
    Object.assign(sun.shadow, {
      radius: 2.5,
      blurSamples: 5,
      bias: -0.0004,
      normalBias: 0.004 * this.size,
    }).mapSize.setScalar(1024);
    Object.assign(sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half, near: 0, far: 5 * half });
    this.#made.push(sun);
    return sun;
  }

  /** A square whose texture repeats every so many metres. */
  #sheet(side: number, color: Color, map?: Texture, repeat = 1): Mesh {
    const sheet = new Mesh(
      new PlaneGeometry(side, side),
      new MeshStandardMaterial({ color, map: map ?? null, roughness: 0.85 }),
    );
    map?.repeat.setScalar(side / repeat);
    map?.offset.setScalar(-0.5 * (side / repeat));
    sheet.receiveShadow = true;
    this.scene.add(sheet);
    this.#made.push(sheet.geometry, sheet.material);
    return sheet;
  }

  setUp(renderer: WebGLRenderer): void {
    renderer.toneMapping = this.#toneMapping;
    // Glass covers only some texels of a shadow map, and this kind blurs those into an even grey.
    Object.assign(renderer.shadowMap, { enabled: true, type: VSMShadowMap });
  }

  /** If it `widens`, a picture that is too narrow for the objects has a wider view than the scene gives. */
  fit(aspect: number, widens: boolean): void {
    const { camera } = this;
    const half = Math.max(this.#half[1], widens ? this.#half[0] / aspect : 0);
    if (camera instanceof PerspectiveCamera)
      Object.assign(camera, { aspect, fov: 2 * MathUtils.radToDeg(Math.atan(half)) });
    else Object.assign(camera, { left: -half * aspect, right: half * aspect, top: half, bottom: -half });
    camera.updateProjectionMatrix();
  }

  dispose(): void {
    this.#made.forEach((own) => own.dispose());
  }
}
