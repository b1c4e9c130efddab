// One browser, one page and one server serve these tests in turn. The scripts are ../sample.py and ../showcase.py.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import test, { after, afterEach } from "node:test";
import { launch, openConsole } from "./browser.js";

const { SERVER, TOKEN, SCRIPTS, PYTHON } = process.env;
const browser = await launch(`${SCRIPTS}/tone.wav`);
const { page, requests, shows, answers, choose, start, call, send, openForm, draw } = await openConsole(browser, SERVER);
after(() => browser.close());
const hmacSource = await (await fetch(`${SERVER}/hmac.js`)).text();
const { hmac } = await import(`data:text/javascript,${encodeURIComponent(hmacSource)}`);

// Some of the script's calls wait for as long as this file is there.
const closeGate = () => writeFileSync(`${SCRIPTS}/gate`, "");
const openGate = () => rmSync(`${SCRIPTS}/gate`, { force: true });
afterEach(openGate);

const count = (selector, hasText) => page.locator(selector, { hasText }).count();
const pixelsOf = (canvas) => [...canvas.getContext("2d").getImageData(0, 0, canvas.width, 1).data];
const logIsAtItsEnd = () => page.waitForFunction(() => log.scrollTop > 0 && log.scrollHeight - log.scrollTop - log.clientHeight < 2);

async function train(ending) {
  await call("end_with", { ending });
  await answers("Done");
  await page.click("#train");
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

test("after Escape in the token's dialog, there is a way back", async () => {
  await page.locator("#token").waitFor(); // A key press does not wait for the dialog.
  await page.press("#token", "Escape");
  await page.locator("#token").waitFor({ state: "hidden" });
  await shows("#link", "Needs the token");
  await page.getByRole("button", { name: "Enter the token" }).click();
  await page.locator("#token").waitFor();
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
  await shows("#notice", "Raised in broken.py, line 1");
  assert(await page.isDisabled("#train"));
});

test("training shows its curve and its images, and says that it was stopped", async () => {
  await start("sample");
  assert(await page.isHidden("#tab-sound"));
  await page.click("#train");
  await shows("#charts figure", /loss\s*0.3333/);
  assert.deepEqual(await page.$eval("#pictures canvas", pixelsOf), [0, 0, 0, 255, 255, 255, 255, 255]);
  await page.getByRole("button", { name: "Stop training" }).click();
  await shows("#training-note", "Stopped · steps 3");
  await shows("#state", "Training stopped");
  await shows("#log li", "Training stopped");
  assert.equal(await count("#log li", "Training complete"), 0);
});

test("a drawing goes to the script, and its prediction is shown", async () => {
  await draw([0.5, 0.2], [0.5, 0.8]);
  await shows("#prediction", String(28 * 28));
  await shows("#confidence", "100.0%");
});

test("markup in a log line, a result or an event stays text", async () => {
  const markup = '<img id="planted" src="x"><script>document.title = "run"</script>';
  await call("shout", { text: markup });
  await shows("#log .warning", markup);
  await call("keep", { value: markup });
  await shows("#log .event", markup);
  await shows("#pictures figcaption", "<i>3</i>");
  assert.equal(await count("#planted, main script, main i"), 0);
});

test("another script starts with nothing of the last one's", async () => {
  await start("showcase");
  assert.equal(await count("#answers article, #charts figure, #pictures figure"), 0);
  assert.equal(await page.textContent("#prediction"), "");
  assert(await page.$eval("#pad", (pad) => pad.getContext("2d").getImageData(0, 0, 280, 280).data.every((level) => !level)));
});

test("a form has a field for each parameter, with its default", async () => {
  await call("plan", { x: ".5" });
  await shows("#panel-functions .fault", "steps needs a value");
  await call("plan", { steps: "9007199254740993" });
  await answers("(Point(x=0.5, y=2.5), 9007199254740993, 'ANGRY', 'walk', True, None, [1, 2])");
  for (const [name, label] of Object.entries({ mood: "CALM", gait: "2", careful: "false" })) {
    await page.selectOption(`[name=${name}]`, { label });
  }
  await call("plan", { steps: "3", note: "12", path: "[4]" });
  await answers("3, 'CALM', 2, False, '12', [4])");
  await call("plan", { steps: "1.5" });
  await answers("steps must be a whole number");
  await call("usual");
  await answers("(None, None, inf)");
  await call("unreadable");
  await answers("ZeroDivisionError");
  await call("grow");
  await answers("Tree(parent=None)");
});

test("a stream shows its pieces as they come, and can be cancelled", async () => {
  closeGate();
  await call("talk", { text: "one word at a time" });
  await answers(/Streaming · 5 pieces.*one word at a time/);
  await page.getByRole("button", { name: "Cancel" }).click();
  await answers(/Cancelled.*one word at a time/);
  await shows("#log li", "The line is over.");
});

test("pictures, sounds and tensors are shown, from results and from events", async () => {
  await call("paint");
  await answers(/1152921504606846977, 7.*"red": <picture>/s);
  assert.deepEqual(await page.$eval("#answers article:first-child canvas", pixelsOf), [255, 0, 0, 255]);
  await page.waitForFunction(() => document.querySelector("#answers audio").duration === 0.25);
  await shows("#pictures figcaption", "Painted.mask");
  await page.click("#pictures button");
  await shows("#enlarged", "8 × 8");
  await page.keyboard.press("Escape");
  await call("frames"); // The last two come as text.
  await answers(/frames.*Done/);
  assert.equal(await count("#answers article:first-child canvas"), 12);
  assert.deepEqual(await page.$eval("#answers canvas", pixelsOf), [11, 11, 11, 255]);
});

test("a streamed sound plays without gaps, and is kept as one", async () => {
  await page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.played = [];
    AudioBufferSourceNode.prototype.start = function (time) {
      played.push({ time, now: this.context.currentTime });
      start.call(this, time);
    };
  });
  await call("sing");
  await page.waitForFunction(() => document.querySelector("#answers audio").duration === 0.75);
  const played = await page.evaluate(() => played);
  assert.equal(played.length, 3);
  for (const index of [1, 2]) {
    const [endOfLast, { time, now }] = [played[index - 1].time + 0.25, played[index]];
    assert(time === endOfLast || (time > endOfLast && time < now + 0.021), "only a piece that comes late leaves a gap");
  }
});

