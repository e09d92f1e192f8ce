import { Color, Mesh, type Vector3 } from "three";
import { Wobble } from "wobble-three";
import { Wobbly } from "wobble-three/react";

const wobble = await Wobble.load({ wind: { velocity: [1, 0, 0] } });
const prop = wobble.add(new Mesh(), { liquid: { preset: "wine", color: new Color("red") } });
export const normal: Vector3 | undefined = prop.liquid?.normal;
prop.addEventListener("spilled", ({ volume }) => volume.toFixed());
export const flag = <Wobbly flag={{ pin: "left" }} position={[0, 1, 0]} onPoked={({ first }) => first} />;

// @ts-expect-error It has no such key.
prop.set({ liquid: { fil: 1 } });
// @ts-expect-error Nor such a preset.
prop.set({ liquid: { preset: "whine" } });
// @ts-expect-error What is internal is not declared.
export const hidden = prop.binding;
