// Pokes, presses and pulls jellies with a mouse or a finger.

import { type Camera, Matrix4, type Object3D, Raycaster, Vector2, type Vector3 } from "three";

import { numbers } from "./context.js";
import { isMesh, lineage } from "./parts.js";
import type { Prop } from "./prop.js";

/** A pointer that went down on a jelly. */
interface Press {
  prop: Prop;
  instance: number;
  /** In the jelly's space. */
  spot: Vector3;
  ray: Raycaster;
  seconds: number;
}

export class Pointers {
  readonly #presses = new Map<number, Press>();
  readonly #listening = new AbortController();

  constructor(
    private readonly element: HTMLElement,
    private readonly camera: Camera,
    private readonly props: Map<Object3D, Prop>,
  ) {
    const { signal } = this.#listening;
    element.addEventListener("pointerdown", (event) => this.#press(event), { signal, capture: true });
    // Before the camera's controls, which would orbit as a jelly is pulled.
    element.ownerDocument.addEventListener("pointermove", (event) => this.#pull(event), { signal, capture: true });
    for (const type of ["pointerup", "pointercancel"] as const) {
      element.ownerDocument.addEventListener(type, (event) => this.#release(event.pointerId), { signal });
    }
  }

  #aim({ clientX, clientY }: PointerEvent, ray: Raycaster): void {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    ray.setFromCamera(new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height), this.camera);
  }

  #press(event: PointerEvent): void {
    const jellies = [...this.props.values()].filter(({ binding }) => binding.wish.settings.runtime.is_clickable());
    if (event.button !== 0 || jellies.length === 0) return;
    const ray = Object.assign(new Raycaster(), { layers: this.camera.layers });
    this.#aim(event, ray);
    // A wall in the way takes the click.
    const roots = new Set(jellies.flatMap(({ object }) => lineage(null, object).slice(-1)));
    const hit = ray
      .intersectObjects([...roots])
      .find(({ object }) => isMesh(object) && lineage(null, object).every((own) => own.visible));
    const prop = hit && jellies.find(({ binding }) => binding.wish.parts.some((part) => part.mesh === hit.object));
    if (!hit || !prop) return;
    const instance = hit.instanceId ?? 0;
    prop.instance(instance).poke(hit.point, { direction: ray.ray.direction });
    const spot = hit.point.clone().applyMatrix4(prop.binding.poseOf(instance, new Matrix4()).invert());
    this.#presses.set(event.pointerId, { prop, instance, spot, ray, seconds: 0 });
  }

  #pull(event: PointerEvent): void {
    const press = this.#presses.get(event.pointerId);
    if (!press) return;
    this.#aim(event, press.ray);
    event.stopImmediatePropagation();
  }

  /** Before each step. */
  hold(seconds: number): void {
    for (const [pointer, press] of this.#presses) {
      const { binding } = press.prop;
      if (!isThere(press)) this.#presses.delete(pointer);
      else {
        const { origin, direction } = press.ray.ray;
        const point = press.spot.clone().applyMatrix4(binding.poseOf(press.instance, new Matrix4()));
        press.seconds += seconds;
        binding.context.runtime.grip_by_pointer(
          binding.copies,
          press.instance,
          numbers(point),
          numbers(origin),
          numbers(direction),
          press.seconds,
        );
      }
    }
  }

  #release(pointer: number): void {
    const press = this.#presses.get(pointer);
    this.#presses.delete(pointer);
    if (press && isThere(press)) press.prop.instance(press.instance).release();
  }

  dispose(): void {
    [...this.#presses.keys()].forEach((pointer) => this.#release(pointer));
    this.#listening.abort();
  }
}

function isThere({ prop, instance }: Press): boolean {
  return instance < prop.binding.count && Boolean(prop.settings.jelly);
}
