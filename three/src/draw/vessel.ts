// Draws a prop's liquid, and its walls as glass.

import { BackSide, Data3DTexture, DoubleSide, FrontSide, Vector3 } from "three";

import { corners, numbers } from "../context.js";
import { bindPose, floatsOf, isMorphed, isSkinned, isSolid, type Part, type Surface } from "../parts.js";
import { colorReader } from "../pixels.js";
import { is_near_eye, main_joint, type Model, type Pass, type VesselMeshes, type VesselPlan } from "../runtime.js";
import type { Checked } from "../settings.js";
import type { Shaded } from "./backend.js";
import { derive, standIn } from "./derive.js";
import { Drawing, type Subject } from "./drawing.js";
import { shadedGeometry } from "./geometry.js";
import { type Anchor, type Helper, restBox } from "./helper.js";
import { Glazing } from "./look.js";
import { Constants, programOf } from "./programs.js";

/** The keys of the user's material that give glass its colour. */
const COLORING: (keyof Surface)[] = ["color", "map", "vertexColors"];

const STIRRED = { WAVY: "varies", THROWN: "varies" } as const;

const point = new Vector3();

export class VesselDrawing extends Drawing {
  readonly #plan: VesselPlan;
  /** The part that the liquid goes with. */
  readonly holder: Part;
  override readonly anchor: Anchor;
  /** What each helper that shows liquid does after a step. */
  readonly #followers: (() => void)[] = [];
  readonly #stirred = new Set<number>();
  readonly #replaced: Part[];
  #hidden = "";

  constructor(
    subject: Subject,
    model: Model,
    private readonly meshes: VesselMeshes,
    settings: Checked,
  ) {
    super(subject);
    const { parts } = subject;
    const plan = (this.#plan = this.look.once("plan", () => this.#makePlan(model, settings)));
    this.holder = parts[plan.holder];
    this.anchor = anchorOf(this.holder);
    for (const pass of plan.passes) {
      if (pass.program === "hull") this.#addHull(pass, model, settings.given.liquid?.frost ?? undefined);
      else if (pass.program === "walls" || pass.program === "skin") this.#addCheap(pass);
      else this.#addCovering(pass);
    }
    this.#replaced = parts.filter((part, index) => {
      // three.js draws what transmits before what is blended, and the liquid must still show in it.
      const hidesLiquid = plan.kept[index] && Boolean(part.material.transmission);
      if (hidesLiquid)
        this.add(
          part,
          this.geometryOf(index),
          this.look.once(`kept ${index}`, () => derive(part.material, { depthWrite: false })),
        );
      return hidesLiquid || !plan.kept[index];
    });
    this.replace(this.#replaced);
  }

  get refracts(): boolean {
    return this.meshes.walls !== undefined;
  }

