// Where an object's keys put it at any time.

import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

import { completed, type Key, type Pose, type Reaction, type SceneObject, type Triple } from "./format.js";

/** Times this close are the same, so that a key lands on the frame that it was written for. */
const SAME_TIME = 1e-7;

/** Whether a moment falls in the frame that runs from `after` to `until`. */
export function isBetween(moment: number, after: number, until: number): boolean {
  return after + SAME_TIME < moment && moment <= until + SAME_TIME;
}

export function poseAt(object: SceneObject, time: number): Pose {
  const keys = (object.key ?? []).map((key) => completed<Key>("Key", key)).sort((a, b) => a.time - b.time);
  let [since, pose]: [number, Pose] = [0, object];
  for (const key of keys) {
    if (key.time > time + SAME_TIME) {
      const share = key.teleport ? 0 : Math.max((time - since) / (key.time - since), 0);
      return toward(pose, key, key.ease ? MathUtils.smoothstep(share, 0, 1) : share);
    }
    [since, pose] = [key.time, toward(pose, key, 1)];
  }
  return pose;
}

/** Slowly at first, as a thing that tips over, and then a bounce. */
export function fallen(pose: Pose, reaction: Reaction, seconds: number): Pose {
  const [share, lands] = [Math.min(seconds / reaction.duration, 1), 0.7];
  const bounce = (0.5 * (share - lands) * (1 - share)) / (1 - lands) ** 2;
  return toward(pose, reaction, share < lands ? (share / lands) ** 2.5 : 1 - bounce);
}

function toward(from: Pose, to: Partial<Pose>, share: number): Pose {
  const mix = (key: keyof Pose): Triple =>
    from[key].map((own, axis) => MathUtils.lerp(own, to[key]?.[axis] ?? own, share)) as Triple;
  return { position: mix("position"), rotation: mix("rotation"), scale: mix("scale") };
}

export function matrixOf({ position, rotation, scale }: Pose): Matrix4 {
  const turn = new Quaternion().setFromEuler(new Euler(...(rotation.map(MathUtils.degToRad) as Triple), "ZYX"));
  return new Matrix4().compose(new Vector3(...position), turn, new Vector3(...scale));
}
