// The pages that `--html` writes.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { badLabels, barriers, launch, open, rehearse, write } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const job = write(
  "job.yaml",
  `workload: {model: {base: gpt-2, name: '</title><img src=x><b><!--data-->'}, global_batch: 64, tokens: 1B}
cluster: {machine: {base: a2-highgpu-8g, name: '"></script><script>alert(1)</script>'}, nodes: 2}
strategy: {pipeline: 2}`,
);

for (const words of [
  ["simulate", job],
  ["explain", job],
  ["compare", job, "--vary", "nodes=1,2,4"],
  ["advise", job, "--set", "cluster=null", "--max-devices", "8"],
  ["learn", "ring-or-servers"],
]) {
  test(`${words[0]} draws offline, narrow and wide, and names stay text`, async () => {
    const path = write("page.html", "");
    rehearse(...words, "--html", path);
    for (const width of [380, 1300]) {
      const page = await open(browser, pathToFileURL(path).href, {}, { viewport: { width, height: 900 } });
      if (words[0] === "learn") await page.getByText("Show the answer").click();
      await page.locator(".timeline svg").first().waitFor();
      assert.ok((await page.locator("figure svg").count()) >= 4);
      assert.deepEqual(await badLabels(page), []);
      assert.equal(await page.locator("img, b").count(), 0);
      if (width === 380) assert.deepEqual(await barriers(page), []);
      assert.deepEqual(page.faults, []);
      await page.close();
    }
  });
}

test("without scripts, a report still has its text", async () => {
  const path = write("page.html", "");
  const text = rehearse("simulate", job, "--html", path);
  const page = await open(browser, pathToFileURL(path).href, {}, { javaScriptEnabled: false });
  assert.equal(await page.locator("pre").textContent(), text);
});
