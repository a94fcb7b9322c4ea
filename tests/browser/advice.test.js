// Get advice. Expected figures come from the command line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { parse } from "yaml";
import { CONFIG, downloaded, onEachBuild, open, QUICK, rehearse, settled, write } from "./harness.js";

const advised = (yaml, ...flags) => rehearse("advise", write("job.yaml", yaml), ...flags);
const recommended = (yaml, ...flags) => /^Recommended +(.*)/m.exec(advised(yaml, ...flags))[1];
const OWN =
  "workload: {model: qwen3-0.6b, seq_len: 1024, global_batch: 64, tokens: 1B}\ncluster: {machine: dgx-h100}\n";

onEachBuild((user) => {
  const headline = () => user.text(".headline h2");
  const values = async () => parse(await user.yaml());

  test("it opens on an example, and takes a config.json, a method and a budget", async () => {
    const page = await user.visit();
    await user.sees("Time against cost");
    await user.fill("Most devices", 2);
    await user.fill("Amount of data", "50M");
    await user.fill("Sequence length", 1024);
    await user.fill("Budget in dollars", 5);
    await user.select("Method", "lora");
    await user.drop({ "config.json": CONFIG });
    write("config.json", CONFIG);
    const yaml = await downloaded(page, "Download job.yaml");
    assert.match(advised(yaml), /LoRA/);
    assert.equal(await headline(), recommended(yaml));
    assert.equal(await downloaded(page, "Download train.sh"), rehearse("export", "job.yaml", "--to", "transformers"));
  });

  test("a provider, an accelerator, spot prices, a precision and one's own GPUs have controls", async () => {
    const page = await user.visit({ question: QUICK });
    await user.select("Provider", { label: "AWS" });
    await user.pick("Accelerator", "nvidia l40");
    await user.select("Prices", "spot");
    await user.select("Precision", "fp16");
    await user.click("Pay on-demand prices");
    await user.click("Undo");
    await user.pick("Accelerator", "v100 16");
    const rented = await user.yaml();
    assert.deepEqual(parse(rented).limits, {
      max_devices: 4,
      providers: "aws",
      accelerators: "v100-16gb",
      pricing: "spot",
    });
    assert.match(await user.text(".headline"), /V100.*AWS[^]*fp16[^]*spot/);

    await user.click("My own machines");
    await user.fill("GPUs in a node", 4);
    assert.match(await headline(), /^4 x NVIDIA RTX 4090/);
    assert.equal(await headline(), recommended(await user.yaml()));
    assert.match(await user.text(".tiles"), /Cost\s+Unknown\s+this machine has no price/);
    await user.fill("Price per hour", 2);
    const own = await values();
    for (const other of ["v6e-4", "dgx-h100"]) await user.pick("Machine", other);
    await user.pick("Machine", "rtx 4090");
    assert.deepEqual(await values(), own);
    await user.click("Rented");
    assert.deepEqual(await values(), parse(rented));

    await user.field("Model").fill("meta 3 8b");
    assert.match(await page.getByRole("group", { name: "Meta" }).innerText(), /Llama 3 8B/);
    await page.getByRole("option", { name: "Llama 3 8B" }).click();
    assert.equal((await values()).workload.model, "llama-3-8b");
    await user.pick("Model", "qwem");
    assert.match(await user.text(".problems"), /Model: .*qwem/);
    await user.field("Model").selectText();
    await page.keyboard.type("qwen3 0.6b");
    await page.keyboard.press("Enter");
    await user.sees("qwen3-0.6b: ");
    await user.pick("Model", "Qwen/Qwen2.5-0.5B-Instruct");
    await user.sees("qwen2.5-0.5b: ");
    await user.field("Model").fill("gpt-2");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await user.sees("gpt-2-large: ");
  });

  test("each model and task has inputs that suit it, and typed values come back", async () => {
    const typed = { model: "qwen3-0.6b", seq_len: 2048, global_batch: 64, tokens: "200M" };
    const page = await user.visit({ question: JSON.stringify({ workload: typed, limits: { max_devices: 2 } }) });
    await user.pick("Model", "resnet-50");
    assert.equal(await user.field("Sequence length").count(), 0);
    assert.equal(await user.field("Counted in").inputValue(), "samples");
    await user.tile("Whole run");
    await user.pick("Model", "bert base");
    await user.sees("64 x 512 tokens");
    await user.pick("Model", "qwen3 0.6");
    assert.deepEqual((await values()).workload, typed);

    await user.select("Counted in", "steps");
    assert.equal((await values()).workload.steps, Math.ceil(200e6 / 64 / 2048));
    await user.select("Counted in", "tokens");
    assert.deepEqual((await values()).workload, typed);

    await user.select("Task", "grpo");
    await user.fill("Responses per prompt", 4);
    assert.equal(await headline(), recommended(await user.yaml()));
    assert.match(
      await page.locator("figure", { hasText: "The phases of a step" }).innerText(),
      /generation[^]*training/,
    );
    await user.select("Task", { label: "Supervised" });
    assert.deepEqual((await values()).workload, typed);
  });

  test("an alternative or a point of the chart becomes the plan, with its launch files", async () => {
    const question = "workload: {model: qwen3-0.6b, tokens: 5B}\nlimits: {max_devices: 16, kinds: gpu}";
    const page = await user.visit({ question });
    const { alternatives } = JSON.parse(advised(question, "--json"));
    const { plan } = alternatives.find((its) => its.merit === "cheapest");
    await user.click(/^Cheapest/);
    assert.match(await headline(), new RegExp(`^${plan.devices} x `));
    write("plan.json", JSON.stringify(plan.scenario));
    const exported = JSON.parse(rehearse("export", "plan.json", "--to", plan.runs_with[0], "--json"));
    assert.equal(await downloaded(page, `Download ${exported.file_name}`), exported.text);
    await page.reload();
    await user.sees("Your choice: Cheapest");

    // The recommended plan has the largest dot.
    const dot = page.locator('.picks circle[r="8"]');
    await dot.scrollIntoViewIfNeeded();
    const { x, y } = await dot.boundingBox();
    await page.mouse.move(x + 7, y + 7);
    await page.mouse.click(x + 8, y + 8, { delay: 50 });
    await page.locator(".eyebrow", { hasText: "Recommended" }).waitFor();
    assert.equal(await headline(), recommended(question));
  });

  test("a launch file keeps the limits, and is saved under the name that its commands load", async () => {
    const question = "workload: {model: gpt-2, tokens: 10B}\nlimits: {max_devices: 8, providers: gcp, kinds: gpu}\n";
    const usual = JSON.parse(advised(question, "--json")).recommended;
    // Vertex AI's premium takes the same plan over this budget.
    const limited = question.replace("8,", `8, budget: ${Math.ceil(usual.whole_run.cost * 1.02)},`);
    const page = await user.visit({ question: limited });
    write("job.yaml", limited);
    const targets = await page.locator(".launch .chip").allInnerTexts();
    assert.ok(targets.includes("vertex") && targets.includes("slurm"));
    for (const target of targets) {
      await user.click(new RegExp(`^${target}$`));
      const exported = JSON.parse(rehearse("export", "job.yaml", "--to", target, "--json"));
      assert.deepEqual(exported.missed_limits, []);
      assert.equal(await downloaded(page, `Download ${exported.file_name}`), exported.text);
      if (["vertex", "slurm"].includes(target))
        assert.ok(`${exported.text} ${exported.notes}`.includes(exported.file_name));
      for (const [, name] of `${exported.text} ${exported.notes}`.matchAll(
        /(?:--config[= ]|sky launch .*?|sbatch )(\w+\.\w+)/g,
      ))
        assert.equal(name, exported.file_name);
    }
  });

  test("a remedy and a suggestion are buttons in words, and can be undone", async () => {
    const question =
      "workload: {model: llama-3.2-3b, tokens: 20B}\nlimits: {machines: dgx-h100, max_devices: 8, deadline: 1h}";
    const page = await user.visit({ question });
    assert.doesNotMatch(await user.text(".no-plan"), /limits\.|=/);
    await user.click(/^Allow [\d.]+ (days|hours)/);
    assert.equal(await headline(), recommended(await user.yaml()));
    const relaxed = await user.yaml();
    await user.click("Train in fp8");
    assert.notEqual(await user.yaml(), relaxed);
    await user.click("Undo");
    assert.equal(await user.yaml(), relaxed);
    await user.click("Undo");
    assert.equal(await user.yaml(), question);
    assert.equal(await page.locator(".no-plan").count(), 1);
  });

  test("a plan that does not fit has one figure for its memory", async () => {
    const page = await user.visit({ question: "workload: {model: llama-3-8b}\ncluster: {machine: g2-standard-8}" });
    const needed = /needs ([\d.]+ GiB)/.exec(await user.text(".no-plan"))[1];
    const bars = page.locator("figure", { hasText: "What fills the memory" }).locator("svg text");
    assert.match((await bars.allTextContents()).join(), new RegExp(`needs ${needed}`));
  });

  test("an error in a control speaks of that control, and goes when it is mended", async () => {
    const page = await user.visit({ question: QUICK });
    await user.fill("Deadline", "soon");
    assert.match(await user.text(".problems"), /Deadline: .*soon/);
    assert.doesNotMatch(await user.text(".problems"), /job\.yaml|\^|error:/);
    assert.equal(await user.field("Deadline").getAttribute("aria-invalid"), "true");
    await user.field("Deadline").fill("2 days");
    await user.field("Deadline").dispatchEvent("change");
    await page.waitForURL(/2\+days/);
    assert.equal(await page.locator(".problems, .problem").count(), 0);
  });

  test("a wrong file is refused and nothing is lost; a config.json in the editor is the model", async () => {
    const page = await user.visit({ question: QUICK });
    const address = page.url();
    for (const [name, text] of [
      ["notes.txt", "remember the milk"],
      ["config.json", '{"model_type": "llama", "hidden_size": "wide"}'],
      ["tokenizer_config.json", '{"bos_token": "<s>"}'],
      ["results.jsonl", "{}"],
      ["photo.png", Buffer.from([137, 80, 78, 71, 0, 0, 0, 13])],
      ["empty.yaml", ""],
    ]) {
      await user.drop({ [name]: text });
      assert.ok((await user.text(".notices")).startsWith(`${name} was not opened: `));
      assert.equal(page.url(), address);
    }
    await user.field("Open a file").setInputFiles(write("config.json", CONFIG));
    await user.sees("Opened config.json as the model");
    assert.deepEqual(await values(), parse(QUICK.replace("gpt-2", "config.json")));
    await user.click("Undo");
    assert.equal(await user.yaml(), QUICK);
  });

  test("a dropped configuration keeps the model and the data, and says what it assumes without flags", async () => {
    await user.visit({ question: QUICK });
    await user.drop({ "ds.json": '{"train_batch_size": 8, "zero_optimization": {"stage": 2}}' });
    await user.sees("no cluster, since the file names none");
    assert.doesNotMatch(await user.text(".notices"), /--[a-z]/);
    const { workload, strategy, limits } = await values();
    assert.deepEqual([workload.model, workload.tokens, limits.max_devices], ["gpt-2", "1B", 4]);
    assert.deepEqual([workload.global_batch, strategy.sharding], [8, "gradients"]);
  });

  test("a cluster with pools, a fabric and sites is drawn as it is edited, or as it is dropped", async () => {
    const page = await user.visit({ question: OWN });
    const drawn = async (text) => {
      await page.locator(".picture", { hasText: text }).waitFor();
      const { cluster } = await values();
      const svg = rehearse("draw", write("cluster.json", JSON.stringify({ cluster })));
      assert.equal(await page.locator(".picture text").count(), svg.match(/<text /g).length);
    };
    await user.fill("Nodes", 2);
    await page.getByText("Fabric and sites").click();
    await user.fill("Nodes per leaf", 1);
    await user.fill("Oversubscription", 4);
    await drawn("4:1 at the leaves");
    await user.fill("Sites", 2);
    await drawn("in 2 sites");
    await user.fill("Sites", "");
    await user.click("Add a pool");
    await user.pick("Machine, pool 2", "dgx-a100-80gb");
    await drawn("A100 80GB");
    await user.click("Remove pool 2");
    await user.drop({
      "topology.conf": "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n",
    });
    await drawn("4 x dgx-h100");
  });

  test("a trial is downloaded, and its results correct the advice", async () => {
    const page = await user.visit({ question: OWN });
    await user.click("Prepare a trial");
    const files = unzipSync(await downloaded(page, "Download trial.zip", null));
    const folder = `${dirname(write("job.yaml", OWN))}/trial-${Date.now()}`;
    const trial = JSON.parse(rehearse("trial", "job.yaml", "-o", folder, "--json"));
    for (const name of trial.files)
      assert.equal(strFromU8(files[`trial/${name}`]), readFileSync(`${folder}/${name}`, "utf8"));

    const predicted = await user.tile("Step");
    const results = trial.plans
      .map((plan) => JSON.stringify({ ...plan.scenario, measured: { step_time: 1.5 * plan.step_time } }))
      .join("\n");
    await user.drop({ "results.jsonl": results });
    const seconds = JSON.parse(advised(OWN, "--json", "--measured", write("results.jsonl", results))).recommended
      .step_time;
    assert.equal(await user.tile("Step"), `${Number((1000 * seconds).toPrecision(3))} ms`);
    await user.click("Leave them out");
    assert.equal(await user.tile("Step"), predicted);
  });

  test("long work shows progress and can be cancelled, and never replaces a newer answer", async () => {
    const question = "workload: {model: deepseek-v3, tokens: 200B}\nlimits: {max_devices: 8192}\n";
    const page = (user.page = await open(user.browser, user.server.url, { question }));
    await user.sees(/Searching: [\d,]+ plans/);
    await user.click("Cancel");
    await page.getByRole("button", { name: "Run again" }).click();
    await user.sees(/Searching/);
    await user.field("job.yaml").fill(QUICK);
    await settled(page);
    assert.match(await user.text(".answer"), /gpt-2/);
  });
});
