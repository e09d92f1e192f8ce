// Components for React Three Fiber.

import { type ThreeElements, useFrame, useThree } from "@react-three/fiber";
import {
  createContext,
  type ReactNode,
  type Ref,
  useContext,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { Group } from "three";

import { type Prop, type Settings, Wobble, type WobbleEvents, type WorldSettings } from "./index.js";

/** `null` while it loads, and `undefined` outside a `WobbleWorld`. */
const World = createContext<Wobble | null | undefined>(undefined);

export interface WobbleWorldProps extends WorldSettings {
  /** Where `wobble.wasm` is served, if that is not beside the package's scripts. */
  wasm?: string | URL;
  paused?: boolean;
  children?: ReactNode;
}

/** Put one inside the `Canvas`, round all that has effects. It updates them, and lets the pointer poke jellies. */
export function WobbleWorld({ wasm, paused = false, children, ...settings }: WobbleWorldProps): ReactNode {
  const [gl, camera, invalidate] = [
    useThree((state) => state.gl),
    useThree((state) => state.camera),
    useThree((state) => state.invalidate),
  ];
  const [wobble, setWobble] = useState<Wobble | null>(null);
  const [error, setError] = useState<Error>();
  const url = wasm?.toString();
  useEffect(() => {
    let isWanted = true;
    const loading = Wobble.load({ wasm: url, renderer: gl });
    loading.then((own) => isWanted && setWobble(own), setError);
    return () => {
      isWanted = false;
      setWobble(null);
      loading.then(
        (own) => own.dispose(),
        () => undefined,
      );
    };
  }, [gl, url]);
  useEffect(() => wobble?.connect(gl.domElement, camera), [wobble, gl, camera]);
  useLayoutEffect(() => wobble?.replace(settings));
  useFrame((_, seconds) => {
    wobble?.update(paused ? 0 : seconds);
    if (!paused) invalidate();
  });
  if (error) throw error;
  return <World value={wobble}>{children}</World>;
}

/** The `Wobble` of the `WobbleWorld` above, or `null` while that loads. */
export function useWobble(): Wobble | null {
  const wobble = useContext(World);
  if (wobble === undefined) throw new Error("Wobble's components need a <WobbleWorld> round them, inside the <Canvas>");
  return wobble;
}

type Listeners = { [Type in keyof WobbleEvents as `on${Capitalize<Type>}`]?: (event: WobbleEvents[Type]) => void };

export interface WobblyProps extends Settings, Listeners, Omit<ThreeElements["group"], "ref"> {
  /** Its prop, once the runtime has loaded. */
  ref?: Ref<Prop | null>;
}

const EVENTS = ["poked", "poured", "spilled", "emptied", "filled", "overflowed"] as const;

/** A group whose meshes have effects, by the scene file's keys. */
export function Wobbly({ ref, ...given }: WobblyProps): ReactNode {
  const wobble = useWobble();
  const group = useRef<Group>(null);
  const [prop, setProp] = useState<Prop | null>(null);
  const handlers = EVENTS.map((type) => `on${type[0].toUpperCase()}${type.slice(1)}`);
  const pick = (isWanted: (key: string) => boolean): object =>
    Object.fromEntries(Object.entries(given).filter(([key]) => isWanted(key)));
  const isSetting = (key: string): boolean => Wobble.keys.includes(key);
  // Not a layout effect, which Suspense would undo, and so lose what has been poured.
  useEffect(() => {
    const own = wobble && group.current && wobble.add(group.current);
    setProp(own);
    return () => own?.remove();
  }, [wobble]);
  useLayoutEffect(() => {
    if (!prop || wobble?.propOf(prop.object) !== prop) return;
    prop.replace(pick(isSetting));
    const listeners = EVENTS.map(
      (type, index) => [type, (given as Record<string, () => void>)[handlers[index]]] as const,
    ).filter(([, hear]) => hear);
    listeners.forEach(([type, hear]) => prop.addEventListener(type, hear));
    return () => listeners.forEach(([type, hear]) => prop.removeEventListener(type, hear));
  });
  useImperativeHandle<Prop | null, Prop | null>(ref, () => prop, [prop]);
  return <group ref={group} {...pick((key) => !isSetting(key) && !handlers.includes(key))} />;
}