test("a picture from a file goes to a hook or to a parameter", async () => {
  await page.click("#tab-picture");
  await page.setInputFiles("#picture-file", `${SCRIPTS}/tone.wav`);
  await shows("#picture-fault", "tone.wav is not a picture");
  await page.setInputFiles("#picture-file", `${SCRIPTS}/orange.png`);
  await answers(/\(4, 6, 3\).*float32.*\[1.0, 0.2\d*, 0.0\]/s);
  await page.selectOption("#picture-form-of", "onJsonInput: grey ImageStruct");
  await page.fill("#longest-side", "3");
  await page.press("#longest-side", "Enter");
  await answers(/"3x2".*"first": 0.4/s);
  await openForm("look");
  await page.setInputFiles("[data-function=look] [name=picture]", `${SCRIPTS}/orange.png`);
  await page.setInputFiles("[name=blob]", { name: "a.bin", mimeType: "text/plain", buffer: Buffer.from("abc") });
  await call("look");
  await answers("(4, 6, 3) [255, 51, 0] b'abc'");
});

test("the microphone and a sound file reach the hooks that hear", async () => {
  await page.click("#tab-sound");
  await page.setInputFiles("#sound-file", `${SCRIPTS}/tone.wav`);
  await shows("#answers article", "An utterance of 20000 samples at 16000");
  await page.locator("#answers article", { hasText: "440 Hz at 16000" }).nth(2).waitFor();
  await start("showcase");
  await page.getByRole("button", { name: "Start the microphone" }).click();
  await shows("#answers article", "440 Hz at 16000");
  await page.getByRole("button", { name: "Stop the microphone" }).click();
  await shows("#answers article", /An utterance of \d{4,} samples/);
});

