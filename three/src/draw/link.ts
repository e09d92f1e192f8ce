// Picks what a shader needs out of the library.

export type Language = "glsl" | "wgsl";

/** A switch that is "varies" is a variable, which the shader sets. One that is left out is off. */
export type Switches = Partial<Record<string, boolean | "varies">>;

export interface Library {
  language: Language;
  items: Record<string, string | undefined>;
  switches: Switches;
  /** The code of a function that the renderer defines, or nothing if it defines that some other way. */
  hook(name: string): string;
}

/** All that `code` uses, each item after those that it uses itself. It leaves out what is `linked` already. */
export function link(code: string, library: Library, linked = new Set<string>()): string {
  let text = "";
  for (const [name] of code.matchAll(/\bwb_\w+/g)) {
    if (linked.has(name)) continue;
    linked.add(name);
    const item = library.items[name] ?? (/^wb_[A-Z_]+$/.test(name) ? declare(name, library) : library.hook(name));
    text += `${link(item, library, linked)}${item}\n`;
  }
  return text;
}

function declare(name: string, { language, switches }: Library): string {
  const value = switches[name.slice("wb_".length)] ?? false;
  if (value === "varies") return language === "glsl" ? `bool ${name};` : `var<private> ${name}: bool;`;
  return `const ${language === "glsl" ? "bool " : ""}${name} = ${value};`;
}

/** Gives each `$name` of a statement its value. */
export function filled(statement: string, valueOf: (name: string) => string): string {
  return statement.replace(/\$(\w+)/g, (_, name: string) => valueOf(name));
}
