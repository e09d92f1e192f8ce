// The runtime's meshes as three.js's.

import { BufferAttribute, BufferGeometry, InterleavedBuffer, InterleavedBufferAttribute } from "three";

import { floatsOf, type Part } from "../parts.js";
import type { PreparedMesh, ShadedMesh } from "../runtime.js";

/** The attributes that the runtime gives itself. */
const REPLACED = ["position", "normal", "skinIndex", "skinWeight"];

/** With each of `meshes` as a group. */
export function shadedGeometry(meshes: ShadedMesh[]): BufferGeometry {
  const geometry = new BufferGeometry();
  const joined = (key: "positions" | "normals"): BufferAttribute =>
    new BufferAttribute(
      concatenated(
        Float32Array,
        meshes.map((mesh) => mesh[key]),
      ),
      3,
    );
  geometry.setAttribute("position", joined("positions")).setAttribute("normal", joined("normals"));
  const offset = (index: number): number =>
    meshes.slice(0, index).reduce((sum, mesh) => sum + mesh.positions.length / 3, 0);
  return withLevels(
    geometry,
    meshes.map((mesh, index) =>
      mesh.triangles.map(
        (
          (first) => (vertex: number) =>
            first + vertex
        )(offset(index)),
      ),
    ),
  );
}

/** With each level of detail as a group, and with the source's other attributes and its morphs carried across. */
export function preparedGeometry(mesh: PreparedMesh, source: BufferGeometry): BufferGeometry {
  const count = mesh.positions.length / 3;
  const columns: [string, Float32Array][] = [
    ["position", mesh.positions],
    ["normal", mesh.normals],
    ...mesh.attributes.map(([name, values]): [string, Float32Array] => [`wobble_${name}`, values]),
  ];
  const geometry = new BufferGeometry();
  for (const [name, attribute] of Object.entries(source.attributes)) {
    const isInstanced = "meshPerAttribute" in ("data" in attribute ? attribute.data : attribute);
    if (isInstanced) geometry.setAttribute(name, attribute);
    else if (!REPLACED.includes(name)) columns.push([name, mixed(mesh, floatsOf(attribute), attribute.itemSize)]);
  }
  if (mesh.skin.length > 0) {
    columns.push(["skinWeight", mesh.skin.filter((_, index) => index % 2 === 1)]);
    geometry.setAttribute(
      "skinIndex",
      new BufferAttribute(new Uint16Array(mesh.skin.filter((_, index) => index % 2 === 0)), 4),
    );
  }
  interleave(geometry, columns, count);
  const morphs = Object.entries(source.morphAttributes).map(([name, targets]) => [
    name,
    targets.map((target) => new BufferAttribute(mixed(mesh, floatsOf(target), target.itemSize), target.itemSize)),
  ]);
  geometry.morphAttributes = Object.fromEntries(morphs) as BufferGeometry["morphAttributes"];
  geometry.morphTargetsRelative = source.morphTargetsRelative;
  return withLevels(geometry, mesh.levels);
}

/** WebGPU allows only eight buffers. */
function interleave(geometry: BufferGeometry, columns: [string, Float32Array][], count: number): void {
  const stride = columns.reduce((sum, [, values]) => sum + values.length / count, 0);
  const buffer = new InterleavedBuffer(new Float32Array(stride * count), stride);
  let offset = 0;
  for (const [name, values] of columns) {
    const size = values.length / count;
    for (let at = 0; at < values.length; at++)
      buffer.array[Math.floor(at / size) * stride + offset + (at % size)] = values[at];
    geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, size, offset));
    offset += size;
  }
}

function mixed({ sources, shares }: PreparedMesh, values: Float32Array, size: number): Float32Array {
  const result = new Float32Array((sources.length / 3) * size);
  for (let corner = 0; corner < sources.length; corner++) {
    const [to, from] = [Math.floor(corner / 3) * size, sources[corner] * size];
    for (let axis = 0; axis < size; axis++) result[to + axis] += values[from + axis] * shares[corner];
  }
  return result;
}

function withLevels(geometry: BufferGeometry, levels: Uint32Array[]): BufferGeometry {
  levels.reduce((start, { length }) => (geometry.addGroup(start, length), start + length), 0);
  geometry.setIndex(new BufferAttribute(concatenated(Uint32Array, levels), 1));
  geometry.computeBoundingBox();
  geometry.computeBoundingSphere();
  return geometry;
}

function concatenated<T extends Float32Array | Uint32Array>(Kind: new (length: number) => T, arrays: T[]): T {
  const all = new Kind(arrays.reduce((sum, { length }) => sum + length, 0));
  arrays.reduce((start, own) => (all.set(own, start), start + own.length), 0);
  return all;
}

/** A part's own triangles, with normals. Its one group is the part. */
export function partGeometry({ geometry: source, start, count }: Part): BufferGeometry {
  const needsNormals = !source.hasAttribute("normal");
  const geometry = needsNormals && source.index ? source.toNonIndexed() : sharing(source);
  if (needsNormals) geometry.computeVertexNormals();
  geometry.groups = [{ start, count }];
  return geometry;
}

/** Another geometry with the same buffers. */
export function sharing(source: BufferGeometry): BufferGeometry {
  const { index, morphAttributes, morphTargetsRelative, boundingBox, boundingSphere } = source;
  const attributes = { ...source.attributes };
  return Object.assign(new BufferGeometry(), {
    index,
    attributes,
    morphAttributes,
    morphTargetsRelative,
    boundingBox,
    boundingSphere,
  });
}
