// Chromium on the two builds of the playground: the program's server, and the single file.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const program = resolve(process.env.REHEARSE_PROGRAM ?? "build/rehearse");
const singleFile = process.env.REHEARSE_SINGLE_FILE;

const folder = mkdtempSync(join(tmpdir(), "rehearse-"));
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

export const launch = () =>
  chromium.launch({ executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim() });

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

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return readFileSync(await download.path(), "utf8");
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
