// Calls into the library, as nodes.

import { Node, type NodeBuilder, TSL } from "three/webgpu";

import glsl from "../generated/glsl.js";
import wgsl from "../generated/wgsl.js";
import { filled, link } from "./link.js";
import type { Program } from "./programs.js";

export type Values = (name: string, builder: NodeBuilder) => Node;
/** For each function that the renderer defines, a call that makes three.js write it. */
export type Hooks = Record<string, ((builder: NodeBuilder) => Node) | undefined>;

/** What three.js's types leave out. */
type Writer = NodeBuilder & {
  shaderStage: string;
  codes: Record<string, { code: string }[] | undefined>;
  addLineFlowCode(code: string): void;
};

/** What each stage of each shader has of the library already. */
const linked = new WeakMap<NodeBuilder, Record<string, Set<string> | undefined>>();

/** A statement or an expression, with the code that it needs. */
class Snippet extends Node {
  constructor(
    private readonly text: string,
    type: string,
    readonly inputs: Record<string, Node>,
    readonly needs: Node[],
    /** Gives the library's code, once the order of snippets is known. */
    private readonly code: (builder: NodeBuilder) => string,
  ) {
    super(type);
  }

  override isCacheable(): boolean {
    return false;
  }

  override generate(builder: NodeBuilder): string {
    this.needs.forEach((need) => need.build(builder));
    const { codes, shaderStage } = builder as Writer;
    (codes[shaderStage] ??= []).push({ code: this.code(builder) });
    const text = filled(
      this.text,
      (name) => this.inputs[name].build(builder, this.inputs[name].getNodeType(builder)) as string,
    );
    if (this.nodeType !== "void") return text;
    (builder as Writer).addLineFlowCode(text);
    return "";
  }
}

export class Calls {
  constructor(
    private readonly program: Program,
    private readonly hooks: Hooks,
    private readonly values: Values,
  ) {}

  run(builder: NodeBuilder, statements: string[], given: Record<string, Node> = {}): void {
    statements.forEach((statement) => this.#snippet(builder, statement, "void", given).toStack());
  }

  value<Type extends string>(
    builder: NodeBuilder,
    text: string,
    type: Type,
    given: Record<string, Node> = {},
  ): Node<Type> {
    return this.#snippet(builder, text, type, given) as Node<Type>;
  }

  #snippet(builder: NodeBuilder, text: string, type: string, given: Record<string, Node>): Node {
    const names = Array.from(text.matchAll(/\$(\w+)/g), ([, name]) => name);
    const inputs = Object.fromEntries(names.map((name) => [name, given[name] ?? this.values(name, builder)]));
    const language = "isWebGPUBackend" in builder.renderer.backend ? "wgsl" : "glsl";
    const switches = { ...this.program.switches, HAS_DEPTH: !builder.renderer.logarithmicDepthBuffer };
    const library = { language, items: { wgsl, glsl }[language], switches, hook: () => "" } as const;
    const needed = new Set<string>();
    link(text, library, needed);
    const needs = [...needed].flatMap((name) => this.hooks[name]?.(builder) ?? []);
    const code = (own: NodeBuilder): string => {
      const stages = linked.get(own) ?? {};
      linked.set(own, stages);
      return link(text, library, (stages[(own as Writer).shaderStage] ??= new Set()));
    };
    return TSL.nodeObject(new Snippet(text, type, inputs, needs, code));
  }
}
