import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Message, Reply } from "./protocol";
import { serverEngine } from "./server";
import { wasmEngine } from "./wasm";

/** Work that is no longer wanted may still finish within this time, so that a drag shows pictures. */
const PATIENCE_MS = 300;
const MOST_REMEMBERED = 24;
const LONGEST_REMEMBERED = 1 << 20;

const engine = document.getElementById("simulator-wasm") ? wasmEngine() : serverEngine;
const remembered = new Map<string, Reply>();

/** An error of the engine is a reply too. */
async function replyTo(message: string, signal: AbortSignal, onProgress: (text: string) => void): Promise<Reply> {
  let reply = remembered.get(message);
  try {
    if (!reply) {
      await engine(message, signal, (line) => {
        const parsed = JSON.parse(line) as Reply | { progress: string };
        if ("progress" in parsed) onProgress(parsed.progress);
        else reply = parsed;
      });
    }
    if (!reply) throw new Error("the answer was cut off");
  } catch (error) {
    const [cause = "", fix = ""] = (error instanceof Error ? error.message : String(error)).split("\nhelp: ");
    return {
      status: 3,
      errors: [{ file: "", line: 0, column: 0, cause, fix }],
      warnings: [],
      answer: null,
      view: null,
    };
  }
  if (reply.errors.length === 0 && message.length < LONGEST_REMEMBERED) remembered.set(message, reply);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value ?? "");
  return reply;
}

/** For work that nothing on the page waits for. */
export const askOnce = <Answer, Choices = unknown>(message: Message) =>
  replyTo(JSON.stringify(message), new AbortController().signal, () => undefined) as Promise<Reply<Answer, Choices>>;

interface Seen {
  /** The message that `reply` answers. */
  answered?: string;
  reply?: Reply;
  lastGood?: Reply;
  progress?: string;
  cancelled?: string;
}

/** One message at a time, and then the newest, so that answers come in the order of their questions. */
class Channel {
  private wanted?: string;
  private running?: { control: AbortController; since: number };
  private timer?: number;

  constructor(private readonly update: (change: Seen) => void) {}

  ask(message: string | undefined): void {
    this.wanted = message;
    clearTimeout(this.timer);
    const running = this.running;
    if (running)
      this.timer = setTimeout(
        () => running.control.abort(),
        message ? running.since + PATIENCE_MS - performance.now() : 0,
      );
    else void this.work();
  }

  private async work(): Promise<void> {
    for (let message; (message = this.wanted);) {
      this.wanted = undefined;
      const control = new AbortController();
      this.running = { control, since: performance.now() };
      const reply = await replyTo(message, control.signal, (progress) => this.update({ progress }));
      const good = reply.errors.length === 0 ? { lastGood: reply } : {};
      this.update(control.signal.aborted ? { progress: "" } : { answered: message, reply, progress: "", ...good });
    }
    this.running = undefined;
  }
}

export interface Asked<Answer, Choices = unknown> {
  /** The reply to the present message, once it has come. */
  reply?: Reply<Answer, Choices>;
  /** The newest reply, and the newest without errors, to whatever message. */
  latest?: Reply<Answer, Choices>;
  lastGood?: Reply<Answer, Choices>;
  isBusy: boolean;
  isCancelled: boolean;
  progress: string;
  cancel: () => void;
  retry: () => void;
}

export function useReply<Answer, Choices = unknown>(message: Message | undefined): Asked<Answer, Choices> {
  const text = useMemo(() => message && JSON.stringify(message), [message]);
  const [seen, setSeen] = useState<Seen>({});
  const update = (change: Seen) => setSeen((before) => ({ ...before, ...change }));
  const channel = useMemo(() => new Channel(update), []);
  useLayoutEffect(() => {
    channel.ask(text);
    if (seen.cancelled) update({ cancelled: undefined });
  }, [text]);
  useEffect(() => () => channel.ask(undefined), []);
  const isAnswered = text !== undefined && seen.answered === text;
  const isCancelled = text !== undefined && !isAnswered && seen.cancelled === text;
  const latest = seen.reply as Reply<Answer, Choices> | undefined;
  return {
    reply: isAnswered ? latest : undefined,
    latest,
    lastGood: seen.lastGood as Reply<Answer, Choices> | undefined,
    isBusy: text !== undefined && !isAnswered && !isCancelled,
    isCancelled,
    progress: seen.progress ?? "",
    cancel: () => {
      channel.ask(undefined);
      update({ cancelled: text });
    },
    retry: () => {
      update({ cancelled: undefined, answered: undefined });
      channel.ask(text);
    },
  };
}
