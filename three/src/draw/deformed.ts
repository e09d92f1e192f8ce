// Draws a prop's deformed parts, with the user's own materials.

import { BackSide, Box3, DoubleSide, FrontSide, Matrix4, Vector3 } from "three";

import { failure } from "../errors.js";
import { isInstanced, isSolid, type Part, type Surface } from "../parts.js";
import type { DeformedPart, Model, PreparedMesh } from "../runtime.js";
import type { Shaded } from "./backend.js";
import { derive, standIn } from "./derive.js";
import { Drawing, type Subject } from "./drawing.js";
import { preparedGeometry } from "./geometry.js";
import type { Helper } from "./helper.js";
import { Glazing } from "./look.js";
import * as programs from "./programs.js";

/** All instances have one level of detail, so a near one must not give them more triangles than this between them. */
const MOST_INSTANCED_TRIANGLES = 500_000;
/** As a share of its size: how far behind itself cloth casts its shadow, beyond its thickness. */
const CLOTH_BIAS = 0.012;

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
      if (own) this.#addPart(part, index, own, model);
    });
    this.replace(moved);
  }

  #addPart(part: Part, index: number, own: DeformedPart, model: Model): void {
    const addPiece = (name: string, mesh: PreparedMesh, shaded: Shaded, glaze?: () => Shaded): Helper => {
      const geometry = this.look.once(`${name} ${index} vertices`, () => preparedGeometry(mesh, part.geometry));
      const helper = this.add(part, geometry, shaded);
      this.pieces.push({ part, helper, mesh, bounds: own.bounds, level: mesh.levels.length - 1, glaze });
      return helper;
    };
    const { lens, core } = own;
    const colors = own.dropsColors ? { vertexColors: false } : {};
    if (lens) {
      const glazing = this.look.once(`glazing ${index}`, () => new Glazing(model, index));
      const glaze = (): Shaded => {
        const { isFrosted, constants } = glazing.follow(part.material, [1, 1, 1]);
        return this.look.shaded(`jelly ${index} ${isFrosted}`, () => [
          standIn(part.material, own.dropsColors ? ["map"] : ["map", "vertexColors"], {}),
          {
            program: programs.jelly(namesIn(own.skin), { TURNED: lens.isTurned, FROSTED: isFrosted }),
            constants,
            textures: { walls: this.look.picture(`walls ${index}`, lens.walls) },
          },
        ]);
      };
      addPiece("skin", own.skin, glaze(), glaze).refracts = true;
    } else {
      addPiece(
        "skin",
        own.skin,
        this.look.shaded(`skin ${index}`, () => skinOf(part, own, colors)),
      );
    }
    if (core) {
      const shaded = this.look.shaded(`core ${index}`, () => [
        standIn(part.material, ["side"], { transparent: false }),
        { program: programs.core(namesIn(core)), constants: new programs.Constants() },
      ]);
      addPiece("core", core, shaded);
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
      while (piece.level > 0 && helper.count * mesh.levels[piece.level].length > 3 * MOST_INSTANCED_TRIANGLES)
        piece.level--;
      this.showLevel(helper, piece.level);
    }
  }
}

function namesIn(mesh: PreparedMesh): string[] {
  return mesh.attributes.map(([name]) => name);
}

function skinOf({ material }: Part, own: DeformedPart, changes: Partial<Surface>): [Surface, programs.Shading] {
  // The back of a see-through body would show through its front.
  const isTwoSided = own.sides === "both" && isSolid(material);
  const side = isTwoSided ? DoubleSide : own.sides === "one" && material.side !== BackSide ? FrontSide : undefined;
  const isStandard = material.isMeshStandardMaterial ?? "isMeshStandardNodeMaterial" in material;
  const glows = own.translucency > 0 && isSolid(material) && isStandard;
  const size = growth.fromArray(own.bounds, 3).distanceTo(grown.min.fromArray(own.bounds));
  const extras = [0, own.translucency, 1.5 * own.thickness + CLOTH_BIAS * size];
  return [
    derive(material, side === undefined ? changes : { ...changes, side }),
    {
      program: programs.deformed(namesIn(own.skin), own.translucency > 0 || own.sides !== "given", glows),
      constants: new programs.Constants().set(programs.Constants.EXTRAS, extras),
    },
  ];
}