test("Save and Load carry a model over a restart", async () => {
  await call("note");
  await page.click("#tab-model");
  await page.fill("#model-name", "first");
  await page.click("#save");
  await answers(/onSaveModel\("first"\)Done/);
  await start("showcase");
  await page.click("#load");
  await call("note");
  await answers("note 2");
});

test("values are shown as they are", async () => {
  await send('{"2": 9007199254740993, "1": [1.0, {"a,\\"]": null}]}');
  await shows("#answers pre", '"2": 9007199254740993, "1": [1.0, {"a,\\"]": null}]');
  await send('{"error": "0.02"}');
  await shows("#answers article.done:first-child pre", '{"error": "0.02"}');
  await send('"12"');
  await shows("#answers pre", /^"12"$/);
  await send("{a: 1}");
  await shows("#json-fault", "This is not JSON");
});

test("the log follows its newest line when the charts take its room, but not while it is read", async () => {
  await page.click("#clear");
  await call("count", { lines: "40" });
  await shows("#log li", "line 39");
  const { height } = await page.locator("#log").boundingBox();
  await train("raise");
  await shows("#log .error", "after the last epoch");
  assert((await page.locator("#log").boundingBox()).height < height);
  await logIsAtItsEnd();
  await page.$eval("#log", (log) => log.scrollTo(0, 0));
  await call("write", { text: "more" });
  await shows("#log .log", "more");
  assert.equal(await page.$eval("#log", (log) => log.scrollTop), 0);
  await page.click("#newest");
  await logIsAtItsEnd();
});

test("a training says whether it failed, and a loss of NaN gets a chart and a message", async () => {
  await shows("#state", "Training failed");
  await shows("#training-note", "Failed");
  await train("nan");
  await shows("#charts figure", /lossNaN.*first in report 1/);
  await shows("#training-note", "Complete · steps 4");
  await shows("#state", "Ready");
});

test("metrics past the last chart are named", async () => {
  await train("many");
  await shows("#charts .left-out", "2 more metrics: extra20, extra21");
  assert.equal(await count("#charts figure"), 24);
  await shows("#state", "Ready");
});

test("a training outlives a click on its script, and a switch asks first", async () => {
  await call("note");
  await train("wait");
  await shows("#charts figure", "loss");
  await choose("showcase");
  const asked = once(page, "dialog").then(([dialog]) => dialog.dismiss());
  await choose("sample");
  await asked;
  await call("note");
  await answers("note 4");
  assert.equal(await page.textContent("#state"), "Training");
  await page.click("#train");
  await shows("#state", "Training stopped");
});

test("a slow call says that it is waiting, and a switch or a restart drops its answer", async () => {
  for (const name of ["showcase", "sample"]) {
    await page.click("#clear");
    closeGate();
    await call("late");
    await shows("#log li", "Waiting at the gate");
    await answers(/late\(\)Waiting · \d/);
    await (name === "showcase" ? page.click("#restart") : choose(name));
    openGate();
    await shows("#state", "Ready");
    await start("showcase"); // This waits for its earlier run to end.
    assert.equal(await count("#answers article, #charts figure"), 0);
    assert.equal(await count("#log li", "A late"), 0);
  }
});

test("erasing drops the answer that is on its way", async () => {
  closeGate();
  await draw([0.2, 0.2], [0.8, 0.8]);
  await shows("#confidence", "Waiting");
  await page.click("#erase");
  await answers("Cancelled");
  openGate();
  await call("note");
  await answers("note 1");
  assert.equal(await page.textContent("#prediction"), "");
});

