// The playground, as a visitor uses it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import { parse } from "smol-toml";

import { launch, serve, visit } from "./browser.mjs";
import { Picture } from "./picture.mjs";
import { ROOT, scratchFolder, studio } from "./support.mjs";

const [site, folder] = [join(ROOT, "target/web"), scratchFolder()];
const [server, browser] = [await serve({ "/": site }), await launch()];
after(() => browser.close().then(server.close));

const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
const DESK = { viewport: { width: 740, height: 420 } };
const STAGE = { background: "#ffffff", floor: false };
const BALL = { stage: STAGE, object: [{ shape: "sphere", material: { color: "#ff0000" } }] };
const isRed = ([red, green]) => red > green + 60;
const isBlue = ([red, , blue]) => blue > red + 60;

async function start(t, scene, options = DESK) {
  const link = new URLSearchParams(
    typeof scene === "string" ? { scene } : { scene: "mine", keys: JSON.stringify(scene) },
  );
  const page = await visit(browser, `${server.url}/#${link}`, options);
  t.after(() => page.context().close());
  await page.locator("#loading").waitFor({ state: "hidden" });
  return page;
}

/** The scene's first picture that passes a test. */
async function until(page, isWanted) {
  for (let tries = 0; tries < 60; tries++) {
    const picture = new Picture(
      await page.screenshot({ clip: await page.locator("#view").boundingBox(), scale: "css" }),
    );
    if (isWanted(picture)) return picture;
    await page.waitForTimeout(100);
  }
  assert.fail(`no picture passed ${isWanted}; the page says "${await page.textContent("#message")}"`);
}

async function message(page, pattern) {
  await page.locator("#message", { hasText: pattern }).waitFor();
}

async function drop(page, files) {
  const given = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  await page.evaluate((given) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of given)
      dataTransfer.items.add(new File([Uint8Array.from(atob(text), (own) => own.charCodeAt(0))], name));
    document
      .querySelector("#view")
      .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, given);
}

async function save(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Control+s")]);
  return readFileSync(await download.path(), "utf8");
}

