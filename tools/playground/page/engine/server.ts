import type { Engine } from "./protocol";

/** The program that served the page. Closing the connection cancels its work. */
export const serverEngine: Engine = async (message, signal, onLine) => {
  const response = await fetch("run", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: message,
    signal,
  }).catch((error: unknown) => {
    throw signal.aborted
      ? error
      : new Error("the program does not answer\nhelp: start `rehearse playground` again, on the same `--port`");
  });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + (lines[0] ?? "");
    rest = lines.pop() ?? "";
    lines.filter(Boolean).forEach(onLine);
  }
};
