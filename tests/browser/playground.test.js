// What holds for the whole playground.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { badLabels, barriers, downloaded, launch, onEachBuild, open, QUICK, serve, settled } from "./harness.js";

const LESSON = readFileSync("configs/examples/lessons/one-or-two.yaml", "utf8");
const HOSTILE = "</title></script><img src=x onerror=alert(1)><b>";
const SCREENS = {
  advice: { question: QUICK },
  "what-if": { pin: QUICK + "cluster: {machine: dgx-h100}" },
  run: {},
  diagnose: { step_time: "9", against_job: "yes" },
  learn: { lesson: "tensor-in-a-node", guess: "inside" },
};

onEachBuild((user) => {
  test("the links of earlier releases open", async () => {
    const files = readdirSync("tests/frozen", { recursive: true }).filter((name) => name.endsWith("links.json"));
    assert.ok(files.length > 0);
    for (const { link, shows } of files.flatMap((name) => JSON.parse(readFileSync(`tests/frozen/${name}`, "utf8")))) {
      await user.visit(link.slice(1));
      for (const text of shows) await user.sees(text);
    }
  });

  test("text from a scenario, a lesson and the address stays text", async () => {
    const job = `workload: {model: {base: gpt-2, name: "${HOSTILE}"}}\ncluster: {machine: {base: dgx-h100, name: "${HOSTILE}"}}\nstrategy: {tensor: 2}`;
    const own_lesson = LESSON.replace(/^title:.*/m, `title: "${HOSTILE}"`);
    for (const state of [
      { question: job, question_aside: HOSTILE, plan: HOSTILE },
      { view: "what-if", job, pin: job.replace("2}", "1}"), pin_name: HOSTILE },
      { view: "learn", lesson: "lesson.yaml", own_lesson },
      { view: "learn", lesson: HOSTILE },
    ]) {
      const page = await user.visit(state);
      assert.ok((await user.text("main")).includes(HOSTILE));
      assert.equal(await page.locator("img, b").count(), 0);
    }
  });

  test("every view is readable, light and wide, and dark at 380 px, with the verdict first", async () => {
    for (const [view, state] of Object.entries(SCREENS)) {
      const page = await user.visit({ view, ...state }, { viewport: { width: 1280, height: 800 } });
      assert.deepEqual([...(await barriers(page)), ...(await badLabels(page))], [], view);
      await user.click("Dark");
      await page.setViewportSize({ width: 380, height: 800 });
      await settled(page);
      assert.deepEqual([...(await barriers(page)), ...(await badLabels(page))], [], view);
      assert.ok((await page.locator(".answer .card").first().boundingBox()).y < 300, view);
      const isCut = (tables) => tables.some((its) => its.scrollWidth > its.clientWidth);
      assert.equal(await page.locator(".scrolls:visible").evaluateAll(isCut), false, view);
      await user.click("Light");
    }
  });

  test("dark mode is remembered, and every chart saves as an SVG that stands alone", async () => {
    const page = await user.visit({ view: "run" });
    await user.click("Dark");
    await page.reload();
    await user.click("Light");
    for (const title of await page.locator("figure h2").allInnerTexts()) {
      const svg = await downloaded(page, `Save as SVG: ${title}`);
      assert.doesNotMatch(svg, /var\(|currentColor/);
      const texts = await page.evaluate(
        (text) =>
          [...new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("text")].map(
            (its) => its.textContent,
          ),
        svg,
      );
      const figure = page.locator("figure", { has: page.getByRole("heading", { name: title, exact: true }) });
      assert.deepEqual(texts, [
        title,
        ...(await figure.locator("svg text").allTextContents()),
        ...(await figure.locator(".legend li").allTextContents()),
      ]);
    }
  });
});

test("Learn says so while the server is down", async (context) => {
  const [browser, server] = await Promise.all([launch(), serve()]);
  context.after(() => browser.close());
  const page = await open(browser, server.url, { view: "diagnose" });
  server.stop();
  await page.getByRole("link", { name: "Learn" }).click();
  await page.getByText("The program does not answer").waitFor();
});
