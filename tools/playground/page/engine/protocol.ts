// What the page and tools/playground/messages.cpp say to each other.
import type { View } from "../figures/types";

/** A command line, with the text of every file that it names. */
export interface Message {
  arguments: string[];
  files?: Record<string, string>;
  /** They cost a second simulation. */
  timelines?: boolean;
}

export interface Diagnostic {
  file: string;
  line: number;
  /** As the command line prints it. */
  text: string;
}

export interface Reply<Answer = unknown> {
  status: number;
  errors: Diagnostic[];
  warnings: Diagnostic[];
  /** As `--json` prints it. */
  answer: Answer | null;
  view: View | null;
}

/** Gives each line of the answer to `onLine`: progress, and last the reply. */
export type Engine = (message: string, signal: AbortSignal, onLine: (line: string) => void) => Promise<void>;

// The keys of `--json` that the page reads.

export interface Result {
  fits: boolean;
  devices: number;
  runs_with: string[];
  /** A lone collective has none. */
  scenario?: { workload: { software: unknown }; strategy: unknown };
  changes?: string[];
}

export interface CatalogAnswer {
  models: { name: string; model: { kind: string } }[];
  machines: { name: string; devices: number; retired?: boolean }[];
  tpu_slices: { name: string; accelerator: string; topology: string }[];
}

export interface LessonAnswer {
  title: string;
  question: string;
  flip: string;
  flipped: boolean;
  options: (Partial<Result> & { name: string; label: string; loses_by: string | null })[];
}
