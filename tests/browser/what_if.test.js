// Ask what if, and See it run. Expected figures come from the command line.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CONFIG, downloaded, onEachBuild, QUICK, rehearse, settled, write } from "./harness.js";

const simulated = (yaml) => JSON.parse(rehearse("simulate", write("job.yaml", yaml), "--json"));

onEachBuild((user) => {
  const said = (label) => user.field(label).getAttribute("aria-valuetext");

  test("options are named by what differs, and keep their colours and their edits", async () => {
    const page = await user.visit({ view: "what-if" });
    assert.equal(await said("Bandwidth of a NIC"), "100 Gbit/s");
    write("ring.yaml", await user.yaml());
    await user.click("Pin to compare");
    await user.fill("Servers", 9);
    const reducers = await user.yaml();
    const { winner, flips } = JSON.parse(
      rehearse("compare", "ring.yaml", write("reducers.yaml", reducers), "--as-given", "--json"),
    );
    assert.equal(winner, "reducers");
    assert.match(
      await user.text(".results > :first-child"),
      /^Winner\s+32 servers\b[^]*no servers is held back by the network/,
    );
    const curve = page.locator("figure", { hasText: "Where the verdict flips" }).first();
    assert.ok((await curve.locator("svg text").allTextContents()).includes(flips[0].flips));

    const colour = () => curve.locator(".legend li", { hasText: "no servers" }).locator("i").getAttribute("style");
    const first = await colour();
    await user.fill("Servers", 4);
    assert.match(await user.text(".comparison"), /^Winner\s+no servers/);
    assert.equal(await colour(), first);
    const few = await user.yaml();
    await user.click("Edit no servers");
    assert.equal(await said("Servers"), "none");
    assert.equal(await colour(), first);
    await user.click("Edit 6 servers");
    assert.equal(await user.yaml(), few);
    await user.click("Remove no servers");
    await user.click("Undo");
    await user.sees("Winner");
    await user.fill("Global batch", 6);
    await user.sees("6 servers, Global batch: 512");
  });

  test("a pin keeps its own config.json and its name", async () => {
    await user.visit({ view: "what-if" });
    await user.drop({ "config.json": CONFIG });
    await user.click("Pin to compare");
    await user.drop({ "deeper.json": CONFIG.replace('layers":4', 'layers":8') });
    await user.field("Option a").pressSequentially("shallow");
    await user.sees(/shallow. The next, config-2.json, is/);
  });

  test("a slider changes one key of a plan that was searched for, or recommended", async () => {
    const job =
      "workload: {model: llama-3-8b, seq_len: 2048, global_batch: 256}\ncluster: {machine: dgx-h100, nodes: 2}";
    const page = await user.visit({ view: "what-if", job, question: QUICK.replace("4}", "8, machines: dgx-h100}") });
    const { sharding } = simulated(job).scenario.strategy;
    assert.notEqual(sharding, "none");
    await user.fill("Micro-batch", 0);
    assert.equal(await user.field("Sharding").inputValue(), sharding);

    await page.getByRole("link", { name: "Get advice" }).click();
    await user.click("Ask what if about this plan");
    await user.pick("Machine", "a4-highgpu-8g");
    await user.sees("8 x NVIDIA B200");
  });

  test("a plan that cannot run says why, and offers what can", async () => {
    await user.visit({ view: "what-if" });
    await user.fill("Tensor parallel", 6);
    assert.match(await user.text(".problems"), /Tensor parallel: Tensor 64 does not divide the 32 heads/);
    await user.fill("Nodes", 4);
    assert.equal(await said("Nodes"), "16 (128 devices)");
    await user.click("Use tensor parallel 32");
    assert.equal(await said("Tensor parallel"), "32");
    await user.fill("Tensor parallel", 0);
    await user.pick("Model", "llama-3-8b");
    await user.sees("It does not fit");
    await user.click(/^Shard/);
    assert.equal(simulated(await user.yaml()).fits, true);
  });

  test("reducers are not taken to another cloud, and come back", async () => {
    await user.visit({ view: "what-if" });
    await user.fill("Servers", 9);
    await user.pick("Machine", "p4d.24xlarge");
    assert.doesNotMatch(await user.yaml(), /server/);
    assert.equal(await user.field("Servers").count(), 0);
    await user.pick("Machine", "a2-highgpu-8g");
    assert.equal(await said("Servers"), "32");
  });

  test("the YAML shows errors at their line, and reload, back and a link keep everything", async () => {
    const page = await user.visit({ view: "what-if" });
    const usual = await user.tile("Step");
    const typed = "# mine\n" + (await user.yaml()).replace("nodes: 8", "nodse: 4");
    await user.fill("job.yaml", typed);
    assert.match(await user.text(".problems"), /job.yaml, line 9: Unknown key nodse.*nodes/);
    assert.equal(await user.text(".gutter .wrong"), "9");
    await page.reload();
    assert.equal(await user.yaml(), typed);

    await user.fill("job.yaml", typed.replace("nodse", "nodes"));
    await user.fill("Global batch", 7);
    const kept = await downloaded(page, "Download job.yaml");
    assert.match(kept, /^# mine\n[^]*global_batch: 1024/);
    const step = await user.tile("Step");
    assert.notEqual(step, usual);
    assert.equal(step, `${Number(simulated(kept).step_time.toPrecision(3))} s`);

    const link = await page.evaluate(() => location.hash.slice(1));
    await page.evaluate(() => history.back());
    await page.waitForFunction(() => /global_batch: 256/.test(document.querySelector("textarea").value));
    await user.visit(link);
    assert.equal(await user.tile("Step"), step);
  });

  test("a model that is dropped on an example leaves the what-if alone", async () => {
    const job = "workload: {model: gpt-2}\ncluster: {machine: dgx-h100}";
    await user.visit({ view: "run", job });
    await user.drop({ "config.json": CONFIG });
    assert.match(await user.yaml(), /config.json/);
    await user.click("Your what-if");
    assert.equal(await user.yaml(), job);
  });

  test("a slider moves by keyboard", async () => {
    const page = await user.visit({ view: "what-if" });
    await user.field("Machine").focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    await user.sees("128 x NVIDIA A100");
  });

  test("a step plays with its traffic, and the picture is true", async () => {
    const page = await user.visit({ view: "run" });
    // One path around the ring; one from each of four drawn nodes to each of two drawn servers.
    for (const [name, paths] of [
      ["Ring", 1],
      ["Reduction servers", 8],
      ["Parameter servers", 8],
    ]) {
      await user.click(name);
      await user.fill("Time in the step", 0);
      assert.equal(await page.locator(".flow.moving").count(), 0);
      await user.fill("Time in the step", 0.6);
      assert.equal(await page.locator(".flow.moving").count(), paths);
    }
    await user.click("Pipeline");
    // At first, only the first of the four stages has work.
    await user.fill("Time in the step", 0.01);
    assert.equal(await page.locator('.device[fill="var(--card)"]').count(), 3);
    await page.getByRole("button", { name: "Play" }).click();
    await page.waitForFunction(() => document.querySelectorAll('.device[fill="var(--card)"]').length < 3);
    await user.click("Pause");
    assert.ok((await page.locator(".timeline svg text").allTextContents()).includes("bubble"));
    await user.fill("Time in the step", 0.9);
    assert.match(await user.text(".when"), /^1,\d\d0 milliseconds$/);

    const range = async () =>
      /from (\S+) to (\S+)/
        .exec((await page.locator(".timeline .chart").getAttribute("aria-label")).replaceAll(",", ""))
        .slice(1);
    const [, length] = await range();
    await user.click("Zoom in");
    await user.click("Zoom in");
    for (const share of [0.9, 0.1]) {
      await user.fill("Time in the step", share);
      const [from, to] = await range();
      assert.ok(Math.abs((to - from) / length - 0.25) < 0.02 && from < share * length && share * length < to);
      assert.ok(await page.locator(".playhead").count());
    }

    // Two replicas of two stages, whose fast links have next to nothing to carry.
    const step =
      "workload: {model: llama-3.2-1b, global_batch: 256}\ncluster: {machine: dgx-h100, nodes: 2}\nstrategy: {pipeline: 2}";
    await user.visit({ view: "run", step });
    await settled(user.page);
    assert.equal(await user.page.locator(".flow").count(), 0);
    const dashes = await user.page
      .locator("[data-link]")
      .evaluateAll((links) => links.map((its) => getComputedStyle(its).strokeDasharray));
    assert.ok(dashes.length > 0 && !dashes.includes("none"));
  });
});
