// Writes dist/page.html, which is committed so that building the program needs no Node.
// With --check, it fails if that file is out of date.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const here = import.meta.dirname;
const bundle = (entry, define = {}) =>
  buildSync({
    entryPoints: [`${here}/${entry}`],
    absWorkingDir: `${here}/../../..`,
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    legalComments: "none",
    target: "es2022",
    define,
  });

/** The licence of every package in the bundle, each text once. */
function licences(metafile) {
  const packages = new Set(
    Object.entries(Object.values(metafile.outputs)[0].inputs)
      .filter(([, input]) => input.bytesInOutput > 0)
      .flatMap(([path]) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const texts = new Map();
  for (const path of [...packages].sort()) {
    const folder = `${here}/../../../${path}`;
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    const text = readFileSync(`${folder}/${file}`, "utf8").trim();
    texts.set(text, [...(texts.get(text) ?? []), path.split("node_modules/").pop()]);
  }
  return [...texts]
    .map(([text, names]) => `${names.join(", ")}:\n${text}`)
    .join("\n\n")
    .replaceAll("--", "-");
}

const main = bundle("main.tsx", { WORKER_SOURCE: JSON.stringify(bundle("engine/worker.ts").outputFiles[0].text) });
const script = main.outputFiles[0].text.replaceAll("<!--", "\\x3c!--");
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
  "worker-src blob:",
  "connect-src 'self'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");
const page = `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>rehearse playground</title>
<style>${bundle("style.css").outputFiles[0].text}</style></head>
<body><div id="app"></div>
<!--data-->
<script>${script}</script>
<!-- The script includes these libraries.

${licences(main.metafile)}
-->
</body></html>
`;

const output = `${here}/dist/page.html`;
if (!process.argv.includes("--check")) {
  writeFileSync(output, page);
} else if (readFileSync(output, "utf8") !== page) {
  console.error("dist/page.html is out of date. Run `npm run bundle`, and commit it.");
  process.exit(1);
}
