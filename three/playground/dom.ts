// The page's elements. Text is only ever put in them as text.

type Tags = HTMLElementTagNameMap;

export function make<Tag extends keyof Tags>(
  tag: Tag,
  keys: Partial<Tags[Tag]> = {},
  ...children: (Node | string)[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), keys);
  element.append(...children);
  return element;
}

export function find<Tag extends keyof Tags>(tag: Tag, id: string): Tags[Tag] {
  const element = document.querySelector<Tags[Tag]>(`${tag}#${id}, #${id} ${tag}`);
  if (!element) throw new Error(`index.html has no ${tag} in #${id}`);
  return element;
}

/** Each choice is its value, and what is shown for it. */
export function menu(
  name: string,
  choices: [string, string][],
  value: string,
  choose: (value: string) => void,
): HTMLSelectElement {
  const select = make("select", { ariaLabel: name }, ...choices.map(([own, text]) => new Option(text, own)));
  return Object.assign(select, { value, onchange: () => choose(select.value) });
}

/** With no text, it takes the message away. */
export function say(text = ""): void {
  Object.assign(find("p", "message"), { textContent: text, hidden: text === "", onclick: () => say() });
}

/** With a share from 0 to 1, if that is known. */
export function showProgress(isLoading: boolean, share?: number): void {
  find("label", "loading").hidden = !isLoading;
  if (share === undefined) find("progress", "loading").removeAttribute("value");
  else find("progress", "loading").value = share;
}

/** It is shown too, as a page that is not served securely has no clipboard. */
export async function copy(text: string): Promise<void> {
  const caption = Object.assign(find("p", "copied"), { textContent: "Select this, and copy it." });
  find("textarea", "copied").value = text;
  find("dialog", "copied").showModal();
  await navigator.clipboard?.writeText(text).then(
    () => (caption.textContent = "This is on your clipboard."),
    () => undefined,
  );
}