/** Each finger is where it starts and ends, from the middle of the scene. */
async function touch(page, fingers, lifts = true) {
  const [session, { x, y, width, height }] = [
    await page.context().newCDPSession(page),
    await page.locator("#view").boundingBox(),
  ];
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const touchPoints = fingers.map(([x0, y0, x1, y1], id) => ({
      id,
      x: x + width / 2 + x0 + share * (x1 - x0),
      y: y + height / 2 + y0 + share * (y1 - y0),
    }));
    await session.send("Input.dispatchTouchEvent", { type: share === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  if (lifts) await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

const middleOf = (places, axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;

test("the whole site is under 2 MB with gzip", () => {
  const files = readdirSync(site, { recursive: true })
    .map((name) => join(site, name))
    .filter((path) => statSync(path).isFile());
  assert.ok(files.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0) < 2e6);
});

for (const deviceScaleFactor of [1, 2, 3]) {
  test(`s1: it starts at a pixel ratio of ${deviceScaleFactor}, on a phone`, async (t) => {
    const page = await start(t, deviceScaleFactor === 1 ? "potion" : "flag", { ...PHONE, deviceScaleFactor });
    await until(page, (picture) => picture.share(isRed) > 0.02);
    assert.deepEqual(page.problems, []);
  });
}

test("s1: no window makes a picture that is larger than the device allows", async (t) => {
  const page = await start(t, BALL, { viewport: { width: 9000, height: 130 }, deviceScaleFactor: 3 });
  await until(page, (picture) => picture.share(isRed) > 0);
  assert.ok(
    await page.locator("#view").evaluate((canvas) => canvas.width === canvas.getContext("webgl2").drawingBufferWidth),
  );
  assert.deepEqual(page.problems, []);
});

test("s2: a phone shows the whole of a wide scene and every button, and a pinch zooms", async (t) => {
  const page = await start(t, { stage: STAGE, object: [{ ...BALL.object[0], grid: [5, 1, 1], spacing: 1.5 }] }, PHONE);
  const before = await until(page, (picture) => picture.share(isRed) > 0.01);
  assert.ok(before.width === 390 && before.height > 300);
  assert.equal(before.where((color, x) => isRed(color) && (x < 2 || x > 387)).length, 0);
  const edges = await page
    .locator("button, select, input")
    .evaluateAll((all) => all.map((own) => own.getBoundingClientRect().right));
  assert.ok(Math.max(...edges) <= 390);
  await touch(page, [
    [0, 40, 0, 20],
    [0, -40, 0, -20],
  ]);
  await until(page, (picture) => Math.abs(picture.share(isRed) / before.share(isRed) - 0.25) < 0.06);
});

test("a finger moves a cup and tips it until it pours", async (t) => {
  const liquid = { color: "#0000ff", opacity: 1, fill: 0.8, quality: "cheap" };
  const page = await start(
    t,
    {
      stage: STAGE,
      camera: { position: [0, 0.05, 0.9], look_at: [0, 0.05, 0] },
      object: [{ shape: "tumbler", liquid }],
    },
    PHONE,
  );
  const before = (await until(page, (picture) => picture.share(isBlue) > 0.005)).where(isBlue);
  await touch(page, [[0, 0, 0, -80]]);
  await until(page, (picture) => Math.abs(middleOf(before, 1) - middleOf(picture.where(isBlue), 1) - 80) < 8);
  await page.getByLabel("Tip").check();
  await touch(page, [[0, -80, 170, -80]]);
  await until(page, (picture) => picture.where(isBlue).length < 0.1 * before.length);
  assert.deepEqual(page.problems, []);
});

test("a dropped model takes an effect and is tuned, pulled, copied as code and saved", async (t) => {
  writeFileSync(join(folder, "ball.toml"), '[[object]]\nshape = "sphere"\nmaterial.color = "#ff0000"');
  studio("bake", join(folder, "ball.toml"), "-o", join(folder, "my ball.glb"));
  const page = await start(t, { stage: STAGE });
  await drop(page, { "my ball.glb": readFileSync(join(folder, "my ball.glb")) });
  const isBall = ([red, green]) => red > 3 * green + 40;
  const plain = await until(page, (picture) => picture.share(isBall) > 0.05);
  await page.getByLabel("Add an effect").selectOption("pulse");
  for (const [key, value] of [
    ["pulse phase", "0.5"],
    ["pulse amplitude", "0.1"],
  ])
    await page.getByLabel(key, { exact: true }).fill(value);
  await page.keyboard.press("Tab");
  await until(page, (picture) => picture.share(isBall) > 1.25 * plain.share(isBall));

  await page.getByLabel("Clear pulse", { exact: true }).click();
  await page.getByLabel("Add an effect").selectOption("jelly");
  await page.getByLabel("jelly sway", { exact: true }).fill("11");
  await page.keyboard.press("Tab");
  await message(page, /jelly.sway` is 11, and must be from 0 to 10/);
  await page.getByLabel("jelly sway", { exact: true }).fill("2");
  await page.keyboard.press("Tab");
  const rest = await until(page, (picture) => picture.difference(plain) < 0.01);
  await page.mouse.move(200, 170);
  await page.mouse.down();
  await page.mouse.move(330, 110, { steps: 3 });
  await until(page, (picture) => picture.difference(rest) > 0.02 && picture.difference(rest) < 0.3);
  await page.mouse.up();

  const text = await save(page);
  assert.deepEqual(structuredClone(parse(text)), {
    version: 1,
    object: [{ model: "my ball.glb", jelly: { sway: 2 } }],
  });
  writeFileSync(join(folder, "saved.toml"), text);
  assert.match(studio("trace", join(folder, "saved.toml")), /"my ball"/);
  await page.click("#code");
  assert.match(
    await page.inputValue("textarea"),
    /wobble.add\(scene.getObjectByName\("my ball"\), \{ jelly: \{ sway: 2 \} \}\);/,
  );
  await page.keyboard.press("Escape");

  // S3
  await page.getByLabel("model", { exact: true }).selectOption("lemon");
  assert.deepEqual(Object.keys(parse(await save(page)).object[0]).sort(), ["jelly", "name", "shape"]);
  assert.deepEqual(page.problems, []);
});

test("s4, s5: it asks before changes are lost, and they outlast a reload", async (t) => {
  const page = await start(t, BALL);
  await page.getByLabel("Add an effect").selectOption("twist");
  const leave = async () => {
    const asked = page.waitForEvent("dialog").then(async (dialog) => [dialog.message(), await dialog.dismiss()][0]);
    await page.selectOption("#scene", "wave");
    assert.match(await asked, /not saved/);
  };
  await leave();
  await page.getByLabel("twist angle", { exact: true }).fill("1e7");
  await page.keyboard.press("Tab");
  await message(page, /twist.angle/);
  await page.waitForURL(/twist/);
  await page.reload();
  await page.getByLabel("twist angle", { exact: true }).waitFor();
  assert.equal(await page.inputValue("#scene"), "mine");
  // The browser takes a moment to start reporting these.
  const choosing = page.waitForEvent("filechooser");
  await leave();
  await save(page);

  const [chooser] = await Promise.all([choosing, page.keyboard.press("Control+o")]);
  const buffer = Buffer.from('\ufeff[[object]]\r\nshape = "sphere"\r\nmaterial.color = "#0000ff"\r\n');
  await chooser.setFiles({ name: "blue.toml", mimeType: "text/plain", buffer });
  await until(page, (picture) => picture.share(isBlue) > 0.05);
});

test("s5: a lost context and a failed download are told of", async (t) => {
  const page = await start(t, { ...BALL, object: [{ ...BALL.object[0], pulse: {} }] });
  await page.evaluate(() =>
    (window.loser = document
      .querySelector("#view")
      .getContext("webgl2")
      .getExtension("WEBGL_lose_context")).loseContext(),
  );
  await message(page, /took the graphics away/);
  await page.evaluate(() => loser.restoreContext());
  await until(page, (picture) => picture.share(isRed) > 0.05);
  for (const name of ["wobble.wasm", "main.js"]) {
    await page.route(`**/${name}`, (route) => route.abort());
    await page.reload();
    await message(page, /did not load.*Reload/);
  }
});

test("a bad file is named with its fault, and the scene goes on", async (t) => {
  const [page, model] = [await start(t, BALL), readFileSync(join(site, "models/lemon.glb"))];
  for (const [name, bytes, pattern] of [
    ["short.glb", model.subarray(0, 900), /short.glb is cut short/],
    ["page.glb", "<html>", /page.glb is not a glTF model/],
    ["mug.fbx", "Kaydara", /cannot open mug.fbx/],
    ["typo.toml", '[[object]]\nshape = "sphere"\nliquid.fil = 1', /typo.toml.*did you mean `fill`/],
    ["feet.toml", '[[object]]\nshape = "sphere"\nup = "Z"\nunits = "ft"', /feet.toml.*units` cannot be "ft"/],
    ["wide.toml", Buffer.from("\ufeffversion = 1", "utf16le"), /wide.toml is not UTF-8/],
    ["needy.toml", '[[object]]\nmodel = "props/Fruit.glb"\nmaterial.color = "#0000ff"', /needs the file Fruit.glb/],
  ]) {
    await drop(page, { [name]: bytes });
    await message(page, pattern);
  }
  await until(page, (picture) => picture.share(isRed) > 0.05);
  await drop(page, { "Fruit.glb": model });
  await until(page, (picture) => picture.share(isBlue) > 0.05);

  const swell = 'pulse = { amplitude = 0.2, phase = 0.5, mask.painted = "all.paint.toml" }';
  await drop(page, { "painted.toml": `[[object]]\nshape = "sphere"\nmaterial.color = "#ff0000"\n${swell}` });
  await message(page, /needs the file all.paint.toml/);
  await page.getByLabel("Add an effect").selectOption("twist");
  await drop(page, { "all.paint.toml": "version = 1\ndabs = [[0, 0, 0, 9, 0.1, 1]]" });
  await message(page, /can now be named/);
  assert.ok(parse(await save(page)).object[0].twist, "what was changed in the meantime is kept");
});

test("what a link holds is only data", async (t) => {
  const name = '"</script><img src=x onerror="window.hasRun = 1">';
  const page = await start(t, {
    ...BALL,
    ingredient: { [name]: {} },
    object: [{ ...BALL.object[0], name, twist: {} }],
  });
  await page.click("#code");
  const code = await page.inputValue("textarea");
  assert.equal(JSON.parse(/ByName\((".*")\),/.exec(code)[1]), name);
  assert.ok(!code.includes("<") && (await page.locator("img").count()) === 0);

  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  const keys = JSON.stringify({ object: [{ model: `${server.url}/elsewhere.glb` }] });
  await page.evaluate((hash) => (location.hash = hash), String(new URLSearchParams({ keys })));
  await message(page, /needs the file elsewhere.glb/);
  await page.evaluate(() => (location.hash = "keys=%7B%22obj"));
  await message(page, /link is cut short/);
  assert.deepEqual(asked, []);
});
