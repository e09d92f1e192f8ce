// Pictures and paintings, read on the CPU.

import { Color, SRGBColorSpace, type Texture, Vector2 } from "three";

import { failure } from "./errors.js";
import { parseVersioned, readBytes, readText } from "./files.js";
import { paintingVersion } from "./generated/facts.js";
import type { MaskSource } from "./settings.js";

/** Four bytes to a texel, in rows from where V is 0. */
export interface Pixels {
  width: number;
  height: number;
  texels: Uint32Array;
}

/** A label is found as well in this many, and far sooner. */
const LABEL_TEXELS = 512;

export async function readMask(source: MaskSource): Promise<Pixels | Float32Array> {
  if ("painted" in source) {
    const { dabs } = parseVersioned(await readText(source.painted), source.painted, paintingVersion);
    const isDab = (dab: unknown): dab is number[] =>
      Array.isArray(dab) && dab.length === 6 && dab.every((number) => typeof number === "number");
    if (Array.isArray(dabs) && dabs.every(isDab)) return new Float32Array(dabs.flat());
    throw failure(`${source.painted} is no painting; it needs \`dabs\`, each of six numbers`);
  }
  const { texture } = source;
  if (typeof texture === "string" && isBuiltIn(texture)) return builtIn(texture);
  const pixels = typeof texture === "string" ? await decode(texture) : pixelsOf(texture, Infinity);
  if (pixels) return pixels;
  throw failure("its mask's texture cannot be read; give a loaded image, or a DataTexture of RGBA bytes");
}

export function isBuiltIn(name: string): boolean {
  return name.startsWith("builtin:");
}

/** Of the studio's pictures, only the ramp is meant as a mask. */
function builtIn(name: string): Pixels {
  if (name !== "builtin:ramp") throw failure(`only the studio has ${name}; give the mask a picture of your own`);
  return { width: 256, height: 1, texels: Uint32Array.from({ length: 256 }, (_, x) => 0xff000000 + 0x10101 * x) };
}

async function decode(url: string): Promise<Pixels | undefined> {
  if (typeof createImageBitmap === "undefined") return undefined;
  const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
  const image = await createImageBitmap(new Blob([await readBytes(url)]), options).catch(() => {
    throw failure(`${url} is no picture that this browser reads; use a PNG or a JPEG`);
  });
  return drawn(image, image.width, image.height, false);
}

/** `undefined` if it is compressed, has not loaded, or is from another origin. */
function pixelsOf(texture: Texture, most: number): Pixels | undefined {
  const image = texture.image as { width: number; height: number; data?: unknown } | null;
  const { width = 0, height = 0, data } = image ?? {};
  if (data instanceof Uint8Array || data instanceof Uint8ClampedArray) {
    if (data.length !== 4 * width * height) return undefined;
    const texels = new Uint32Array(new Uint8Array(data).buffer);
    for (let row = 0; texture.flipY && row < height >> 1; row++) {
      const [top, bottom] = [row * width, (height - 1 - row) * width];
      const kept = texels.slice(top, top + width);
      texels.copyWithin(top, bottom, bottom + width).set(kept, bottom);
    }
    return { width, height, texels };
  }
  try {
    const flips = texture.flipY && !(image instanceof ImageBitmap);
    return drawn(image as CanvasImageSource, Math.min(width, most), Math.min(height, most), flips);
  } catch {
    return undefined;
  }
}

function drawn(image: CanvasImageSource, width: number, height: number, flips: boolean): Pixels | undefined {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  // A palette's colours must not blend into new ones.
  context.imageSmoothingEnabled = false;
  if (flips) context.setTransform(1, 0, 0, -1, 0, height);
  context.drawImage(image, 0, 0, width, height);
  return { width, height, texels: new Uint32Array(context.getImageData(0, 0, width, height).data.buffer) };
}

/** What gives a texture's linear colour at a UV, if it can be read. */
export function colorReader(texture: Texture): ((u: number, v: number) => Float32Array) | undefined {
  const pixels = pixelsOf(texture, LABEL_TEXELS);
  if (!pixels) return undefined;
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  const [uv, color] = [new Vector2(), new Color()];
  const place = (at: number, size: number): number => Math.min(Math.floor((at - Math.floor(at)) * size), size - 1);
  return (u, v) => {
    uv.set(u, v).applyMatrix3(texture.matrix);
    const texel = pixels.texels[place(uv.y, pixels.height) * pixels.width + place(uv.x, pixels.width)];
    color.setRGB((texel & 255) / 255, ((texel >> 8) & 255) / 255, ((texel >> 16) & 255) / 255);
    return new Float32Array(texture.colorSpace === SRGBColorSpace ? color.convertSRGBToLinear() : color);
  };
}
