// The guards of `rehearse playground`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { rehearse, serve, write } from "./harness.js";

let server, port;
before(async () => {
  server = await serve();
  port = Number(new URL(server.url).port);
});
after(() => server.stop());

async function post(body, headers = {}) {
  const sent = request(`${server.url}run`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
  });
  sent.end(typeof body === "string" ? body : JSON.stringify(body));
  const [response] = await once(sent, "response");
  return { code: response.statusCode, ...JSON.parse((await text(response)).trim().split("\n").at(-1)) };
}

test("it answers as --json does", async () => {
  const job = "workload: {model: gpt-2}\ncluster: {machine: dgx-h100}";
  const { answer } = await post({ arguments: ["simulate", "a.yaml"], files: { "a.yaml": job } });
  assert.deepEqual(answer, JSON.parse(rehearse("simulate", write("a.yaml", job), "--json")));
});

test("it listens on loopback alone", { skip: process.platform !== "linux" }, () => {
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  assert.deepEqual(readFileSync("/proc/net/tcp", "utf8").match(new RegExp(`\\w+(?=:${hex} 0+:0000 0A)`, "g")), [
    "0100007F",
  ]);
});

test("it refuses another site's Host or Origin, and a form", async () => {
  const message = { arguments: ["learn"] };
  assert.equal((await post(message, { Origin: server.url.slice(0, -1) })).code, 200);
  assert.equal((await post(message, { Host: `localhost:${port}` })).code, 200);
  for (const headers of [
    { Host: `site.example:${port}` },
    { Origin: "http://site.example" },
    { Origin: "null" },
    { Origin: "http://127.0.0.1:1" },
  ])
    assert.equal((await post(message, headers)).code, 403);
  assert.equal((await post(message, { "Content-Type": "text/plain" })).code, 415);
});

test("it reads and writes no file that a request names", async () => {
  const path = write("secret.yaml", "workload: {model: gpt-2}\ncluster: {machine: dgx-h100}");
  for (const words of [
    ["simulate", path],
    ["simulate", "-"],
    ["learn", path],
    ["validate", path],
    ["advise", "--model", path],
    ["catalog", "--catalog", path],
    ["catalog", "--profile", path],
  ]) {
    const { status, errors } = await post({ arguments: words });
    assert.equal(status, 2);
    assert.doesNotMatch(errors[0].text, /dgx-h100/);
  }
  await post({ arguments: ["init", "-o", path] });
  assert.match(readFileSync(path, "utf8"), /^workload/);
});

test("it refuses a request that is too large or malformed, and goes on", async () => {
  const large = " ".repeat(4 * 2 ** 20 + 1);
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }]) assert.equal((await post(large, headers)).code, 413);
  for (const body of [
    "",
    "[",
    "[]",
    '{"arguments": 1}',
    '{"arguments": []}',
    '{"arguments": ["playground"]}',
    "[".repeat(1e5) + "]".repeat(1e5),
  ])
    assert.equal((await post(body)).status, 2);
  assert.equal((await post({ arguments: ["learn"] })).status, 0);
});

test("a port in use is an error", () => {
  assert.throws(() => rehearse("playground", "--no-open", "--port", String(port)), {
    status: 2,
    stderr: new RegExp(`^error: port ${port} is in use`),
  });
});
