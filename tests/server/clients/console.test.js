import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import test, { after } from "node:test";
import { openConsole } from "./browser.js";

const { SERVER, TOKEN } = process.env;
const { browser, page, requests, shows, start, draw } = await openConsole(SERVER);
after(() => browser.close());
const hmacSource = await (await fetch(`${SERVER}/hmac.js`)).text();
const { hmac } = await import(`data:text/javascript,${encodeURIComponent(hmacSource)}`);

async function call(name, argument = "") {
  await page.fill("#function", name);
  await page.fill("#argument", argument);
  await page.click("#call-form button");
}

test("its HMAC agrees with Node's at every length around a block's end", () => {
  for (let length = 0; length < 200; ++length) {
    const [key, message] = ["ké".repeat(length).slice(0, length), "m".repeat(199 - length)];
    assert.equal(hmac(key, message), createHmac("sha256", key).update(message).digest("hex"));
  }
});

test("it does not trust a server that cannot prove the token", async () => {
  const other = await browser.newPage();
  await other.route("**/login?*", (route) => route.fulfill({ json: { proof: "0".repeat(64) } }));
  await other.goto(SERVER);
  await other.fill("#token", TOKEN);
  await other.press("#token", "Enter");
  await other.locator("#token-note", { hasText: "That token is wrong" }).waitFor();
  await other.close();
});

test("it asks for the token until it gets the right one, and neither sends nor stores it", async () => {
  const sent = [];
  page.on("websocket", (socket) => sent.push(socket.url()));
  await page.fill("#token", "a guess");
  await page.press("#token", "Enter");
  await shows("#token-note", "That token is wrong");
  await page.fill("#token", TOKEN);
  await page.press("#token", "Enter");
  await shows("#link", "Connected");
  const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, document.cookie]));
  assert(sent.length > 0 && ![...requests, ...sent, stored].join().includes(TOKEN));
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
