// A control for any key, from its rule in the schema.

import type { Table } from "../src/check.js";
import { make, menu } from "./dom.js";
import { type Rule, rules } from "./format.js";

/** Where a value is kept. `undefined` is its default. */
export interface Slot {
  /** Its keys from the top, which also name its control. */
  path: string[];
  get(): unknown;
  set(value: unknown): void;
}

export function inner(outer: Slot, key: string): Slot {
  const table = (): Table => (outer.get() ?? {}) as Table;
  return {
    path: [...outer.path, key],
    get: () => (Object.hasOwn(table(), key) ? table()[key] : undefined),
    set: (value) =>
      outer.set(
        Object.fromEntries(Object.entries({ ...table(), [key]: value }).filter(([, own]) => own !== undefined)),
      ),
  };
}

/** An item with no value is taken out. */
export function item(outer: Slot, index: number): Slot {
  const list = (): unknown[] => (outer.get() ?? []) as unknown[];
  return {
    path: [...outer.path, String(index + 1)],
    get: () => list()[index],
    set: (value) => outer.set(value === undefined ? list().toSpliced(index, 1) : list().with(index, value)),
  };
}

function resolved(rule: Rule): Rule {
  return rule.is === undefined ? rule : { ...rules[rule.is], ...rule, about: rule.about || rules[rule.is].about };
}

export class Controls {
  /** The paths of the groups that are unfolded. */
  readonly unfolded = new Set<string>();

  /** `redraw` makes every control again. */
  constructor(private readonly redraw: () => void) {}

  of(given: Rule, slot: Slot, words = given.words): HTMLElement {
    const rule = resolved(given);
    const isVector = rule.type === "array" && rule.least === rule.most && rule.most !== undefined;
    const isGroup = rule.type === "object" || (rule.type === "array" && !isVector);
    const name = slot.path.join(" ");
    const caption = make(
      "span",
      {},
      (slot.path.at(-1) ?? "").replaceAll("_", " ") + (rule.unit ? `, ${rule.unit}` : ""),
    );
    const head = make(
      isGroup ? "summary" : "div",
      { title: rule.about ?? "", className: isGroup ? "" : "row" },
      caption,
    );
    const mark = (): boolean => head.classList.toggle("given", slot.get() !== undefined);
    const marked: Slot = { ...slot, set: (value) => void [slot.set(value), mark()] };
    mark();
    if (!isGroup) head.append(...inputs({ ...rule, words: words ?? rule.words }, marked, name));
    head.append(this.#button("×", `Clear ${name}`, () => slot.set(undefined), "reset"));
    if (!isGroup) return head;

    const group = make("details", { open: this.unfolded.has(name) }, head);
    // A mask can hold masks without end, so a group is filled when it is unfolded.
    const fill = (): void => {
      if (group.open) this.unfolded.add(name);
      else this.unfolded.delete(name);
      if (group.open && group.children.length === 1) group.append(...this.#members(rule, marked));
    };
    fill();
    return Object.assign(group, { ontoggle: fill });
  }

  #members({ type, keys, each = {} }: Rule, slot: Slot): HTMLElement[] {
    if (keys) return Object.entries(keys).map(([key, rule]) => this.of(rule, inner(slot, key)));
    const name = slot.path.join(" ");
    if (type === "array") {
      const list = (): unknown[] => (slot.get() ?? []) as unknown[];
      const add = this.#button("Add", `Add to ${name}`, () => slot.set([...list(), firstValue(each)]));
      return [...list().map((_, index) => this.of(each, item(slot, index))), add];
    }
    const key = make("input", { type: "text", placeholder: "a name", ariaLabel: `New name in ${name}` });
    const add = this.#button("Add", `Add to ${name}`, () => {
      const own = inner(slot, key.value.trim());
      if (key.value.trim()) own.set(own.get() ?? firstValue(each));
    });
    return [
      ...Object.keys(slot.get() ?? {}).map((own) => this.of(each, inner(slot, own))),
      make("div", { className: "row" }, key, add),
    ];
  }

  #button(text: string, name: string, act: () => void, className = ""): HTMLButtonElement {
    const onclick = (event: Event): void => {
      event.preventDefault();
      act();
      this.redraw();
    };
    return make("button", { ariaLabel: name, title: name, className, onclick }, text);
  }
}

