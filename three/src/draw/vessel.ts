// Draws a prop's liquid, and its walls as glass.

import { BackSide, Data3DTexture, DoubleSide, FrontSide, Matrix4, Vector3 } from "three";

import { bindPose, isMorphed, isSkinned, isSolid, type Part, type Surface } from "../parts.js";
import { colorReader } from "../pixels.js";
import type { Forms, Model, PartPlan, VesselMeshes, VesselPlan } from "../runtime.js";
import type { Checked } from "../settings.js";
import type { Shaded } from "./backend.js";
import { derive, standIn } from "./derive.js";
import { Drawing, type Subject } from "./drawing.js";
import { shadedGeometry } from "./geometry.js";
import { type Anchor, type Helper, restBox } from "./helper.js";
import { Glazing } from "./look.js";
import * as programs from "./programs.js";
import { Constants } from "./programs.js";

/** The keys of the user's material that give glass its colour. */
const COLORING: (keyof Surface)[] = ["color", "map", "vertexColors"];

const [eye, nearest, inverse] = [new Vector3(), new Vector3(), new Matrix4()];

export class VesselDrawing extends Drawing {
  readonly plan: VesselPlan;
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
    const plan = (this.plan = this.look.once("plan", () => this.#plan(model, settings)));
    this.holder =
      parts[
        Math.max(
          plan.parts.findIndex((own) => own.holds),
          0,
        )
      ];
    this.anchor = anchorOf(this.holder);
    if (plan.refracts) this.#addHull(model, settings.given.liquid?.frost ?? undefined);
    else if (!plan.onSkin) this.#addWalls();
    if (meshes.shell && !plan.glazed && settings.given.liquid?.vessel !== "hidden") {
      const shell = [meshes.shell];
      this.add(
        this.holder,
        this.look.once("shell", () => shadedGeometry(shell)),
        this.#glass("clear"),
        this.anchor,
      );
    }
    this.#replaced = parts.filter((part, index) => this.#addPart(part, index, plan.parts[index]));
    this.replace(this.#replaced);
  }

  /** Stops drawing the corks and lids that the settings have taken off. */
  hideStoppers(hidden: number[]): void {
    if (hidden.join() === this.#hidden) return;
    this.#hidden = hidden.join();
    this.replace([...this.#replaced, ...hidden.map((index) => this.subject.parts[index])]);
  }

  #plan(model: Model, settings: Checked): VesselPlan {
    const { parts, context, name } = this.subject;
    const maps = new Set(parts.flatMap(({ material }) => material.map ?? []));
    const readers = new Map([...maps].map((map) => [map, colorReader(map)]));
    if ([...readers].some(([map, read]) => map.image && !read)) {
      const fix = "load it uncompressed, or make those parts meshes of their own";
      context.warnings.say(name, `its texture cannot be read, so any label or cork in it is drawn as glass; ${fix}`);
    }
    const facts = parts.map(({ names, material, mesh, geometry }) => ({
      names,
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

  /** Returns whether the user's own mesh is not to draw it. */
  #addPart(part: Part, index: number, plan: PartPlan): boolean {
    const { material } = part;
    const add = (shaded: Shaded | Surface): Helper => this.add(part, this.geometryOf(index), shaded);
    if (plan.look === "keep") {
      // three.js draws what transmits before what is blended, and the liquid must still show in it.
      if (material.transmission) add(this.look.once(`kept ${index}`, () => derive(material, { depthWrite: false })));
      return Boolean(material.transmission);
    }
    const isGlass = plan.look === "glass";
    const constants = (): Constants => new Constants().set(Constants.GLASS, isGlass ? plan.glass : []);
    if (isGlass && plan.glass[3] > 0) {
      // Rays find the backs of the labels on a hull.
      const solid = { transparent: false, depthWrite: true, side: plan.inHull ? material.side : DoubleSide };
      const changes = material.transmission ? { ...solid, transmission: 0 } : solid;
      add(
        this.look.shaded(`labels ${index}`, () => [
          derive(material, changes),
          { program: programs.labels, constants: constants() },
        ]),
      );
    }
    if (plan.carriesLiquid) {
      const shaded = (isDistant: boolean, isStirred: boolean): Shaded =>
        this.look.shaded(`skin ${index} ${isDistant} ${isStirred}`, () => [
          standIn(material, COLORING, { depthWrite: false }),
          {
            program: programs.skin({ DISTANT: isDistant }, isStirred),
            ...this.#cavity(
              constants()
                .set(Constants.VESSEL, part.rest.clone().invert().elements)
                .set(Constants.EXTRAS, [Number(isGlass)]),
            ),
          },
        ]);
      this.#followCheap(add(shaded(false, false)), shaded, this.meshes.width / part.rest.getMaxScaleOnAxis());
    } else if (isGlass && !plan.inHull) {
      add(this.#glass(`glass ${index}`, material, constants()));
    }
    return true;
  }

  #glass(name: string, material?: Surface, constants = new Constants()): Shaded {
    const changes = { depthWrite: false, side: DoubleSide };
    return this.look.shaded(name, () => [standIn(material, COLORING, changes), { program: programs.glass, constants }]);
  }

  #cavity(constants: Constants): Omit<programs.Shading, "program"> {
    const { texels, size, map } = this.meshes.field ?? { size: [1, 1, 1], map: [] };
    const field = this.look.texture("field", () => new Data3DTexture(texels, size[0], size[1], size[2]));
    return { constants: constants.set(Constants.SHAPE, map), textures: { field } };
  }

  #addWalls(): void {
    const { meshed, flat } = this.plan;
    const shaded = (isDistant: boolean, isStirred: boolean): Shaded =>
      this.look.shaded(`walls ${isDistant} ${isStirred}`, () => [
        standIn(this.holder.material, [], { side: DoubleSide, shadowSide: BackSide }),
        {
          program: programs.walls({ MESHED: meshed, FLAT: flat, DISTANT: isDistant }, isStirred),
          ...this.#cavity(new Constants()),
        },
      ]);
    const forms = meshed && this.meshes.meshed ? { fine: this.meshes.meshed } : this.meshes.body;
    this.#followCheap(this.#addBody(forms, shaded(false, false)), shaded, this.meshes.width);
  }

  #followCheap(helper: Helper, shaded: (isDistant: boolean, isStirred: boolean) => Shaded, width: number): void {
    let isDistant = false;
    this.#followers.push(() => {
      isDistant = this.subject.context.runtime.is_distant(width, undefined, isDistant, ...this.nearest(helper));
      const isStirred = this.#stirred.size > 0;
      helper.show(shaded(isDistant && !isStirred, isStirred));
    });
  }

  #addHull(model: Model, frost?: number): void {
    const { glazed, lined, labels, parts } = this.plan;
    const { lens, hull, body } = this.meshes;
    if (!lens) return;
    const stained = parts.findIndex((own) => own.inHull && own.look === "glass");
    const material = this.subject.parts[stained]?.material as Surface | undefined;
    const stain = [0, 1, 2].map((axis) =>
      material ? parts[stained].glass[axis] * (material.vertexColors ? parts[stained].vertexColor[axis] : 1) : 1,
    );
    const glazing = this.look.once("glazing", () => new Glazing(model, 0));
    glazing.constants.set(Constants.EXTRAS, [Number(glazed)]);
    const shaded = (fromEye: boolean): Shaded => {
      const isFrosted = glazing.follow(material ?? {}, stain, frost).isFrosted && glazed;
      const switches = {
        TURNED: lens.isTurned,
        GLAZED: glazed,
        LINED: lined,
        LABELLED: Boolean(labels),
        FROSTED: isFrosted,
        FROM_EYE: fromEye,
      };
      return this.look.shaded(`hull ${isFrosted} ${fromEye}`, () => [
        standIn(this.holder.material, [], { side: fromEye ? BackSide : FrontSide, shadowSide: BackSide }),
        {
          program: programs.hull(switches),
          constants: glazing.constants,
          textures: {
            walls: this.look.picture("lens", lens.walls),
            labels: labels && this.look.picture("wrap", labels),
          },
        },
      ]);
    };
    const helper = this.#addBody((glazed && hull) || body, shaded(false));
    helper.refracts = true;
    this.#followers.push(() => helper.show(shaded(this.#holdsAnEye(helper))));
  }

