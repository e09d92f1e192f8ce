// Starts the page, and joins its buttons and keys to the editor.

import { copy, find, say, showProgress } from "./dom.js";
import { Editor } from "./editor.js";
import { codeOf, fromGallery, linkTo } from "./sharing.js";

/** The build defines it, as a server that compresses a file does not say how long that is. */
declare const WASM_BYTES: number;

/** Gives a URL for it. */
async function downloadRuntime(): Promise<string> {
  const { ok, status, body } = await fetch("wobble.wasm");
  if (!ok || !body) throw new Error(`the server answered ${status} for wobble.wasm`);
  let received = 0;
  const transform = (chunk: Uint8Array, output: TransformStreamDefaultController<Uint8Array>): void => {
    showProgress(true, (received += chunk.length) / WASM_BYTES);
    output.enqueue(chunk);
  };
  return URL.createObjectURL(await new Response(body.pipeThrough(new TransformStream({ transform }))).blob());
}

function connect(editor: Editor): void {
  const [files, scenes, { player }] = [find("input", "files"), find("select", "scene"), editor];
  const actions: Record<string, () => unknown> = {
    open: () => files.click(),
    save: () => editor.save(),
    code: () => copy(codeOf(editor.scene.table)),
    link: () => copy(new URL(linkTo(editor.scene), location.href).href),
    pause: () => {
      player.isPaused = !player.isPaused;
      find("button", "pause").textContent = player.isPaused ? "Play" : "Pause";
    },
    restart: () => player.playing?.show.rewind(),
  };
  for (const [id, onclick] of Object.entries(actions)) Object.assign(find("button", id), { onclick, disabled: false });
  scenes.disabled = false;
  scenes.onchange = () => {
    const name = scenes.value;
    void editor.open(() => fromGallery(name));
  };
  const take = (list: FileList | null | undefined): void => {
    if (list?.length) void editor.openFiles([...list]);
  };
  files.onchange = () => {
    take(files.files);
    files.value = "";
  };
  addEventListener("drop", (event) => take(event.dataTransfer?.files));
  addEventListener("hashchange", (event) => void editor.openAddress(event.newURL));
  addEventListener("keydown", (event) => {
    const action =
      event.ctrlKey || event.metaKey ? { o: actions.open, s: actions.save }[event.key.toLowerCase()] : undefined;
    if (action) event.preventDefault();
    // A field gives its value up only as it is left.
    if (action) (document.activeElement as HTMLElement | null)?.blur();
    action?.();
  });
}

// The browser would leave the page for a dropped file.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

if (document.createElement("canvas").getContext("webgl2")) {
  const editor = new Editor(await downloadRuntime());
  connect(editor);
  void editor.openAddress(location.href);
} else {
  showProgress(false);
  say("This page needs WebGL2. Turn on hardware acceleration, or use another browser.");
}
