// Notices a cork or a lid that the game moves away or hides.

import type { Object3D } from "three";

import { numbers } from "./context.js";
import { restBox } from "./draw/helper.js";
import { isInstanced, isSkinned, lineage, type Part, relativePose } from "./parts.js";
import { has_left } from "./runtime.js";

/** Those of the `stoppers` among a vessel's parts that are no longer on its `wall`. */
export function unseated(root: Object3D, parts: Part[], stoppers: number[], wall: Part): number[] {
  const hiddenNodes = ({ mesh }: Part): number => lineage(root, mesh).filter((own) => !own.visible).length;
  return stoppers.filter((index) => {
    const part = parts[index];
    if (hiddenNodes(part) > hiddenNodes(wall)) return true;
    if (isInstanced(part.mesh) || isSkinned(part.mesh)) return false;
    const moved = part.rest.clone().invert().multiply(wall.rest);
    moved.multiply(relativePose(root, wall.mesh).invert()).multiply(relativePose(root, part.mesh));
    const { min, max } = restBox(part.geometry);
    return has_left(new Float32Array([...min, ...max]), numbers(moved));
  });
}
