// Headless Chromium, and what a person does with the console.
import { chromium } from "playwright-core";

/** `sound` is a WAV that stands for the microphone. */
export function launch(sound) {
  const microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${sound}`];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic", ...microphone] });
}

export async function openConsole(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1024, height: 768 } });
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  page.on("pageerror", (error) => {
    throw error;
  });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);

  const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  const choose = (name) => page.locator("#scripts").getByText(name, { exact: true }).click();
  const openForm = async (name) => {
    await page.click("#tab-functions");
    const form = page.locator(`[data-function="${name}"]`);
    if ((await form.getAttribute("open")) === null) await form.locator("summary").click();
    return form;
  };
  return {
    page,
    requests,
    shows,
    choose,
    openForm,
    /** Waits for the newest card to have this text. */
    answers: (text) => shows("#answers article:first-child", text),
    /** Afresh, even if it is running. */
    async start(name, state = "Ready") {
      if ((await page.textContent("#name")) === name) await page.click("#restart");
      else await choose(name);
      await shows("#state", state);
    },
    async call(name, fields = {}) {
      const form = await openForm(name);
      for (const [field, value] of Object.entries(fields)) await form.locator(`[name="${field}"]`).fill(value);
      await form.getByRole("button", { name: "Call" }).click();
    },
    async send(json) {
      await page.click("#tab-json");
      await page.fill("#json", json);
      await page.press("#json", "Control+Enter");
    },
    /** Points are fractions of the pad. */
    async draw(...points) {
      await page.click("#tab-draw");
      const pad = await page.locator("#pad").boundingBox();
      for (const [index, [x, y]] of points.entries()) {
        await page.mouse.move(pad.x + x * pad.width, pad.y + y * pad.height, { steps: 4 });
        if (index === 0) await page.mouse.down();
      }
      await page.mouse.up();
    },
  };
}
