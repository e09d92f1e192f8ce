// Children that an effect moves: things that float on a liquid, or ride a deformed surface.

import { Box3, Matrix4, type Mesh, type Object3D, Vector3 } from "three";

import type { Binding } from "./binding.js";
import { numbers } from "./context.js";
import { DeformedDrawing, type Piece } from "./draw/deformed.js";
import { restBox } from "./draw/helper.js";
import { VesselDrawing } from "./draw/vessel.js";
import { solidOf } from "./obstacle.js";
import { refreshMatrices, relativePose, visitMeshes } from "./parts.js";
import { Float } from "./runtime.js";
import { skinning } from "./surface.js";

export interface CarryOptions {
  /** For a thing that floats, in kg/m³, where water's is 1000. It then lies as deep as that says, or sinks. Default: its origin is its waterline. */
  density?: number;
  /** How far a floating thing's origin stays from the walls, in metres. Default: from its meshes' bounds. */
  radius?: number;
}

/** The vertex that a rider is nearest to. */
interface Foothold {
  piece: Piece;
  vertex: number;
  /** What it was found for. */
  stance: Vector3;
  /** From the prop's space to the mesh's, as it was posed then. */
  fromProp: Matrix4;
}

const [box, vector] = [new Box3(), new Vector3()];

/** @internal */
export class Carried {
  readonly #float = new Float();
  #foothold?: Foothold;
  readonly #rejoin: () => void;
  readonly #updatedItself: boolean;

  constructor(
    private readonly carrier: Binding,
    readonly object: Object3D,
    private readonly options: CarryOptions,
  ) {
    this.#rejoin = carrier.context.setApart(object);
    this.#updatedItself = object.matrixWorldAutoUpdate;
    refreshMatrices(object);
    if (options.density !== undefined) {
      const solid = solidOf(this.#meshes().map((mesh) => [mesh.geometry, relativePose(object, mesh)]));
      this.#float.weigh(solid, options.density);
      solid.free();
    }
  }

  #meshes(): Mesh[] {
    const meshes: Mesh[] = [];
    visitMeshes(
      this.object,
      () => false,
      (mesh) => meshes.push(mesh),
    );
    return meshes;
  }

  /** Only its world matrix is written, so its position and rotation stay the game's. */
  follow(): void {
    const { object } = this;
    const drawing = this.carrier.attached?.drawing;
    const own = relativePose(this.carrier.object, object);
    const pose =
      drawing instanceof VesselDrawing
        ? this.#floated(own)
        : drawing instanceof DeformedDrawing
          ? this.#ridden(drawing, own)
          : undefined;
    const isCarried = pose?.every(Number.isFinite) === true;
    object.matrixWorldAutoUpdate = !isCarried && this.#updatedItself;
    if (isCarried) object.matrixWorld.fromArray(pose);
    object.updateMatrixWorld(true);
  }

  #floated(own: Matrix4): Float32Array | undefined {
    const reachOf = (mesh: Mesh): number => {
      const { min, max } = box.copy(restBox(mesh.geometry));
      const { x, z } = max.max(min.negate()).multiply(vector.setFromMatrixScale(mesh.matrixWorld));
      return Math.max(x, z);
    };
    const radius = this.options.radius ?? Math.max(0, ...this.#meshes().map(reachOf));
    return this.carrier.context.runtime.float(this.carrier.copies, this.#float, numbers(own), radius);
  }

  #ridden({ pieces }: DeformedDrawing, own: Matrix4): Float32Array | undefined {
    const { copies, context, object } = this.carrier;
    const stance = new Vector3().setFromMatrixPosition(own);
    if (!this.#foothold || !pieces.includes(this.#foothold.piece) || !this.#foothold.stance.equals(stance)) {
      this.#foothold = nearest(pieces, stance, object.matrixWorld);
    }
    if (!this.#foothold) return undefined;
    const { piece, vertex, fromProp } = this.#foothold;
    const model = skinning(piece.helper)(vertex);
    const attributes = Object.fromEntries(
      piece.mesh.attributes.map(([name, values]) => [name, values.subarray(4 * vertex, 4 * vertex + 4)]),
    );
    const normal = numbers(piece.helper.getVertexAttribute("normal", vertex, vector));
    const atRest = model.clone().multiply(fromProp).multiply(own);
    return context.runtime.carry(
      copies,
      numbers(object.matrixWorld),
      attributes,
      numbers(model),
      normal,
      numbers(atRest),
    );
  }

  dispose(): void {
    this.object.matrixWorldAutoUpdate = this.#updatedItself;
    this.#rejoin();
    this.#float.free();
  }
}

function nearest(pieces: Piece[], stance: Vector3, propPose: Matrix4): Foothold | undefined {
  const wanted = stance.clone().applyMatrix4(propPose);
  let [least, found]: [number, Foothold?] = [Infinity];
  for (const piece of pieces) {
    const modelAt = skinning(piece.helper);
    for (let vertex = 0; vertex < piece.mesh.positions.length / 3; vertex++) {
      const model = modelAt(vertex);
      const gap = piece.helper
        .getVertexAttribute("position", vertex, vector)
        .applyMatrix4(model)
        .distanceToSquared(wanted);
      if (gap < least)
        [least, found] = [gap, { piece, vertex, stance, fromProp: model.clone().invert().multiply(propPose) }];
    }
  }
  return found;
}
