// Runs in a worker, after Emscripten's own script.

interface Simulator {
  answer(message: string, send: (line: string) => void): string;
}

declare function createSimulator(options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
}): Promise<Simulator>;

export interface FromWorker {
  line?: string;
  isLast?: boolean;
  failure?: string;
}

const tell = (message: FromWorker) => postMessage(message);
let simulator: Promise<Simulator>;

/** The compiled module comes first, and then the messages to answer. */
onmessage = async ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  try {
    if (typeof data === "string") {
      tell({ line: (await simulator).answer(data, (line) => tell({ line })), isLast: true });
      return;
    }
    simulator = createSimulator({ instantiateWasm: (imports, done) => done(new WebAssembly.Instance(data, imports)) });
    // Reads the catalog before it is needed.
    (await simulator).answer('{"arguments": ["learn"]}', () => undefined);
  } catch (error) {
    tell({ failure: String(error) });
  }
};
