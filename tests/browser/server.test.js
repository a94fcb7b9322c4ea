// The guards of `rehearse playground`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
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
  const large = " ".repeat(64 * 2 ** 20 + 1);
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }]) assert.equal((await post(large, headers)).code, 413);
  for (const body of [
    "",
    "[",
    "[]",
    '{"arguments": 1}',
    '{"arguments": []}',
    '{"arguments": ["learn"], "base64_files": {"a": "not base64!"}}',
    '{"arguments": ["playground"]}',
    "[".repeat(1e5) + "]".repeat(1e5),
  ])
    assert.equal((await post(body)).status, 2);
  assert.equal((await post({ arguments: ["learn"] })).status, 0);
});

test("no lesson's reply is over 4 MB", async () => {
  for (const { name } of (await post({ arguments: ["learn"] })).answer.lessons) {
    const { answer } = await post({ arguments: ["learn", name] });
    for (const flags of [[], [`--set=${answer.flip}`]]) {
      const reply = await post({ arguments: ["learn", name, ...flags], timelines: true });
      assert.deepEqual(reply.errors, []);
      const size = JSON.stringify(reply).length;
      assert.ok(size < 4e6, `${name}: ${size}`);
    }
  }
});

test("slow connections block no other, and many busy ones are told so", async () => {
  const slow = Array.from({ length: 100 }, () => connect(port, "127.0.0.1").on("error", () => undefined));
  const keeper = setInterval(() => slow.forEach((socket) => socket.write("G")), 500);
  try {
    assert.equal((await post({ arguments: ["learn"] })).status, 0);
  } finally {
    clearInterval(keeper);
    slow.forEach((socket) => socket.destroy());
  }

  const busy = [];
  const body = JSON.stringify({ arguments: ["advise", "--model=qwen3-235b-a22b", "--tokens=100B", "--threads=1"] });
  while (busy.length < 16) {
    const sent = request(`${server.url}run`, { method: "POST", headers: { "Content-Type": "application/json" } });
    busy.push(sent.on("error", () => undefined).end(body));
    assert.equal((await once(sent, "response"))[0].statusCode, 200);
  }
  const { code, errors } = await post({ arguments: ["learn"] });
  busy.forEach((sent) => sent.destroy());
  assert.equal(code, 503);
  assert.match(errors[0].cause, /busy/);
});

test("a port in use is an error", () => {
  assert.throws(() => rehearse("playground", "--no-open", "--port", String(port)), {
    status: 2,
    stderr: new RegExp(`^error: port ${port} is in use`),
  });
});
