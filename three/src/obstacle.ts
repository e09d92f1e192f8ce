// Objects that stop streams, cloth and jelly, and that foliage gives way to.

import { Box3, type BufferGeometry, Matrix4, type Object3D } from "three";

import { corners, numbers } from "./context.js";
import { restBox } from "./draw/helper.js";
import { isInstanced, trianglesOf, versionOf, visitMeshes } from "./parts.js";
import { type Obstacle as RuntimeObstacle, type Runtime, Solid } from "./runtime.js";

/** These geometries as one, each where its matrix puts it. */
export function solidOf(geometries: [BufferGeometry, Matrix4][]): Solid {
  const count = (geometry: BufferGeometry): number => (geometry.index ?? geometry.attributes.position).count;
  return new Solid(
    geometries.map(([geometry, rest]) => trianglesOf({ geometry, rest, start: 0, count: count(geometry) })),
  );
}

/** Each geometry is converted once, and freed with it. */
const solids = new WeakMap<BufferGeometry, [version: number, solid: Solid]>();

const [bounds, box, inverse, matrix] = [new Box3(), new Box3(), new Matrix4(), new Matrix4()];

export class Obstacle {
  #own?: RuntimeObstacle;
  #solids: Solid[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly object: Object3D,
    private readonly tag: number,
  ) {}

  /** Meshes are met as they are at rest. Those under an object that `isApart` are left out. */
  follow(isApart: (object: Object3D) => boolean): void {
    const [own, poses]: [Solid[], number[]] = [[], []];
    bounds.makeEmpty();
    inverse.copy(this.object.matrixWorld).invert();
    visitMeshes(
      this.object,
      (object) => object !== this.object && isApart(object),
      (mesh) => {
        const { geometry } = mesh;
        for (let index = 0; index < (isInstanced(mesh) ? mesh.count : 1); index++) {
          (isInstanced(mesh) ? mesh.getMatrixAt(index, matrix) : matrix.identity()).premultiply(mesh.matrixWorld);
          // A vessel stops streams by itself, and would be stopped shut by its own mesh.
          if (!isApart(this.object)) {
            own.push(solidFor(geometry));
            poses.push(...matrix.elements);
          }
          bounds.union(box.copy(restBox(geometry)).applyMatrix4(matrix.premultiply(inverse)));
        }
      },
    );
    if (!this.#own || own.length !== this.#solids.length || own.some((solid, index) => solid !== this.#solids[index])) {
      this.dispose();
      const obstacle = (this.#own = this.runtime.add_obstacle(this.tag));
      (this.#solids = own).forEach((solid) => obstacle.include(solid));
    }
    this.runtime.place_obstacle(this.#own, numbers(this.object.matrixWorld), corners(bounds), new Float32Array(poses));
  }

  dispose(): void {
    if (this.#own) this.runtime.remove_obstacle(this.#own);
    this.#own = undefined;
  }
}

function solidFor(geometry: BufferGeometry): Solid {
  const [version, known] = solids.get(geometry) ?? [];
  if (known && version === versionOf(geometry)) return known;
  const solid = solidOf([[geometry, new Matrix4()]]);
  solids.set(geometry, [versionOf(geometry), solid]);
  return solid;
}
