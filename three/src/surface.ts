// Deformed surfaces on the CPU, as the vertex shader draws them.

import {
  BufferAttribute,
  BufferGeometry,
  type Intersection,
  Matrix4,
  Mesh,
  type Raycaster,
  Sphere,
  Vector3,
} from "three";

import type { Binding } from "./binding.js";
import { numbers } from "./context.js";
import type { DeformedDrawing, Piece } from "./draw/deformed.js";
import { type Helper, override } from "./draw/helper.js";
import { isInstanced, isSkinned } from "./parts.js";

const [sphere, matrix, vector] = [new Sphere(), new Matrix4(), new Vector3()];

/** Makes the user's meshes answer ray casts where they are drawn. Returns what undoes that. */
export function followRays(binding: Binding, drawing: DeformedDrawing): () => void {
  const meshes = new Set(drawing.pieces.map(({ part }) => part.mesh));
  const undo = [...meshes].map((mesh) => {
    const pieces = drawing.pieces.filter(({ part }) => part.mesh === mesh);
    const atRest = mesh.raycast.bind(mesh);
    return override(mesh, "raycast", (raycaster, hits) => {
      if (binding.context.isCasting) return atRest(raycaster, hits);
      pieces.forEach((piece) => castAt(binding, piece, raycaster, hits));
      if (!Array.isArray(mesh.material)) return;
      // The groups that no deformer moves.
      const still: Intersection[] = [];
      atRest(raycaster, still);
      const isMoved = (corner: number): boolean =>
        pieces.some(({ part }) => corner >= part.start && corner < part.start + part.count);
      hits.push(...still.filter((hit) => !isMoved(3 * (hit.faceIndex ?? 0))));
    });
  });
  return () => undo.forEach((own) => own());
}

function castAt(binding: Binding, piece: Piece, raycaster: Raycaster, hits: Intersection[]): void {
  const { helper, part } = piece;
  for (let index = 0; index < binding.count; index++) {
    const pose = poseOf(helper, index);
    sphere.copy(helper.geometry.boundingSphere ?? sphere).applyMatrix4(pose);
    sphere.radius += helper.padding * helper.matrixWorld.getMaxScaleOnAxis();
    if (!isSkinned(helper) && !raycaster.ray.intersectsSphere(sphere)) continue;
    const standIn = standInFor(binding, piece, index, pose);
    const found: Intersection[] = [];
    standIn.raycast(raycaster, found);
    hits.push(
      ...found.map((hit) => ({ ...hit, object: part.mesh, ...(isInstanced(helper) && { instanceId: index }) })),
    );
  }
}

/** Each piece's last, with all that it depends on, as a game may cast many rays in a frame. */
const standIns = new WeakMap<Piece, [state: number[], mesh: Mesh]>();

function standInFor(binding: Binding, piece: Piece, index: number, pose: Matrix4): Mesh {
  const { helper } = piece;
  const joints = isSkinned(helper) ? helper.skeleton.bones.flatMap((bone) => bone.matrixWorld.elements) : [];
  const state = [binding.context.steps, index, ...pose.elements, ...joints, ...(helper.morphTargetInfluences ?? [])];
  const [oldState, old] = standIns.get(piece) ?? [];
  if (old && state.every((number, at) => number === oldState?.[at])) return old;
  // three.js gives a hit's normals in the mesh's own space.
  const standIn = new Mesh(
    deformedGeometry(binding, piece, index).applyMatrix4(pose.clone().invert()),
    helper.material,
  );
  standIn.matrixWorld = pose;
  standIns.set(piece, [state, standIn]);
  return standIn;
}

/** One instance's vertices, as the runtime takes them: positions with normals, and their ways to the world. */
export function posedVertices({ helper, mesh }: Piece, index: number): [vertices: Float32Array, models: Float32Array] {
  const count = mesh.positions.length / 3;
  const vertices = new Float32Array(6 * count);
  const models = isSkinned(helper) ? new Float32Array(16 * count) : numbers(poseOf(helper, index));
  const skinAt = skinning(helper);
  for (let vertex = 0; vertex < count; vertex++) {
    helper.getVertexAttribute("position", vertex, vector).toArray(vertices, 6 * vertex);
    helper.getVertexAttribute("normal", vertex, vector).toArray(vertices, 6 * vertex + 3);
    if (isSkinned(helper)) skinAt(vertex).toArray(models, 16 * vertex);
  }
  return [vertices, models];
}

/** One instance of a piece, at full detail, in the world. */
function deformedGeometry(binding: Binding, piece: Piece, index: number): BufferGeometry {
  const [{ helper, mesh }, [vertices, models]] = [piece, posedVertices(piece, index)];
  const [pose, attributes] = [numbers(binding.poseOf(index, matrix)), Object.fromEntries(mesh.attributes)];
  const moved = binding.context.runtime.deform(binding.copies, index, pose, attributes, vertices, models);
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(mesh.levels[mesh.levels.length - 1], 1));
  geometry.setAttribute(
    "position",
    new BufferAttribute(
      moved.filter((_, at) => at % 6 < 3),
      3,
    ),
  );
  geometry.setAttribute(
    "normal",
    new BufferAttribute(
      moved.filter((_, at) => at % 6 >= 3),
      3,
    ),
  );
  for (const name of ["uv", "uv1"].filter((own) => helper.geometry.hasAttribute(own))) {
    geometry.setAttribute(name, helper.geometry.attributes[name]);
  }
  return geometry;
}

function poseOf(helper: Helper, index: number): Matrix4 {
  const pose = helper.matrixWorld.clone();
  return isInstanced(helper) ? pose.multiply(matrix.fromArray(helper.instanceMatrix.array, 16 * index)) : pose;
}

/** What gives the way from a mesh's space to the world, at each vertex. It gives the same matrix each time. */
export function skinning(helper: Helper): (vertex: number) => Matrix4 {
  const model = helper.matrixWorld.clone();
  if (!isSkinned(helper)) return () => model;
  const { skeleton, bindMatrix, bindMatrixInverse } = helper;
  const outer = model.clone().multiply(bindMatrixInverse);
  const joints = skeleton.bones.map((bone, joint) =>
    outer.clone().multiply(bone.matrixWorld).multiply(skeleton.boneInverses[joint]).multiply(bindMatrix),
  );
  const { skinIndex, skinWeight } = helper.geometry.attributes;
  return (vertex) => {
    model.elements.fill(0);
    for (let slot = 0; slot < 4; slot++) {
      const weight = skinWeight.getComponent(vertex, slot);
      if (weight > 0)
        joints[skinIndex.getComponent(vertex, slot)].elements.forEach(
          (number, at) => (model.elements[at] += weight * number),
        );
    }
    return model;
  };
}