test("at 1024 px, a traceback's file and line are in view", async () => {
  await call("parse", { text: "{" });
  await answers(/JSONDecodeError.*Raised in showcase.py, line \d+/s);
  await call("fail");
  await answers(/KeyError.*Raised in showcase.py, line \d+/s);
  await shows("#log .error", 'return {}["missing"]');
  const overflows = (elements) => elements.filter((each) => each.scrollWidth > each.clientWidth).length;
  assert.equal(await page.$$eval("html, #log, #log pre, #answers, #tabs", overflows), 0);
});

test("cuts are marked and can be opened, and colour codes become colours", async () => {
  await call("write", { text: `${"x".repeat(5000)} the end` });
  await page.getByRole("button", { name: "Show all 5,008 characters" }).click();
  await shows("#log .log", "x the end");
  await page.click("#clear");
  await call("write", { text: "\x1b[1m\x1b[32mgreen\x1b[0m plain\x1b[K" });
  const line = page.locator("#log .log > span");
  assert.equal(await line.textContent(), "green plain");
  assert.equal(await line.getByText("green").evaluate((span) => getComputedStyle(span).color), "rgb(79, 214, 156)");
  await answers("Done"); // Or its result would be one of the lines that are counted below.
  await page.click("#clear");
  await call("count", { lines: "5000" });
  await shows("#log-lines > :last-child", "null");
  await shows("#earlier", "4,002 lines above");
  for (let click = 0; click < 5; ++click) await page.click("#earlier");
  assert.equal(await page.$$eval("#log .log", (lines) => lines.filter((line, index) => line.lastChild.textContent === `line ${index}`).length), 5000);
  await page.click("#clear");
});

test("when Python dies, the page says so and offers a restart", async () => {
  await train("kill");
  await shows("#state", /^Failed$/);
  await shows("#training-note", "Failed");
  await shows("#notice", "9");
  await page.click("#notice-action");
  await shows("#state", "Ready");
});

test("the list follows the folder, the focus stays, and a reload keeps the script", async () => {
  await page.locator("#scripts button", { hasText: "showcase" }).focus();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await shows("#name", "sample");
  await shows("#state", "Ready");
  writeFileSync(`${SCRIPTS}/added.py`, "from .sample import get_api");
  await shows("#scripts button", "added");
  await shows("#scripts button[aria-current=true]:focus", "sample");
  await page.reload();
  await page.fill("#token", TOKEN);
  await page.press("#token", "Enter");
  await shows("h1", "sample Ready");
});

test("nothing came from anywhere else", () => {
  assert.deepEqual([...new Set(requests.map((url) => new URL(url).origin))], [SERVER]);
});

test("the guide's example works, and the page explains a restart of its server", async (context) => {
  const folder = `${SCRIPTS}/../guide`;
  const guide = readFileSync(new URL("../../../docs/guides/console.md", import.meta.url), "utf8");
  mkdirSync(folder);
  writeFileSync(`${folder}/greeter.py`, guide.match(/```python\r?\n(.*?)```/s)[1]);
  async function serve(port) {
    const words = ["-m", "tfue", "serve", folder, "--port", port, "--python", PYTHON];
    const server = spawn(PYTHON, words, { env: { ...process.env, TFUE_HOME: folder } });
    context.after(() => server.kill());
    let output = "";
    return new Promise((resolve, reject) => {
      server.on("exit", () => reject(new Error(output)));
      for (const stream of [server.stdout, server.stderr]) {
        stream.on("data", (text) => {
          const address = (output += text).match(/ at http:\S+:(\d+)\/?\s/);
          if (address) resolve({ server, port: address[1] });
        });
      }
    });
  }

  const { server, port } = await serve(0);
  const other = await openConsole(browser, `http://127.0.0.1:${port}`);
  await other.start("greeter");
  await other.call("greet", { name: "Ada" });
  await other.answers("Hello, Ada!");
  server.kill();
  await once(server, "exit");
  await other.shows("#notice", "The server does not answer");
  await other.shows("#state", "Offline");
  await serve(port);
  await other.shows("#notice", "greeter has been started again. What it had not saved is gone.");
  await other.shows("#state", "Ready");
  assert.equal(await other.page.inputValue("[name=name]"), "Ada");
});
