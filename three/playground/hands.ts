// A mouse or a finger on the scene. It moves and tips what it lands on, and otherwise the camera.

import { Matrix4, Plane, Raycaster, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Actor } from "./actor.js";
import { find } from "./dom.js";
import type { Show } from "./show.js";
import type { Stage } from "./stage.js";

/** In radians, for a drag as long as the picture is high. */
const TIPPING = 5;

interface Hold {
  actor: Actor;
  pointer: number;
  /** Where the pointer was last, on the plane that it moves in and on the screen. */
  point: Vector3;
  x: number;
}

export class Hands {
  readonly #orbit: OrbitControls;
  readonly #listening = new AbortController();
  #hold?: Hold;

  /** `choose` hears of the object that a pointer lands on. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly stage: Stage,
    private readonly show: Show,
    private readonly choose: (index: number) => void,
  ) {
    const { signal } = this.#listening;
    canvas.addEventListener("pointerdown", (event) => this.#take(event), { signal, capture: true });
    canvas.addEventListener("pointermove", (event) => this.#drag(event), { signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => this.#keep(undefined), { signal });
    const reach = stage.camera.position.distanceTo(stage.focus);
    this.#orbit = Object.assign(new OrbitControls(stage.camera, canvas), {
      target: stage.focus,
      minDistance: 0.1 * reach,
      maxDistance: 4 * reach,
    });
    this.#orbit.update();
    this.#orbit.maxPolarAngle = Math.max(0.49 * Math.PI, this.#orbit.getPolarAngle());
  }

  #keep(hold: Hold | undefined): void {
    this.#hold = hold;
    this.#orbit.enableRotate = this.#orbit.enablePan = !hold;
  }

  #aim({ clientX, clientY }: PointerEvent): Raycaster {
    const [{ left, top, width, height }, caster] = [this.canvas.getBoundingClientRect(), new Raycaster()];
    caster.setFromCamera(
      new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height),
      this.stage.camera,
    );
    return caster;
  }

  #take(event: PointerEvent): void {
    // A second finger makes a pinch of it.
    const hit =
      event.isPrimary && event.button === 0 ? this.#aim(event).intersectObject(this.show.root).at(0) : undefined;
    const actors = hit ? this.show.actorsOf(hit.object) : [];
    const actor = actors.at(-1);
    if (!hit || !actor) return this.#keep(undefined);
    this.#keep({ actor, pointer: event.pointerId, point: hit.point, x: event.clientX });
    this.choose(this.show.actors.indexOf(actors[0]));
  }

  #drag(event: PointerEvent): void {
    const hold = this.#hold;
    if (hold?.pointer !== event.pointerId) return;
    const forward = this.stage.camera.getWorldDirection(new Vector3());
    // It keeps its distance over the floor, so that a bottle that is lifted still pours into the glass beside it.
    if (Math.abs(forward.y) < 0.9) forward.setY(0).normalize();
    const point = this.#aim(event).ray.intersectPlane(
      new Plane().setFromNormalAndCoplanarPoint(forward, hold.point),
      new Vector3(),
    );
    if (!point) return;
    const pose = (hold.actor.held ??= hold.actor.pose.clone());
    const shift = (by: Vector3): Matrix4 => pose.premultiply(new Matrix4().makeTranslation(by));
    const middle = hold.actor.bounds.getCenter(new Vector3()).applyMatrix4(pose);
    if (event.shiftKey || find("input", "tip").checked) {
      shift(middle.clone().negate()).premultiply(
        new Matrix4().makeRotationAxis(forward, (TIPPING * (event.clientX - hold.x)) / this.canvas.clientHeight),
      );
      shift(middle);
    } else {
      shift(point.clone().sub(hold.point));
    }
    shift(
      new Vector3(
        0,
        Math.max((this.stage.world.floor ?? -Infinity) - hold.actor.bounds.clone().applyMatrix4(pose).min.y, 0),
        0,
      ),
    );
    [hold.point, hold.x] = [point, event.clientX];
  }

  dispose(): void {
    this.#listening.abort();
    this.#orbit.dispose();
  }
}
