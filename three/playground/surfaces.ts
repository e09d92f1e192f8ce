// The room's textures and its light from all round, which are drawn here and not downloaded.

import {
  CanvasTexture,
  DataTexture,
  DataUtils,
  EquirectangularReflectionMapping,
  HalfFloatType,
  LinearFilter,
  MathUtils,
  RepeatWrapping,
  RGBAFormat,
  SRGBColorSpace,
  type Texture,
  Vector3,
} from "three";

/** Toward the light. It is to the side, so that shadows are not hidden by what casts them. */
export const SUN = new Vector3(-0.74, 0.6, 0.3).normalize();

function once(make: () => Texture): () => Texture {
  let texture: Texture | undefined;
  return () => (texture ??= make());
}

function painted(paint: (pen: CanvasRenderingContext2D, random: () => number) => void): Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 512 });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  MathUtils.seededRandom(7);
  if (pen) paint(pen, () => MathUtils.seededRandom());
  return Object.assign(new CanvasTexture(canvas), {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    anisotropy: 4,
  });
}

export const boards = once(() =>
  painted((pen, random) => {
    for (let top = 0; top < 512; top += 128) {
      pen.fillStyle = `hsl(32 30% ${60 + 7 * random()}%)`;
      pen.fillRect(0, top, 512, 128);
      for (let line = 0; line < 70; line++) {
        const [height, sway, phase] = [top + 6 + 116 * random(), 4 * random(), 7 * random()];
        Object.assign(pen, {
          strokeStyle: `rgb(95 65 35 / ${0.03 + 0.1 * random()})`,
          lineWidth: 0.6 + 2 * random(),
        }).beginPath();
        for (let x = 0; x <= 512; x += 16) pen.lineTo(x, height + sway * Math.sin(phase + (x * Math.PI) / 256));
        pen.stroke();
      }
      pen.fillStyle = "#5a4632";
      pen.fillRect(0, top, 512, 1.5);
    }
  }),
);

export const tiles = once(() =>
  painted((pen, random) => {
    pen.fillStyle = "#999";
    pen.fillRect(0, 0, 512, 512);
    for (let course = 0; course < 8; course++) {
      const glazes = [0, 1, 2, 3].map(() => `hsl(0 0% ${85 + 9 * random()}%)`);
      for (let tile = -1; tile < 4; tile++) {
        pen.fillStyle = glazes[(tile + 4) % 4];
        pen.fillRect(128 * tile + 64 * (course % 2) + 1.5, 64 * course + 1.5, 125, 61);
      }
    }
  }),
);

/** Each is its bearing and its elevation, half its width and its height, and its brightness. */
const WINDOWS = [
  [Math.atan2(SUN.z, SUN.x), 0.4, 0.17, 0.34, 8.5],
  [0.12, 0.22, 0.09, 0.34, 5.5],
  [1.25, 0.35, 0.7, 0.33, 0.7],
];

export const environment = once(() => {
  const [width, height] = [512, 256];
  const texels = new Uint16Array(4 * width * height);
  const within = (angle: number, half: number): number =>
    1 - MathUtils.smoothstep(Math.abs(angle), half - 0.02, half + 0.02);
  for (let texel = 0; texel < width * height; texel++) {
    const [bearing, elevation] = [
      ((texel % width) / width - 0.5) * 2 * Math.PI,
      (Math.floor(texel / width) / height - 0.5) * Math.PI,
    ];
    const panes = WINDOWS.reduce(
      (sum, [across, up, wide, tall, light]) =>
        sum + light * within(bearing - across, wide) * within(elevation - up, tall),
      0,
    );
    const upness = MathUtils.smoothstep(elevation, -0.2, 0.3);
    [0.34, 0.26, 0.19].forEach((table, channel) => {
      texels[4 * texel + channel] = DataUtils.toHalfFloat(
        MathUtils.lerp(table, 0.13 + 0.012 * channel, upness) + panes * (0.92 + 0.08 * channel),
      );
    });
  }
  const texture = new DataTexture(texels, width, height, RGBAFormat, HalfFloatType, EquirectangularReflectionMapping);
  return Object.assign(texture, { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true });
});
