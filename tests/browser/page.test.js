// End-to-end tests of the preview page in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchBrowser, openPreview, waitForColor, waitForValue } from "./support.js";

const RED = [255, 0, 0];
const GREEN = [0, 255, 0];
const BLUE = [0, 0, 255];
const BLACK = [0, 0, 0];

const createSolidSvg = (paint) =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 80"><rect width="60" height="80" fill="${paint}"/></svg>`;

const GAME_FILES = {
  "game.toml": `[game]
name = "Test"
players = "2-3"
[vars]
tint = "red"
bees = 2
[cards.deck]
size = ["60mm", "80mm"]
bleed = "3mm"
front = "front.svg"
back = "back.svg"
data = "deck.csv"
[supplies.cubes]
count = "players * 4"
[[rules]]
name = "The deck deals out evenly"
check = "count(deck) % players == 0"
level = "warning"
`,
  "deck.csv":
    "name,paint,count,text\nAnt,{{ tint }},1,Carries a leaf\nBee,blue,bees,Visits a café\nMoth,gray,1,\n",
  "front.svg": createSolidSvg("{{ paint }}"),
  "back.svg": createSolidSvg("black"),
};

const browser = await launchBrowser();
after(() => browser.close());

const getTileSelector = (id) => `.tile[value="deck/${id}"]`;
const getCaptions = (page) => page.locator("#pieces .caption").allTextContents();
const getMarkedNames = (page) => page.locator(".tile:has(.tag.changed, .tag.new) .name").allTextContents();
const getFocusedValue = (page) => page.evaluate(() => document.activeElement.value);