  /** Whether a camera's near plane may cut the faces that are toward it. */
  #holdsAnEye(helper: Helper): boolean {
    for (const camera of this.subject.context.stage.viewers.keys()) {
      if (helper.count > 1 || !("isPerspectiveCamera" in camera)) continue;
      const reach = nearest
        .set(1, 1, camera.reversedDepth ? 1 : -1)
        .applyMatrix4(camera.projectionMatrixInverse)
        .length();
      eye.setFromMatrixPosition(camera.matrixWorld);
      restBox(helper.geometry).clampPoint(
        nearest.copy(eye).applyMatrix4(inverse.copy(helper.matrixWorld).invert()),
        nearest,
      );
      if (nearest.applyMatrix4(helper.matrixWorld).distanceTo(eye) < reach) return true;
    }
    return false;
  }

  /** It is drawn before any glass that is round it. */
  #addBody({ fine, coarse, pixels }: Forms, shaded: Shaded): Helper {
    const geometry = this.look.once("body", () => shadedGeometry(coarse ? [coarse, fine] : [fine]));
    const helper = this.add(this.holder, geometry, shaded, this.anchor);
    helper.setback = 0.6;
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

/** A skinned part is taken to be rigid, and to go with the joint that moves most of it. */
function anchorOf({ mesh, geometry, rest }: Part): Anchor {
  const offset = rest.clone().invert();
  if (!isSkinned(mesh)) return { object: mesh, offset };
  const { skinIndex, skinWeight } = geometry.attributes;
  const totals = mesh.skeleton.bones.map(() => 0);
  for (let at = 0; at < 4 * skinIndex.count; at++) {
    totals[skinIndex.getComponent(at >> 2, at & 3)] += skinWeight.getComponent(at >> 2, at & 3);
  }
  const joint = totals.indexOf(Math.max(...totals));
  return { object: mesh.skeleton.bones[joint], offset: bindPose(mesh, joint).multiply(offset) };
}
