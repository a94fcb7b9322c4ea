// Learn, and Diagnose. Expected figures come from the command line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { onEachBuild, rehearse, settled, write } from "./harness.js";

const LESSON = readFileSync("configs/examples/lessons/one-or-two.yaml", "utf8");
const LESSONS = JSON.parse(rehearse("learn", "--json")).lessons.map(({ name }) =>
  JSON.parse(rehearse("learn", name, "--json")),
);

/** Four steps of 100 ms, in which the GPU works for 40 and waits for the loader. */
function slowLoaderTrace() {
  const span = (cat, name, pid, ts, dur, args) => ({ ph: "X", cat, name, pid, tid: 1, ts, dur, args });
  const traceEvents = [0, 1, 2, 3].flatMap((step) => [
    span("user_annotation", `ProfilerStep#${step}`, 9, step * 1e5, 1e5, {}),
    span("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 9, step * 1e5, 6e4, {}),
    span("cuda_runtime", "cudaLaunchKernel", 9, step * 1e5 + 6e4, 5, { correlation: step }),
    span("kernel", "sm90_xmma_gemm_bf16", 0, step * 1e5 + 6e4 + 10, 39990, { correlation: step, stream: 7 }),
  ]);
  return JSON.stringify({ schemaVersion: 1, traceEvents });
}

onEachBuild((user) => {
  test("a lesson asks first, explains its words, and has a flip that the question follows", async () => {
    await user.visit({ view: "learn", lesson: "ring-or-servers" });
    assert.doesNotMatch(await user.text("main"), /Answer|Where the time|right/);
    assert.match(await user.text(".question .terms"), /All-reduce[^]*Reducer/);
    await user.click("an all-reduce among the workers");
    await user.sees("Not quite.");
    await user.sees("Model FLOPs utilisation");
    await user.fill("Number of servers", 0);
    await user.sees("You found the flip.");
    assert.match(await user.text(".question"), /Number of servers: 4\b[^]*4 reducers/);
    await user.click("Next lesson");
    assert.equal(await user.page.locator('.option[aria-pressed="true"]').count(), 0);
  });

  test("the control of every lesson has words, and finds the flip", async () => {
    const page = await user.visit({ view: "learn" });
    for (const { name, winner, flip } of LESSONS) {
      await page.evaluate(
        (hash) => (location.hash = hash),
        String(new URLSearchParams({ view: "learn", lesson: name, guess: winner })),
      );
      await user.sees(LESSONS.find((its) => its.name === name).question);
      await settled(page);
      const control = page.locator(".flip > .field");
      assert.doesNotMatch(await control.innerText(), /=|_|\w\.[a-z]/, name);
      if (!/=[\d.]+( \S+)?$/.test(flip)) {
        await control.locator("select").selectOption(flip);
      } else {
        const slider = control.locator("input");
        const wanted = flip.split("=")[1];
        const isUp = parseFloat(wanted) > parseFloat((await slider.getAttribute("aria-valuetext")).replaceAll(",", ""));
        await slider.fill(isUp ? await slider.getAttribute("max") : "0");
      }
      await user.sees("You found the flip.");
    }
  });

  test("a change that leaves no option, or that every option overrules, is no flip", async () => {
    const page = await user.visit({
      view: "learn",
      lesson: "tensor-in-a-node",
      guess: "inside",
      setting: "workload.model=gpt-3",
    });
    await user.sees("No option works now.");
    assert.doesNotMatch(await user.text("main"), /Flipped|No flip yet/);
    await user.fill("A key of the scenario", "strategy.tensor=4");
    await user.sees(/Every option sets strategy.tensor itself/);
    assert.equal(await page.locator(".verdict.safe", { hasText: "flip" }).count(), 0);
  });

  test("a teacher's lesson opens, and its error gives nothing away", async () => {
    const page = await user.visit();
    await user.drop({ "mine.yaml": LESSON });
    const lesson = JSON.parse(rehearse("learn", write("mine.yaml", LESSON), "--json"));
    await user.click(lesson.options.find((option) => option.name === lesson.winner).label);
    await user.sees(lesson.takeaway);
    await user.drop({ "second.yaml": LESSON.replace("One machine or two", "Another") });
    assert.equal(await page.locator('.option[aria-pressed="true"]').count(), 0);

    await user.drop({ "wrong.yaml": LESSON.replace("{model}", "{modle}") });
    await user.sees("lesson.yaml, line 3: Unknown placeholder");
    assert.equal(await user.field("lesson.yaml").isVisible(), false);
    await page.getByText("Edit the lesson").click();
    await user.fill("lesson.yaml", LESSON);
    await user.sees(lesson.question);
  });

  test("a trace, a log or a step time is diagnosed", async () => {
    const page = await user.visit({ view: "learn" });
    const trace = slowLoaderTrace();
    for (const files of [{ "rank0.json": trace }, { "other.json.gz": gzipSync(trace) }]) {
      await user.drop(files);
      assert.match(await user.text(".diagnosis"), /^Why a step takes 100 ms\s+The data loader: up to 60 ms/);
      await user.sees("One step, as it was traced");
    }
    await user.click("Remove other.json.gz");
    const log = readFileSync("tests/frozen/logs/megatron.log");
    await user.drop({ "train.log": log });
    const seconds = JSON.parse(rehearse("diagnose", write("train.log", log), "--json")).step_time;
    assert.equal(
      parseFloat(/takes (\S+)/.exec(await user.text(".diagnosis"))[1]),
      Number(((seconds < 1 ? 1000 : 1) * seconds).toPrecision(3)),
    );
    await user.click("Remove train.log");
    await user.fill("Measured step", "9 s");
    assert.match(await user.text(".diagnosis"), /Not explained[^]*longer than the predicted/);
    assert.doesNotMatch(page.url(), /dropped/);
  });
});