async function pressKeys(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function downloadByShortcut(page, key) {
  const [download] = await Promise.all([page.waitForEvent("download"), pressKeys(page, key)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

test("gallery lists copies and supplies, shows backs, and filters by search", async (context) => {
  const { page } = await openPreview(browser, context, GAME_FILES);
  assert.deepEqual(await getCaptions(page), ["Ant", "Bee×2", "Moth"]);
  assert.deepEqual(await page.locator(".supplies b").allTextContents(), ["12"]);
  await waitForColor(page, getTileSelector("ant"), RED);
  await pressKeys(page, "f");
  await waitForColor(page, getTileSelector("ant"), BLACK);
  await pressKeys(page, "/");
  await page.keyboard.type("CAFE visits");
  assert.deepEqual(await getCaptions(page), ["Bee×2"]);
  assert(await page.isChecked("#backs"), "typing in the search field triggers no shortcut");
  await page.keyboard.type("!");
  await page.getByText("No piece matches").waitFor();
});

test("guides overlay a piece, and the bleed enlarges its image", async (context) => {
  const { page } = await openPreview(browser, context, GAME_FILES);
  const image = page.locator(`${getTileSelector("bee")} .image`);
  await waitForColor(page, getTileSelector("bee"), BLUE);
  const trimmedBounds = await image.boundingBox();
  const withoutGuides = await image.screenshot();
  for (const key of ["t", "s"]) {
    await pressKeys(page, key);
    await waitForValue(async () => withoutGuides.equals(await image.screenshot()), false);
    await pressKeys(page, key);
    await waitForValue(async () => withoutGuides.equals(await image.screenshot()), true);
  }
  await pressKeys(page, "b");
  assert(Math.abs((await image.boundingBox()).width / trimmedBounds.width - 66 / 60) < 0.01);
  await pressKeys(page, "b", "+");
  assert((await image.boundingBox()).width > trimmedBounds.width * 1.2);
});

test("keyboard moves focus and opens the zoom dialog, which updates after a save", async (context) => {
  const { page, editFile } = await openPreview(browser, context, GAME_FILES);
  await pressKeys(page, "ArrowRight", "ArrowRight", "Enter");
  assert.equal(await page.textContent("#zoom-title"), "Bee");
  await page.locator("#zoom").getByText("Visits a café").waitFor();
  await waitForColor(page, "#zoom .image:nth-child(2)", BLACK);
  editFile("deck.csv", "blue", "lime");
  await waitForColor(page, "#zoom", GREEN);
  await pressKeys(page, "ArrowRight", "Escape");
  await waitForValue(() => getFocusedValue(page), "deck/moth");
  assert.equal(await page.locator('.tile[tabindex="0"]').count(), 1);
});

test("save marks changed pieces, and an error keeps the last valid images", async (context) => {
  const { page, editFile } = await openPreview(browser, context, GAME_FILES);
  editFile("deck.csv", "Moth,gray", "Wasp,yellow,1,\nMoth,lime");
  await waitForColor(page, getTileSelector("moth"), GREEN);
  assert.deepEqual(await getMarkedNames(page), ["Wasp", "Moth"]);
  await pressKeys(page, "c");
  assert.deepEqual(await getCaptions(page), ["Wasp", "Moth"]);
  await pressKeys(page, "c");

  editFile("front.svg", "paint", "piant");
  await page.locator("#diagnostics pre", { hasText: "{{ piant }}" }).waitFor();
  assert.match(await page.textContent("#report-summary"), /last good pictures/);
  assert(await page.isDisabled("#pdf"));
  await waitForColor(page, getTileSelector("ant"), RED);
  editFile("front.svg", "{{ piant }}", "blue");
  await waitForColor(page, getTileSelector("ant"), BLUE);
  assert(await page.isEnabled("#pdf"));
});

test("overrides vars and player count, and shows rule status at each count", async (context) => {
  const { page, getPath } = await openPreview(browser, context, GAME_FILES);
  const getRuleStatuses = () =>
    page.locator(".rule-status").evaluateAll((symbols) => symbols.map((symbol) => symbol.ariaLabel));
  await page.getByLabel("tint").fill("lime");
  await waitForColor(page, getTileSelector("ant"), GREEN);
  await page.selectOption("#players", "2");
  await waitForValue(() => page.textContent(".supplies b"), "8");
  await page.getByRole("radio", { name: "Rules" }).check();
  assert.deepEqual(await getRuleStatuses(), ["passed", "failed"]);
  await page.getByLabel("bees").press("ArrowDown");
  await waitForValue(getRuleStatuses, ["failed", "passed"]);
  await page.getByText("Back to the saved values").click();
  await waitForValue(getRuleStatuses, ["passed", "failed"]);
  assert.equal(await page.getByLabel("tint").inputValue(), "red");
  assert.equal(readFileSync(getPath("game.toml"), "utf8"), GAME_FILES["game.toml"]);
});

test("sheets update after a save, and the PDF equals the output of build", async (context) => {
  const { page, editFile, runCommand, getPath } = await openPreview(browser, context, GAME_FILES);
  await pressKeys(page, "2");
  await page.getByText("A4 paper, actual size (100 %), double-sided").waitFor();
  await waitForValue(
    () => page.locator("#sheets img").evaluateAll((images) => images.map((image) => image.naturalWidth > 0)),
    [true, true],
  );
  editFile("game.toml", "bees = 2", "bees = 10");
  await page.getByRole("heading", { name: "2 sheets" }).waitFor();
  runCommand("build", "--quiet");
  assert.deepEqual(await downloadByShortcut(page, "p"), {
    name: "test.pdf",
    bytes: readFileSync(getPath("output/test.pdf")),
  });
});

test("comparison with a PDF or revision lists pieces to print and to remove", async (context) => {
  const { page, editFile, runCommand, runGit, getPath } = await openPreview(browser, context, GAME_FILES);
  await pressKeys(page, "d");
  await page.getByText("The last build").click();
  await page.locator("#baseline-error", { hasText: "test.pdf" }).waitFor();
  runCommand("build", "--quiet");
  await page.setInputFiles("#baseline-file", getPath("output/test.pdf"));
  await page.getByText("Nothing has changed").waitFor();
  runGit("init", "--quiet");
  runGit("add", ".");
  runGit("commit", "--quiet", "--message", "Printed");

  editFile("deck.csv", "gray", "lime");
  await waitForValue(() => getMarkedNames(page), ["Moth"]);
  editFile("game.toml", "bees = 2", "bees = 5");
  await page.getByText("4 pieces to print, and 1 to take out").waitFor();
  assert.deepEqual(await getCaptions(page), ["Bee×5", "Moth"]);
  assert.match(await page.textContent("#removals-list"), /1 × Moth/);
  runCommand("build", "--quiet", "--since", "output/test.pdf");
  const update = { name: "test-update.pdf", bytes: readFileSync(getPath("output/test-update.pdf")) };
  assert.deepEqual(await downloadByShortcut(page, "u"), update);

  await page.getByText("Stop comparing").click();
  assert.equal((await getCaptions(page)).length, 3);
  await pressKeys(page, "d");
  await page.getByLabel("A git revision").press("Enter");
  await page.getByText("Since HEAD", { exact: true }).waitFor();
  assert.deepEqual(await getMarkedNames(page), ["Bee", "Moth"]);
});

test("markup in game data is rendered as text", async (context) => {
  const markup = "<i id=injected>x</i>";
  const { page } = await openPreview(browser, context, {
    "game.toml": `[game]\nname = "${markup}"\n[vars]\nsaid = "${markup}"\n[cards.deck]\ntitle = "${markup}"
pieces = [{ name = "${markup}", text = "{{ said }}" }]\n[[rules]]\nname = "${markup}"\ncheck = "1 == 2"`,
  });
  await page.click(".tile");
  for (const selector of [
    "#title",
    "#sets",
    ".tile-section h2",
    ".caption",
    "#rules",
    "#diagnostics",
    "#zoom-fields",
  ]) {
    assert((await page.locator(selector).first().textContent()).includes(markup), selector);
  }
  assert.equal(await page.locator("#injected").count(), 0);
});

test("fetches only the visible changed images of 1,000 cards", async (context) => {
  const rows = Array.from(
    { length: 1000 },
    (_, index) => `Card ${index},#${(0x100000 + index).toString(16)}\n`,
  );
  const { page, editFile, imageRequests } = await openPreview(browser, context, {
    ...GAME_FILES,
    "deck.csv": `name,paint\n${rows.join("")}`,
  });
  await waitForColor(page, getTileSelector("card-9"), [16, 0, 9]);
  const initialRequestCount = imageRequests.length;
  assert(initialRequestCount < 50, `${initialRequestCount} images were fetched`);
  editFile("deck.csv", "#1003e7", "blue");
  await waitForValue(() => getMarkedNames(page), ["Card 999"]);
  editFile("deck.csv", "#100001", "lime");
  await waitForColor(page, getTileSelector("card-1"), GREEN);
  assert.equal(imageRequests.length, initialRequestCount + 1);
  await pressKeys(page, "ArrowDown", "ArrowDown");
  assert.equal(await getFocusedValue(page), "deck/card-5");
  await pressKeys(page, "End");
  await waitForColor(page, getTileSelector("card-999"), BLUE);
});

test("shows a disconnection, and reconnects after a server restart", async (context) => {
  const { page, editFile, stopServer, restartServer } = await openPreview(browser, context, GAME_FILES);
  await stopServer();
  await page.getByText("The preview has stopped").waitFor();
  editFile("game.toml", '"red"', '"lime"');
  await restartServer();
  await waitForColor(page, getTileSelector("ant"), GREEN);
});
