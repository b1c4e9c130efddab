import assert from "node:assert/strict";
import test, { after } from "node:test";
import { openConsole } from "./browser.js";

const { SERVER, TOKEN } = process.env;
const { browser, page, requests, shows, start, draw } = await openConsole(SERVER);
after(() => browser.close());

async function call(name, argument = "") {
  await page.fill("#function", name);
  await page.fill("#argument", argument);
  await page.click("#call-form button");
}

test("it asks for the token until it gets the right one", async () => {
  await page.fill("#token", "a guess");
  await page.press("#token", "Enter");
  await shows("#token-note", "That token is wrong");
  await page.fill("#token", TOKEN);
  await page.press("#token", "Enter");
  await shows("#link", "Connected");
});

test("a script that cannot load shows its traceback", async () => {
  await start("broken", "Failed");
  await shows("#log .error", "def get_api(:");
  assert(await page.isDisabled("#train"));
});

test("it sends JSON and calls functions", async () => {
  await start("sample");
  await page.fill("#json", '{"a": 41}');
  await page.click("#json-form button");
  await shows("#result", '"a": 41');
  await call("fail");
  await shows("#log .error", 'return {}["missing"]');
});

test("training shows its curve and its images, and can be stopped", async () => {
  await page.click("#train");
  await shows("#charts figure", /loss\s*0.3333/);
  const pixels = await page.$eval("#pictures canvas", (canvas) => [...canvas.getContext("2d").getImageData(0, 0, 2, 1).data]);
  assert.deepEqual(pixels, [0, 0, 0, 255, 255, 255, 255, 255]);
  await page.click("#stop");
  await shows("#training-note", "steps 3");
  await shows("#state", "Ready");
});

test("a drawing goes to the script, and its prediction is shown", async () => {
  await draw([0.5, 0.2], [0.5, 0.8]);
  await shows("#prediction", String(28 * 28));
  await shows("#confidence", "100.0%");
});

test("markup in a log line, a result or an event stays text", async () => {
  const markup = '<img id="planted" src="x"><script>document.title = "run"</script>';
  await call("shout", markup);
  await shows("#log .warning", markup);
  await call("keep", markup);
  await shows("#log .event", markup);
  await shows("#pictures figcaption", "<i>3</i>");
  assert.equal(await page.locator("#planted, main script, main i").count(), 0);
});

test("nothing came from anywhere else", () => {
  assert.deepEqual([...new Set(requests.map((url) => new URL(url).origin))], [SERVER]);
});
