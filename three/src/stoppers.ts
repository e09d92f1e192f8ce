// Notices a cork or a lid that the game moves away or hides.

import type { Object3D } from "three";

import { corners } from "./context.js";
import { restBox } from "./draw/helper.js";
import { isInstanced, isSkinned, lineage, type Part, relativePose } from "./parts.js";
import { has_left } from "./runtime.js";

/** Those of the `stoppers` among a vessel's parts that are no longer on its `wall`. */
export function unseated(root: Object3D, parts: Part[], stoppers: number[], wall: Part): number[] {
  const seat = ({ mesh, rest }: Part, isRigid: boolean): Float32Array => {
    const [now, hidden] = [
      isRigid ? relativePose(root, mesh) : rest,
      lineage(root, mesh).filter((own) => !own.visible),
    ];
    return new Float32Array([...rest.elements, ...now.elements, hidden.length]);
  };
  return stoppers.filter((index) => {
    const part = parts[index];
    // Instances and joints move the others, whatever their nodes do.
    const isRigid = !isInstanced(part.mesh) && !isSkinned(part.mesh);
    return has_left(corners(restBox(part.geometry)), seat(part, isRigid), seat(wall, isRigid));
  });
}
