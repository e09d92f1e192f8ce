// Children that an effect moves: things that float on a liquid, or ride a deformed surface.

import { type Matrix4, type Mesh, type Object3D, Vector3 } from "three";

import type { Binding } from "./binding.js";
import { corners, numbers } from "./context.js";
import { DeformedDrawing, type Piece } from "./draw/deformed.js";
import { restBox } from "./draw/helper.js";
import { VesselDrawing } from "./draw/vessel.js";
import { solidOf } from "./obstacle.js";
import { refreshMatrices, relativePose, visitMeshes } from "./parts.js";
import { Float, float_radius, Foothold } from "./runtime.js";
import { posedVertices, skinning } from "./surface.js";

export interface CarryOptions {
  /** For a thing that floats, in kg/m³, where water's is 1000. It then lies as deep as that says, or sinks. Default: its origin is its waterline. */
  density?: number;
  /** How far a floating thing's origin stays from the walls, in metres. Default: from its meshes' bounds. */
  radius?: number;
}

interface Ride {
  piece: Piece;
  foothold: Foothold;
  /** What that was found for. */
  stance: Vector3;
}

const vector = new Vector3();

/** @internal */
export class Carried {
  readonly #float = new Float();
  #ride?: Ride;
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
    const reachOf = (mesh: Mesh): number => float_radius(corners(restBox(mesh.geometry)), numbers(mesh.matrixWorld));
    const radius = this.options.radius ?? Math.max(0, ...this.#meshes().map(reachOf));
    return this.carrier.context.runtime.float(this.carrier.copies, this.#float, numbers(own), radius);
  }

  #ridden({ pieces }: DeformedDrawing, own: Matrix4): Float32Array | undefined {
    const { copies, context, object } = this.carrier;
    const stance = new Vector3().setFromMatrixPosition(own);
    const pose = numbers(object.matrixWorld);
    if (!this.#ride || !pieces.includes(this.#ride.piece) || !this.#ride.stance.equals(stance)) {
      const rides = pieces.flatMap((piece) => {
        const foothold = Foothold.nearest(pose, numbers(stance), ...posedVertices(piece, 0));
        return foothold ? [{ piece, foothold, stance }] : [];
      });
      this.#ride?.foothold.free();
      this.#ride = rides.sort((a, b) => a.foothold.gap() - b.foothold.gap()).shift();
      rides.forEach(({ foothold }) => foothold.free());
    }
    if (!this.#ride) return undefined;
    const { piece, foothold } = this.#ride;
    const vertex = foothold.vertex();
    const model = skinning(piece.helper)(vertex);
    const attributes = Object.fromEntries(
      piece.mesh.attributes.map(([name, values]) => [name, values.subarray(4 * vertex, 4 * vertex + 4)]),
    );
    const normal = numbers(piece.helper.getVertexAttribute("normal", vertex, vector));
    return context.runtime.carry(copies, pose, numbers(own), foothold, attributes, numbers(model), normal);
  }

  dispose(): void {
    this.object.matrixWorldAutoUpdate = this.#updatedItself;
    this.#rejoin();
    this.#float.free();
    this.#ride?.foothold.free();
  }
}
