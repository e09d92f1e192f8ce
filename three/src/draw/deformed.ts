// Draws a prop's deformed parts, with the user's own materials.

import { BackSide, Box3, DoubleSide, FrontSide, Matrix4, Vector3 } from "three";

import { failure } from "../errors.js";
import { mostInstancedTriangles } from "../generated/facts.js";
import { isInstanced, isSolid, type Part, type Surface } from "../parts.js";
import type { DeformedPart, Model, PreparedMesh } from "../runtime.js";
import type { Shaded } from "./backend.js";
import { derive, standIn } from "./derive.js";
import { Drawing, type Subject } from "./drawing.js";
import { preparedGeometry } from "./geometry.js";
import type { Helper } from "./helper.js";
import { Glazing } from "./look.js";
import { Constants, programOf, type Shading } from "./programs.js";

/** A mesh that is drawn deformed. */
export interface Piece {
  part: Part;
  helper: Helper;
  mesh: PreparedMesh;
  /** At rest, in the mesh's space. */
  bounds: Float32Array;
  level: number;
  /** For a clear jelly, its material as the user's is now. */
  glaze?: () => Shaded;
}

const [grown, matrix, growth] = [new Box3(), new Matrix4(), new Vector3()];

export class DeformedDrawing extends Drawing {
  readonly pieces: Piece[] = [];

  constructor(subject: Subject, model: Model, deformed: (DeformedPart | undefined)[]) {
    super(subject);
    const moved = subject.parts.filter((_, index) => deformed[index]);
    if (moved.some(({ material }) => "isRawShaderMaterial" in material)) {
      throw failure("its RawShaderMaterial has none of three.js's matrices to deform by; use a ShaderMaterial");
    }
    subject.parts.forEach((part, index) => {
      const own = deformed[index];
      if (own) this.#addPart(part, own, model);
    });
    this.replace(moved);
  }

  #addPart(part: Part, own: DeformedPart, model: Model): void {
    for (const pass of own.passes) {
      const [name, mesh] = [`${pass.mesh} ${pass.part}`, (pass.mesh === "core" && own.core) || own.skin];
      const { walls } = own;
      const glaze =
        walls &&
        ((): Shaded => {
          const { isFrosted, constants } = this.look
            .once(`${name} glazing`, () => new Glazing(model, pass))
            .follow(part.material);
          return this.look.shaded(`${name} ${isFrosted}`, () => [
            standIn(part.material, own.dropsColors ? ["map"] : ["map", "vertexColors"], {}),
            {
              program: programOf(pass, { FROSTED: isFrosted }, mesh.deforming),
              constants,
              textures: { walls: this.look.picture(`${name} walls`, walls) },
            },
          ]);
        });
      const shaded = (): [Surface, Shading] => {
        const shading = { program: programOf(pass, {}, mesh.deforming), constants: new Constants(pass.numbers) };
        return mesh === own.core
          ? [standIn(part.material, ["side"], { transparent: false }), shading]
          : skinOf(part, own, shading);
      };
      const geometry = this.look.once(`${name} vertices`, () => preparedGeometry(mesh, part.geometry));
      const helper = this.add(part, geometry, glaze?.() ?? this.look.shaded(name, shaded));
      helper.refracts = Boolean(walls);
      this.pieces.push({ part, helper, mesh, bounds: own.bounds, level: mesh.levels.length - 1, glaze });
    }
  }

  /** Makes room in the bounds for how far one instance now reaches. */
  cover(index: number): void {
    const { context, copies } = this.subject;
    for (const { helper, bounds } of this.pieces) {
      const scale = isInstanced(helper)
        ? matrix.fromArray(helper.instanceMatrix.array, 16 * index).getMaxScaleOnAxis()
        : 1;
      if (!isInstanced(helper)) matrix.identity();
      const pose = new Float32Array(matrix.premultiply(helper.matrixWorld).elements);
      const corners = context.runtime.cover(copies, index, bounds, pose) as Float32Array | undefined;
      if (!corners) continue;
      grown.min.fromArray(bounds).sub(growth.fromArray(corners));
      grown.max.fromArray(corners, 3).sub(growth.fromArray(bounds, 3));
      const padding = grown.min.max(grown.max).length() * scale;
      helper.padding = isInstanced(helper) ? Math.max(helper.padding, padding) : padding;
    }
  }

  follow(): void {
    for (const piece of this.pieces) {
      const { helper, mesh } = piece;
      if (piece.glaze) helper.show(piece.glaze());
      if (mesh.levels.length === 1) continue;
      piece.level = this.subject.context.runtime.choose_level(mesh.edges, piece.level, ...this.nearest(helper));
      while (piece.level > 0 && helper.count * mesh.levels[piece.level].length > 3 * mostInstancedTriangles)
        piece.level--;
      this.showLevel(helper, piece.level);
    }
  }
}

function skinOf({ material }: Part, own: DeformedPart, shading: Shading): [Surface, Shading] {
  // The back of a see-through body would show through its front.
  const isTwoSided = own.sides === "both" && isSolid(material);
  const side = isTwoSided ? DoubleSide : own.sides === "one" && material.side !== BackSide ? FrontSide : undefined;
  const isStandard = material.isMeshStandardMaterial ?? "isMeshStandardNodeMaterial" in material;
  shading.program.glows = own.translucency > 0 && isSolid(material) && isStandard;
  return [
    derive(material, { ...(own.dropsColors && { vertexColors: false }), ...(side !== undefined && { side }) }),
    shading,
  ];
}