  /** Stops drawing the corks and lids that the settings have taken off. */
  hideStoppers(hidden: number[]): void {
    if (hidden.join() === this.#hidden) return;
    this.#hidden = hidden.join();
    this.replace([...this.#replaced, ...hidden.map((index) => this.subject.parts[index])]);
  }

  #makePlan(model: Model, settings: Checked): VesselPlan {
    const { parts, context, name } = this.subject;
    const maps = new Set(parts.flatMap(({ material }) => material.map ?? []));
    const readers = new Map([...maps].map((map) => [map, colorReader(map)]));
    if ([...readers].some(([map, read]) => map.image && !read)) {
      const fix = "load it uncompressed, or make those parts meshes of their own";
      context.warnings.say(name, `its texture cannot be read, so any label or cork in it is drawn as glass; ${fix}`);
    }
    const facts = parts.map(({ names, material, mesh, geometry, rest }) => ({
      names,
      matrix: new Float32Array(rest.elements),
      showsVertexColors: material.vertexColors,
      color: Float32Array.from(material.color ?? [1, 1, 1]),
      isOpaque: isSolid(material),
      isTextured: Boolean(material.map),
      canBeReplaced: !isMorphed(mesh),
      canCarryLiquid: geometry.hasAttribute("normal") && !isMorphed(mesh) && !isSkinned(mesh),
    }));
    const texelAt = (part: number, u: number, v: number): Float32Array | undefined => {
      const { map } = parts[part].material;
      return map ? readers.get(map)?.(u, v) : undefined;
    };
    return model.plan(settings.runtime, facts, texelAt) as VesselPlan;
  }

  /** Glass, or its labels. */
  #addCovering(pass: Pass): void {
    const { material } = this.subject.parts[pass.part];
    const solid = { transparent: false, depthWrite: true, side: pass.showsBacks ? DoubleSide : material.side };
    const shaded = this.look.shaded(nameOf(pass), () => [
      pass.program === "labels"
        ? derive(material, material.transmission ? { ...solid, transmission: 0 } : solid)
        : standIn(pass.stain && material, COLORING, { depthWrite: false, side: DoubleSide }),
      { program: programOf(pass), constants: new Constants(pass.numbers) },
    ]);
    this.#addMesh(pass, shaded);
  }

  #addCheap(pass: Pass): void {
    const [{ material, rest }, isOnSkin] = [this.subject.parts[pass.part], pass.program === "skin"];
    const { texels, size = [1, 1, 1] } = this.meshes.field ?? {};
    const field = this.look.texture("field", () => new Data3DTexture(texels, size[0], size[1], size[2]));
    const shaded = (isDistant: boolean, isStirred: boolean): Shaded =>
      this.look.shaded(`${nameOf(pass)} ${isDistant} ${isStirred}`, () => [
        isOnSkin
          ? standIn(material, COLORING, { depthWrite: false })
          : standIn(material, [], { side: DoubleSide, shadowSide: BackSide }),
        {
          program: {
            ...programOf(pass, { DISTANT: isDistant, ...(isStirred && STIRRED) }),
            writesDepth: isStirred && !isOnSkin,
          },
          constants: new Constants(pass.numbers),
          textures: { field },
        },
      ]);
    const [helper, width] = [
      this.#addMesh(pass, shaded(false, false)),
      this.meshes.width / (isOnSkin ? rest.getMaxScaleOnAxis() : 1),
    ];
    let isDistant = false;
    this.#followers.push(() => {
      isDistant = this.subject.context.runtime.is_distant(width, undefined, isDistant, ...this.nearest(helper));
      const isStirred = this.#stirred.size > 0;
      helper.show(shaded(isDistant && !isStirred, isStirred));
    });
  }

  /** Waves have no shader of their own, which would stall the page to compile as they start. */
  #addHull(pass: Pass, model: Model, frost?: number): void {
    const [{ walls }, { labels }] = [this.meshes, this.#plan];
    const glazing = this.look.once("glazing", () => new Glazing(model, pass));
    const shaded = (fromEye: boolean): Shaded => {
      const { isFrosted, constants } = glazing.follow(this.subject.parts[pass.part].material, frost);
      return this.look.shaded(`hull ${isFrosted} ${fromEye}`, () => [
        standIn(this.holder.material, [], { side: fromEye ? BackSide : FrontSide, shadowSide: BackSide }),
        {
          program: {
            ...programOf(pass, { ...STIRRED, FROSTED: isFrosted, FROM_EYE: fromEye }),
            writesDepth: !pass.switches.includes("GLAZED"),
          },
          constants,
          textures: {
            walls: walls && this.look.picture("lens", walls),
            labels: labels && this.look.picture("wrap", labels),
          },
        },
      ]);
    };
    const helper = this.#addMesh(pass, shaded(false));
    helper.refracts = true;
    this.#followers.push(() => helper.show(shaded(this.#holdsAnEye(helper))));
  }

  /** Whether a camera's near plane may cut the faces that are toward it. */
  #holdsAnEye(helper: Helper): boolean {
    for (const camera of this.subject.context.stage.viewers.keys()) {
      if (helper.count > 1 || !("isPerspectiveCamera" in camera)) continue;
      const reach = point
        .set(1, 1, camera.reversedDepth ? 1 : -1)
        .applyMatrix4(camera.projectionMatrixInverse)
        .length();
      const eye = numbers(point.setFromMatrixPosition(camera.matrixWorld));
      if (is_near_eye(corners(restBox(helper.geometry)), numbers(helper.matrixWorld), eye, reach)) return true;
    }
    return false;
  }

  #addMesh(pass: Pass, shaded: Shaded): Helper {
    if (pass.mesh === "part") return this.add(this.subject.parts[pass.part], this.geometryOf(pass.part), shaded);
    const { fine, coarse, pixels } = this.meshes.meshes[pass.mesh] ?? this.meshes.meshes.body;
    const geometry = this.look.once(pass.mesh, () => shadedGeometry(coarse ? [coarse, fine] : [fine]));
    const helper = this.add(this.holder, geometry, shaded, this.anchor);
    // Liquid is drawn before any glass that is round it.
    helper.setback = pass.program === "glass" ? 0 : 0.6;
    let isCoarse = false;
    if (coarse) {
      this.#followers.push(() => {
        isCoarse = this.subject.context.runtime.is_distant(
          this.meshes.width,
          pixels,
          isCoarse,
          ...this.nearest(helper),
        );
        this.showLevel(helper, isCoarse ? 0 : 1);
      });
    }
    return helper;
  }

  /** Says that one instance's top is more than a plane in this frame. */
  stir(index: number, kind: number): void {
    this.#stirred.add(index);
    this.records.setY(index, kind).needsUpdate = true;
  }

  /** Before any of this frame's are stirred. */
  calm(): void {
    this.#stirred.forEach((index) => (this.records.setY(index, 0).needsUpdate = true));
    this.#stirred.clear();
  }

  follow(): void {
    this.#followers.forEach((follow) => follow());
  }
}

function nameOf({ program, mesh, part }: Pass): string {
  return `${program} ${mesh} ${part}`;
}

function anchorOf({ mesh, geometry, rest }: Part): Anchor {
  const offset = rest.clone().invert();
  if (!isSkinned(mesh)) return { object: mesh, offset };
  const { skinIndex, skinWeight } = geometry.attributes;
  const joint = main_joint(floatsOf(skinIndex, 4), floatsOf(skinWeight, 4), mesh.skeleton.bones.length);
  return { object: mesh.skeleton.bones[joint], offset: bindPose(mesh, joint).multiply(offset) };
}
