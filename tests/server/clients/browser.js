// Headless Chromium, and what a person does with the console.
import { chromium } from "playwright-core";

export async function openConsole(url) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => {
    throw error;
  });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);

  const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  return {
    browser,
    page,
    requests,
    shows,
    async start(name, state = "Ready") {
      await page.locator("#scripts").getByText(name, { exact: true }).click();
      await shows("#state", state);
    },
    /** Points are fractions of the pad. */
    async draw(...points) {
      const pad = await page.locator("#pad").boundingBox();
      for (const [index, [x, y]] of points.entries()) {
        await page.mouse.move(pad.x + x * pad.width, pad.y + y * pad.height, { steps: 4 });
        if (index === 0) await page.mouse.down();
      }
      await page.mouse.up();
    },
  };
}
