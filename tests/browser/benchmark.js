// The playground's targets. REHEARSE_SINGLE_FILE names what tools/playground/build.sh wrote.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { BUILDS, launch, open, rehearse, settled, write } from "./harness.js";

const JOBS = {
  "data parallel":
    "workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 4096}\ncluster: {machine: a2-highgpu-8g, nodes: 128}\nstrategy: {micro_batch: 1}",
  "tensor and pipeline":
    "workload: {model: llama-3-70b, seq_len: 4096, global_batch: 1024}\ncluster: {machine: dgx-h100, nodes: 128}\nstrategy: {tensor: 8, pipeline: 8, micro_batch: 1, sharding: optimizer}",
  experts:
    "workload: {model: mixtral-8x7b, seq_len: 4096, global_batch: 1024}\ncluster: {machine: dgx-h100, nodes: 128}\nstrategy: {expert: 8, pipeline: 4, micro_batch: 1, sharding: optimizer}",
};
const SEARCH = "workload: {model: llama-3-8b, seq_len: 8192, global_batch: 512, tokens: 200B}";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** From the slider's event until the frame with the new picture has been painted. */
const moveTo = (slider, place) =>
  new Promise((done) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    observer.observe(document.querySelector(".chart"), { childList: true });
    slider.value = place;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  });

const browser = await launch();
for (const build of BUILDS.filter((its) => !its.skip)) {
  const server = await build.start();
  for (const [name, job] of Object.entries(JOBS)) {
    const page = await open(browser, server.url, { view: "what-if", job });
    await settled(page);
    const times = [];
    // Each value is new, so that no answer is remembered.
    for (let place = 0; place <= 10; place++)
      times.push(await page.getByLabel("Bandwidth of a NIC").evaluate(moveTo, place));
    console.log(
      `slider, ${build.name}, ${name} on 1,024 devices: median ${median(times).toFixed(0)} ms, worst ${Math.max(...times).toFixed(0)} ms`,
    );
    await page.close();
  }
  server.stop();
}

const single = BUILDS.at(-1);
if (!single.skip) {
  const page = await open(browser, single.start().url, { view: "learn" });
  await settled(page);
  // Notes how long each search takes in its worker, and what it answers.
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      const start = performance.now();
      if (String(message).includes('"advise"'))
        this.addEventListener("message", function note({ data }) {
          if (!data.isLast) return;
          this.removeEventListener("message", note);
          window.search = { ms: performance.now() - start, line: data.line };
        });
      post.call(this, message);
    };
  });
  const [native, wasm] = [[], []];
  for (let round = 0; round < 5; round++) {
    const question = `${SEARCH} # ${round}`;
    const start = performance.now();
    const json = rehearse("advise", write("job.yaml", question), "--threads", "1", "--json");
    native.push(performance.now() - start);
    await page.evaluate(
      (hash) => ([window.search, location.hash] = [undefined, hash]),
      String(new URLSearchParams({ question })),
    );
    const search = await (await page.waitForFunction(() => window.search, undefined, { polling: 200 })).jsonValue();
    await settled(page);
    wasm.push(search.ms);
    assert.deepEqual(JSON.parse(search.line).answer, JSON.parse(json));
  }
  console.log(
    `search: ${median(wasm).toFixed(0)} ms in WebAssembly, ${median(native).toFixed(0)} ms native, ${(median(wasm) / median(native)).toFixed(2)} times, with the same JSON`,
  );
  console.log(`single file: ${(statSync(process.env.REHEARSE_SINGLE_FILE).size / 1e6).toFixed(2)} MB`);
}
await browser.close();