function firstValue(given: Rule): unknown {
  const { type = "", words, least = 0 } = resolved(given);
  const values: Table = { object: {}, array: Array<number>(least).fill(0), string: words?.[0] ?? "", color: "#ffffff" };
  return values[type] ?? 1;
}

function inputs(rule: Rule, slot: Slot, ariaLabel: string): HTMLElement[] {
  const value = slot.get() ?? rule.usual;
  const words = rule.type === "boolean" ? ["true", "false"] : rule.words;
  if (words) {
    const shown = value === undefined ? "" : `${value as string | boolean}`;
    const choices = [...new Set([...(rule.usual === undefined ? [""] : []), ...words, shown])];
    const choose = (word: string): void =>
      slot.set(word === "" ? undefined : rule.type === "boolean" ? word === "true" : word);
    return [
      menu(
        ariaLabel,
        choices.map((word) => [word, word || "default"]),
        shown,
        choose,
      ),
    ];
  }
  if (rule.type === "array") {
    const numbers = (): number[] => (slot.get() ?? rule.usual ?? firstValue(rule)) as number[];
    return numbers().map((own, axis) =>
      field(`${ariaLabel} ${axis + 1}`, value === undefined ? value : own, (next = 0) =>
        slot.set(numbers().with(axis, next)),
      ),
    );
  }
  if (rule.type === "number" || rule.type === "integer") return numberInputs(rule, slot, ariaLabel);
  const isColor = rule.type === "color";
  const input = make("input", {
    type: isColor ? "color" : "text",
    ariaLabel,
    value: typeof value === "string" ? value : isColor ? "#808080" : "",
  });
  input[isColor ? "oninput" : "onchange"] = () => slot.set(input.value.trim() || undefined);
  return [input];
}

function field(
  ariaLabel: string,
  value: number | undefined,
  change: (value: number | undefined) => void,
): HTMLInputElement {
  const input = make("input", {
    type: "number",
    step: "any",
    placeholder: "auto",
    ariaLabel,
    value: value === undefined ? "" : String(Number(value.toPrecision(6))),
  });
  return Object.assign(input, { onchange: () => change(input.value === "" ? undefined : input.valueAsNumber) });
}

/** A range that is far wider than its default is stretched at its low end, where the useful values are. */
function numberInputs({ least, most, usual, type }: Rule, slot: Slot, ariaLabel: string): HTMLElement[] {
  const value = (slot.get() ?? usual) as number | undefined;
  if (least === undefined || most === undefined) return [field(ariaLabel, value, (next) => slot.set(next))];
  const middle = (typeof usual === "number" && usual > least ? usual - least : 1) / (most - least);
  const power = least >= 0 && middle < 0.2 ? Math.log(middle) / Math.log(0.35) : 1;
  const placeOf = (own = least): string => String(Math.max((own - least) / (most - least), 0) ** (1 / power));
  const slider = make("input", {
    type: "range",
    min: "0",
    max: "1",
    step: "0.002",
    ariaLabel: `${ariaLabel} slider`,
    value: placeOf(value),
  });
  const typed = field(ariaLabel, value, (next) => {
    slot.set(next);
    slider.value = placeOf(next ?? (usual as number | undefined));
  });
  slider.oninput = () => {
    const exact = least + (most - least) * slider.valueAsNumber ** power;
    typed.valueAsNumber = type === "integer" ? Math.round(exact) : Number(exact.toPrecision(3));
    slot.set(typed.valueAsNumber);
  };
  return [slider, typed];
}
