import type { Engine } from "./protocol";
import type { FromWorker } from "./worker";

/** The bundle of worker.ts. */
declare const WORKER_SOURCE: string;

const MOST_IDLE = 3;

function unpacked(id: string): Response {
  const binary = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** The simulator inside the page. Each message has a worker to itself, and ending that cancels it. */
export function wasmEngine(): Engine {
  const parts = Promise.all([
    unpacked("simulator-wasm")
      .arrayBuffer()
      .then((bytes) => WebAssembly.compile(bytes)),
    unpacked("simulator-js")
      .text()
      .then((glue) => URL.createObjectURL(new Blob([glue, "\n;", WORKER_SOURCE], { type: "text/javascript" }))),
  ]);
  const idle: Worker[] = [];
  return async (message, signal, onLine) => {
    const [module, script] = await parts;
    signal.throwIfAborted();
    let worker = idle.pop();
    if (!worker) {
      worker = new Worker(script);
      worker.postMessage(module);
    }
    try {
      await new Promise<void>((resolve, reject) => {
        const fail = (cause: string) =>
          reject(
            new Error(
              `the simulator stopped: ${cause}\nhelp: narrow the search with \`limits\`, or use the command line`,
            ),
          );
        signal.addEventListener("abort", () => reject(new Error("cancelled")));
        worker.onerror = (event) => fail(event.message);
        worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
          if (data.failure) fail(data.failure);
          if (data.line) onLine(data.line);
          if (data.isLast) resolve();
        };
        worker.postMessage(message);
      });
    } catch (error) {
      worker.terminate();
      throw error;
    }
    if (idle.unshift(worker) > MOST_IDLE) idle.shift()?.terminate();
  };
}
