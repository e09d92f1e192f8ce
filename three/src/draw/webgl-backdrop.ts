// The copy of the picture, and of its depth, that refracting bodies read in `WebGLRenderer`.

import {
  type Camera,
  DepthTexture,
  FramebufferTexture,
  LinearFilter,
  type RenderTargetOptions,
  type Scene,
  type Texture,
  Vector2,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";

/** For the canvas, or for one render target. */
interface Copies {
  picture: FramebufferTexture | WebGLRenderTarget;
  depth: WebGLRenderTarget;
}

const [size, viewport] = [new Vector2(), new Vector4()];

export class WebGLBackdrop {
  readonly uniforms = {
    wobble_picture: { value: null as Texture | null },
    wobble_depth: { value: null as Texture | null },
  };
  /** By size and format. Few pages draw more than two kinds of picture, and a window that is resized leaves none behind. */
  readonly #copies = new Map<string, Copies>();

  copy(renderer: WebGLRenderer, scene: Scene, camera: Camera, isFirst: boolean): void {
    const target = renderer.getRenderTarget();
    const [face, level] = [renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()];
    const { picture, depth } = this.#copiesFor(renderer, target);
    renderer.getCurrentViewport(viewport);
    if (picture instanceof WebGLRenderTarget) blit(renderer, picture);
    else renderer.copyFramebufferToTexture(picture);
    if (isFirst) drawDepth(renderer, scene, camera, depth);
    renderer.setRenderTarget(target, face, level);
    // Each eye of a headset has a viewport of its own.
    renderer.state.viewport(viewport);
    this.uniforms.wobble_picture.value = picture instanceof WebGLRenderTarget ? picture.texture : picture;
    this.uniforms.wobble_depth.value = depth.depthTexture;
  }

  #copiesFor(renderer: WebGLRenderer, target: WebGLRenderTarget | null): Copies {
    const { x: width, y: height } = target
      ? size.set(target.width, target.height)
      : renderer.getDrawingBufferSize(size);
    const { type, format, colorSpace } = target?.texture ?? {};
    const key = [width, height, type, format, colorSpace].join();
    let copies = this.#copies.get(key);
    this.#copies.delete(key);
    if (!copies) {
      [...this.#copies.keys()].slice(0, -2).forEach((old) => this.#release(old));
      const picture = target
        ? new WebGLRenderTarget(width, height, { type, format, colorSpace, depthBuffer: false } as RenderTargetOptions)
        : Object.assign(new FramebufferTexture(width, height), { minFilter: LinearFilter, magFilter: LinearFilter });
      copies = {
        picture,
        depth: new WebGLRenderTarget(width, height, { depthTexture: new DepthTexture(width, height) }),
      };
      if (!target) {
        // three.js then draws into it with the shaders that it has for the canvas, and compiles no others.
        Object.assign(copies.depth, { isXRRenderTarget: true }).texture.colorSpace = renderer.outputColorSpace;
      }
    }
    this.#copies.set(key, copies);
    return copies;
  }

  #release(key: string): void {
    Object.values(this.#copies.get(key) ?? {}).forEach((own: { dispose(): void }) => own.dispose());
    this.#copies.delete(key);
  }

  dispose(): void {
    [...this.#copies.keys()].forEach((key) => this.#release(key));
  }
}

/** The one way to copy a render target that is multisampled, while it is being drawn into. */
function blit(renderer: WebGLRenderer, copy: WebGLRenderTarget): void {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const source = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING) as WebGLFramebuffer;
  renderer.setRenderTarget(copy);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source);
  gl.blitFramebuffer(0, 0, copy.width, copy.height, 0, 0, copy.width, copy.height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
}

/** A canvas's depth cannot be read, so the scene is drawn again with no colour. */
function drawDepth(renderer: WebGLRenderer, scene: Scene, camera: Camera, target: WebGLRenderTarget): void {
  const { color } = renderer.state.buffers;
  const restores = [
    hold(renderer.xr, "enabled"),
    hold(renderer.shadowMap, "autoUpdate"),
    hold(renderer.info, "autoReset"),
    hold(scene, "matrixWorldAutoUpdate"),
  ];
  target.viewport.copy(viewport);
  renderer.setRenderTarget(target);
  color.setMask(false);
  color.setLocked(true);
  try {
    renderer.state.buffers.depth.setMask(true);
    renderer.clear(false, true, false);
    renderer.render(scene, camera);
  } finally {
    color.setLocked(false);
    color.setMask(true);
    restores.forEach((restore) => restore());
  }
}

/** Turns a switch off. Returns what puts it back. */
function hold<Key extends string>(owner: Record<Key, boolean>, key: Key): () => void {
  const old = owner[key];
  owner[key] = false;
  return () => (owner[key] = old);
}
