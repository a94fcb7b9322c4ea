// The five uses of the playground, on both builds. Expected figures come from the command line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, describe, test } from "node:test";
import { barriers, BUILDS, downloaded, launch, open, rehearse, settled, write } from "./harness.js";

const CONFIG = JSON.stringify({
  model_type: "llama",
  hidden_size: 512,
  intermediate_size: 2048,
  num_hidden_layers: 4,
  num_attention_heads: 8,
  vocab_size: 32000,
  max_position_embeddings: 1024,
});
const LESSON = readFileSync("configs/examples/lessons/one-or-two.yaml", "utf8");
const QUICK = "workload: {model: gpt-2, tokens: 1B}\nlimits: {max_devices: 4}\n";
const HOSTILE = "</title></script><img src=x onerror=alert(1)><b>";

const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const tile = (page, label) =>
  page
    .locator(".tiles > div", { has: page.getByText(label, { exact: true }) })
    .locator(".value")
    .innerText();
const shown = (page, text) => page.getByText(text).first().waitFor();
const click = async (page, name) => {
  await page.getByRole("button", { name }).first().click();
  await settled(page);
};
const slide = async (page, label, place) => {
  await page.getByLabel(label, { exact: true }).fill(String(place));
  await settled(page);
};

for (const build of BUILDS) {
  describe(build.name, { skip: build.skip }, () => {
    let browser, server, page;
    const visit = async (state, options) => {
      page = await open(browser, server.url, state, options);
      await settled(page);
    };
    before(async () => ([browser, server] = await Promise.all([launch(), build.start()])));
    after(() => Promise.all([browser.close(), server.stop()]));
    afterEach(async () => {
      await page.close();
      assert.deepEqual(page.faults, []);
    });

    test("advice opens on an example, and takes a config.json, a method and a budget", async () => {
      await visit();
      await shown(page, "Time against cost");
      await shown(page, "What fills the memory");
      await page.getByLabel("Most devices").fill("2");
      await page.getByLabel("Amount of data").fill("50M");
      await page.getByLabel("Sequence length").fill("1024");
      await page.getByLabel("Budget in dollars").fill("5");
      await page.getByLabel("Method").selectOption("lora");
      await page.getByLabel("or drop a Hugging Face").setInputFiles(file("config.json", CONFIG));
      await page.getByRole("button", { name: "Download config.json" }).waitFor();
      await page.waitForURL(/budget/);
      await settled(page);
      write("config.json", CONFIG);
      write("job.yaml", await downloaded(page, "Download job.yaml"));
      const advice = rehearse("advise", "job.yaml");
      assert.match(advice, /LoRA/);
      assert.equal(await page.locator(".headline h2").innerText(), /^Recommended +(.*)/m.exec(advice)[1]);
      assert.equal(await downloaded(page, "Download train.sh"), rehearse("export", "job.yaml", "--to", "transformers"));
    });

    test("a what-if compares pinned options, and draws where the verdict flips", async () => {
      await visit({ view: "what-if" });
      assert.equal(await page.getByLabel("Bandwidth of a NIC").getAttribute("aria-valuetext"), "100 Gbit/s");
      write("ring.yaml", await page.getByLabel("job.yaml").inputValue());
      await click(page, "Pin to compare");
      await slide(page, "Reducers", 9);
      write("reducers.yaml", await page.getByLabel("job.yaml").inputValue());
      const { winner, flips } = JSON.parse(rehearse("compare", "ring.yaml", "reducers.yaml", "--as-given", "--json"));
      assert.equal(winner, "reducers");
      assert.match(await page.locator(".comparison").innerText(), /Winner\s+current\b[^]*held back by the network/);
      const curve = page.locator("figure", { hasText: "Where the verdict flips" }).first();
      assert.ok((await curve.locator("svg text").allTextContents()).includes(flips[0].flips));
    });

    test("a pin keeps its own config.json and its name", async () => {
      await visit({ view: "what-if" });
      const drop = async (config) => {
        await page.getByLabel("or drop a Hugging Face").setInputFiles(file("config.json", config));
        await page.waitForURL((url) => new URLSearchParams(url.hash.slice(1)).getAll("config").includes(config));
        await settled(page);
      };
      await drop(CONFIG);
      await click(page, "Pin to compare");
      await drop(CONFIG.replace('layers":4', 'layers":8'));
      await page.getByLabel("Pinned option 1").fill("");
      await page.waitForURL(/pin_name=&/);
      await page.getByLabel("Pinned option 1").pressSequentially("shallow");
      await shown(page, /shallow. The next, current, is/);
    });

    test("a slider changes one key of a plan that was searched for, or recommended", async () => {
      const job =
        "workload: {model: llama-3-8b, seq_len: 2048, global_batch: 256}\ncluster: {machine: dgx-h100, nodes: 2}";
      await visit({ view: "what-if", job });
      const { sharding } = JSON.parse(rehearse("simulate", write("job.yaml", job), "--json")).scenario.strategy;
      assert.notEqual(sharding, "none");
      await slide(page, "Micro-batch", 0);
      assert.equal(await page.getByLabel("Sharding").inputValue(), sharding);

      await page.getByRole("link", { name: "Get advice" }).click();
      await click(page, "Ask what if about this plan");
      const devices = /^\d+/.exec(await page.locator(".headline h2").innerText())[0];
      await page.getByLabel("Machine", { exact: true }).selectOption("a4-highgpu-8g");
      await shown(page, `${devices} x NVIDIA B200`);
    });

    test("a plan that cannot run says why, and offers the nearest that can", async () => {
      await visit({ view: "what-if" });
      await slide(page, "Tensor parallel", 6);
      await shown(page, "tensor 64 does not divide the 32 heads");
      await click(page, "Use the nearest plan");
      assert.equal(await page.getByLabel("Tensor parallel").getAttribute("aria-valuetext"), "32");
      await slide(page, "Tensor parallel", 0);
      await page.getByLabel("Model", { exact: true }).selectOption("llama-3-8b");
      await shown(page, "It does not fit");
      await click(page, "Use the nearest plan");
      write("job.yaml", await page.getByLabel("job.yaml").inputValue());
      assert.equal(JSON.parse(rehearse("simulate", "job.yaml", "--json")).fits, true);
    });

    test("a step plays with its traffic and its bubble, and the timeline zooms", async () => {
      await visit({ view: "run" });
      // One path around the ring; one from each of four drawn nodes to each of two drawn servers.
      for (const [name, paths] of [
        ["Ring", 1],
        ["Reduction servers", 8],
        ["Parameter servers", 8],
      ]) {
        await click(page, name);
        await slide(page, "Time in the step", 0);
        assert.equal(await page.locator(".flow.moving").count(), 0);
        await slide(page, "Time in the step", 0.6);
        assert.equal(await page.locator(".flow.moving").count(), paths);
      }
      await click(page, "Pipeline");
      // At first, only the first of the four stages has work.
      await slide(page, "Time in the step", 0.01);
      assert.equal(await page.locator('.device[fill="var(--card)"]').count(), 3);
      await page.getByRole("button", { name: "Play" }).click();
      await page.waitForFunction(() => document.querySelectorAll('.device[fill="var(--card)"]').length < 3);
      await click(page, "Pause");
      const range = async () =>
        /from (\S+) to (\S+)/.exec(await page.locator(".timeline .chart").getAttribute("aria-label")).slice(1);
      const [, length] = await range();
      await click(page, "Zoom in");
      const [from, to] = await range();
      assert.ok(Math.abs(from / length - 0.25) < 0.01 && Math.abs(to / length - 0.75) < 0.01);
    });

    test("a lesson asks first, and then has a flip to find; a teacher's own opens too", async () => {
      await visit({ view: "learn", lesson: "ring-or-servers" });
      assert.doesNotMatch(await page.locator("main").innerText(), /Answer|Where the time/);
      await click(page, "an all-reduce among the workers");
      await shown(page, "Not quite.");
      await slide(page, "cluster.servers.nodes", 0);
      await shown(page, "You found the flip.");

      await page.getByLabel("Open a lesson file").setInputFiles(file("mine.yaml", LESSON));
      const lesson = JSON.parse(rehearse("learn", write("mine.yaml", LESSON), "--json"));
      await shown(page, lesson.question);
      await click(page, lesson.options.find((option) => option.name === lesson.winner).label);
      await shown(page, "Right.");
      await shown(page, lesson.takeaway);

      await page
        .getByLabel("Open a lesson file")
        .setInputFiles(file("mine.yaml", LESSON.replace("{model}", "{modle}")));
      await shown(page, "lesson.yaml:3:11: error: unknown placeholder");
      await page.getByLabel("lesson.yaml").fill(LESSON);
      await settled(page);
      assert.ok(await page.getByLabel("lesson.yaml").isVisible());
    });

    test("the YAML shows errors at their line, and reload, back and a link keep everything", async () => {
      await visit({ view: "what-if" });
      const editor = page.getByLabel("job.yaml");
      const usual = await tile(page, "Step");
      const typed = "# mine\n" + (await editor.inputValue()).replace("nodes: 8", "nodse: 4");
      await editor.fill(typed);
      await settled(page);
      write("job.yaml", typed);
      const error = await page.locator(".problems pre").textContent();
      assert.throws(() => rehearse("simulate", "job.yaml"), { stderr: error });
      assert.equal(await page.locator(".gutter .wrong").innerText(), "9");
      await page.reload();
      assert.equal(await editor.inputValue(), typed);

      await editor.fill(typed.replace("nodse", "nodes"));
      await slide(page, "Global batch", 7);
      const kept = await downloaded(page, "Download job.yaml");
      assert.match(kept, /^# mine\n[^]*global_batch: 1024/);
      const step = await tile(page, "Step");
      assert.notEqual(step, usual);
      const seconds = JSON.parse(rehearse("simulate", write("job.yaml", kept), "--json")).step_time;
      assert.equal(step, `${Number(seconds.toPrecision(3))} s`);

      const link = page.url();
      await page.goBack();
      assert.match(await editor.inputValue(), /global_batch: 256/);
      await page.close();
      await visit(new URL(link).hash.slice(1));
      assert.equal(await tile(page, "Step"), step);
    });

    test("long work shows progress and can be cancelled, and never replaces a newer answer", async () => {
      const question = "workload: {model: deepseek-v3, tokens: 200B}\nlimits: {max_devices: 2048}\n";
      page = await open(browser, server.url, { question });
      await shown(page, /Searching: [\d,]+ plans/);
      await click(page, "Cancel");
      await page.getByRole("button", { name: "Run again" }).click();
      await shown(page, /Searching/);
      await page.getByLabel("job.yaml").fill(QUICK);
      await settled(page);
      assert.match(await page.locator(".answer").first().innerText(), /gpt-2/);
    });

    test("text from a scenario, a lesson and the address stays text", async () => {
      const job = `workload: {model: {base: gpt-2, name: "${HOSTILE}"}}\ncluster: {machine: dgx-h100}\nstrategy: {tensor: 2}`;
      const own_lesson = LESSON.replace(/^title:.*/m, `title: "${HOSTILE}"`);
      for (const state of [
        { view: "what-if", job, pin: job.replace("2}", "1}"), pin_name: HOSTILE },
        { view: "learn", lesson: "lesson.yaml", own_lesson },
        { view: "learn", lesson: HOSTILE },
      ]) {
        await page?.close();
        await visit(state);
        assert.ok((await page.locator("main").innerText()).includes(HOSTILE));
        assert.equal(await page.locator("img, b").count(), 0);
        assert.deepEqual(page.faults, []);
      }
    });

    test("every view is labelled and readable, light and wide, and dark at 380 px", async () => {
      const states = {
        advice: { question: QUICK },
        "what-if": { pin: QUICK + "cluster: {machine: dgx-h100}" },
        run: {},
        learn: { lesson: "pipeline-bubble", guess: "small" },
      };
      for (const [view, state] of Object.entries(states)) {
        await page?.close();
        await visit({ view, ...state });
        assert.deepEqual(await barriers(page), [], view);
        await page.emulateMedia({ colorScheme: "dark" });
        await page.setViewportSize({ width: 380, height: 800 });
        await settled(page);
        assert.deepEqual(await barriers(page), [], view);
      }
    });

    test("a slider moves by keyboard", async () => {
      await visit({ view: "what-if" });
      await page.getByLabel("Machine", { exact: true }).focus();
      await page.keyboard.press("Tab");
      await page.keyboard.press("ArrowRight");
      await shown(page, "128 x NVIDIA A100");
    });
  });
}
