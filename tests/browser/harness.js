// Browsers on the two builds of the playground: the program's server, and the single file.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, before, describe } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const program = resolve(process.env.REHEARSE_PROGRAM ?? "build/rehearse");
const singleFile = process.env.REHEARSE_SINGLE_FILE;

const folder = mkdtempSync(join(tmpdir(), "rehearse-"));
const downloadsPath = join(folder, "downloads");
mkdirSync(downloadsPath);
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Writes a file beside which the program runs, and returns its path. */
export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export const rehearse = (...words) =>
  execFileSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });

export async function serve(...flags) {
  const server = spawn(program, ["playground", "--no-open", ...flags], { cwd: folder });
  const [line] = await once(server.stdout, "data");
  return { url: String(line).trim(), stop: () => server.kill() };
}

export const BUILDS = [
  { name: "served", start: serve },
  {
    name: "single file",
    skip: !singleFile && "REHEARSE_SINGLE_FILE does not name what tools/playground/build.sh wrote",
    start: () => ({ url: pathToFileURL(singleFile).href, stop() {} }),
  },
];

const pathOf = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

export const launch = () => chromium.launch({ executablePath: pathOf("chromium"), downloadsPath });
// This channel speaks WebDriver BiDi to a stock Firefox. Playwright 1.65 sends a command that Firefox ESR 153 lacks.
const launchFirefox = () =>
  firefox.launch({ channel: "moz-firefox", executablePath: pathOf("firefox-esr"), downloadsPath });

/** A page that notes its errors, and every request that leaves `url`. */
export async function open(browser, url, state = {}, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  page.setDefaultTimeout(30_000);
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.faults.push(message.text()));
  page.on("dialog", (dialog) => page.faults.push("a dialog") && dialog.dismiss());
  page.on(
    "request",
    (request) =>
      request.url().startsWith(url) || /^(blob|data):/.test(request.url()) || page.faults.push(request.url()),
  );
  await page.goto(`${url}#${new URLSearchParams(state)}`);
  return page;
}

/** Waits until no answer is being worked on. */
export async function settled(page) {
  const isDone = () => document.querySelector(".answer") && !document.querySelector('[aria-busy="true"]');
  do {
    await page.waitForFunction(isDone);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30))));
  } while (!(await page.evaluate(isDone)));
}

/** From the folder, since Playwright sees no download of Firefox. */
export async function downloaded(page, name, encoding = "utf8") {
  const before = readdirSync(downloadsPath);
  await page.getByRole("button", { name }).click();
  for (let tries = 0; tries < 600; tries++) {
    await delay(50);
    const [file, ...more] = readdirSync(downloadsPath).filter((its) => !before.includes(its));
    const isWhole = file && more.length === 0 && !/\.(part|crdownload)$/.test(file);
    const content = isWhole && readFileSync(join(downloadsPath, file), encoding);
    if (content?.length) return content;
  }
  throw new Error(`${name} saved nothing`);
}

/** What axe finds against WCAG 2.1 AA, and anything that makes the page scroll sideways. */
export async function barriers(page) {
  await page.evaluate(readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8"));
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"] });
    const found = violations.map((its) => `${its.id}: ${its.nodes[0].html.slice(0, 200)}`);
    return document.documentElement.scrollWidth > innerWidth ? [...found, "scrolls sideways"] : found;
  });
}

export const CONFIG = JSON.stringify({
  model_type: "llama",
  hidden_size: 512,
  intermediate_size: 2048,
  num_hidden_layers: 4,
  num_attention_heads: 8,
  vocab_size: 32000,
  max_position_embeddings: 1024,
});
export const QUICK = "workload: {model: gpt-2, tokens: 1B}\nlimits: {max_devices: 4}\n";

/** What a person does with the page, and sees on it. */
class User {
  async visit(state = {}, options = {}) {
    await this.leave();
    this.page = await open(this.browser, this.server.url, state, options);
    await settled(this.page);
    return this.page;
  }

  async leave() {
    await this.page?.close();
    assert.deepEqual(this.page?.faults ?? [], []);
    this.page = undefined;
  }

  field = (label) => this.page.getByLabel(label, { exact: true });
  sees = (text) => this.page.getByText(text).filter({ visible: true }).first().waitFor();
  text = async (selector) => (await this.page.locator(selector).first().innerText()).replaceAll("\u00a0", " ");
  yaml = () => this.field("job.yaml").inputValue();
  tile = (label) =>
    this.page
      .locator(".tiles > div", { has: this.page.getByText(label, { exact: true }) })
      .locator(".value")
      .innerText();

  async click(name) {
    await this.page.getByRole("button", { name }).first().click();
    await settled(this.page);
  }

  /** Into a field, or a slider's place. */
  async fill(label, value) {
    await this.field(label).fill(String(value));
    await this.field(label).dispatchEvent("change");
    await settled(this.page);
  }

  async select(label, value) {
    await this.field(label).selectOption(value);
    await settled(this.page);
  }

  async pick(label, typed) {
    await this.field(label).fill(typed);
    await this.page.locator(".picker .first").waitFor();
    await this.page.keyboard.press("Enter");
    await settled(this.page);
  }

  /** On the page's header, which has no field for files. */
  async drop(files) {
    const bytes = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
    const before = await this.text(".notices");
    await this.page.locator("header").evaluate((header, named) => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of named)
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), (its) => its.charCodeAt(0))], name));
      const event = new Event("drop", { bubbles: true, cancelable: true });
      header.dispatchEvent(Object.assign(event, { dataTransfer }));
    }, bytes);
    await this.page.waitForFunction((old) => document.querySelector(".notices").innerText !== old, before);
    await settled(this.page);
  }
}

/** Defines the tests for Chromium on both builds, and for Firefox on the single file. */
export function onEachBuild(define) {
  for (const build of [...BUILDS, { ...BUILDS.at(-1), name: "single file in Firefox", launch: launchFirefox }]) {
    describe(build.name, { skip: build.skip }, () => {
      const user = new User();
      before(
        async () => ([user.browser, user.server] = await Promise.all([(build.launch ?? launch)(), build.start()])),
      );
      after(() => Promise.all([user.browser.close(), user.server.stop()]));
      afterEach(() => user.leave());
      define(user);
    });
  }
}

/** Labels that stick out of their picture, or lie on another. */
export const badLabels = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("figure svg")].flatMap((svg) => {
      const frame = svg.getBoundingClientRect();
      const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
      const overlap = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.abs(a.top - b.top) < a.height / 2;
      return labels
        .filter(([, own]) => own.width > 0)
        .filter(
          ([, own]) =>
            own.left < frame.left - 1 ||
            own.right > frame.right + 1 ||
            own.bottom > frame.bottom + 1 ||
            labels.some(([, other]) => other !== own && overlap(own, other)),
        )
        .map(([text]) => text);
    }),
  );
