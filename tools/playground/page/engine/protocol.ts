// What the page and tools/playground/messages.cpp say to each other.
import type { Block, Figure, Summary, View } from "../figures/types";

/** A command line, with the text of every file that it names. */
export interface Message {
  arguments: string[];
  files?: Record<string, string>;
  base64_files?: Record<string, string>;
  /** They cost a second simulation. */
  timelines?: boolean;
}

export interface Diagnostic {
  file: string;
  line: number;
  column: number;
  cause: string;
  fix: string;
}

export interface Reply<Answer = unknown, Choices = unknown> {
  status: number;
  errors: Diagnostic[];
  warnings: Diagnostic[];
  /** As `--json` prints it. */
  answer: Answer | null;
  view: View | null;
  choices?: Choices | null;
}

/** Gives each line of the answer to `onLine`: progress, and last the reply. */
export type Engine = (message: string, signal: AbortSignal, onLine: (line: string) => void) => Promise<void>;

// The keys of `--json` that the page reads.

export interface Result {
  fits: boolean;
  devices: number;
  /** A lone collective has none. */
  scenario?: { workload: { software: unknown }; strategy: unknown };
}

export interface LessonAnswer {
  title: string;
  question: string;
  flip: string;
  flipped: boolean;
  winner: string | null;
  options: (Partial<Result> & { name: string; label: string; loses_by: string | null })[];
}

// What tools/report/html/choices.cpp sends.

export interface PlanChoice {
  name: string;
  /** Empty for a plan that is only a point on the chart. */
  merit: string;
  what: string;
  where: string;
  time: string;
  cost: string;
  needs: string;
  summary: Summary;
  /** Null for the recommended plan, of which the answer's own text speaks. */
  text: Block[] | null;
  figures: Figure[];
  runs_with: string[];
  scenario: Record<string, unknown>;
}

export interface Entry {
  name: string;
  title: string;
  group: string;
  note: string;
  aliases: string[];
}

export const entryNamed = <Its extends Entry>(entries: Its[], name: string): Its | undefined =>
  entries.find((its) => [its.name, ...its.aliases].some((each) => each.toLowerCase() === name.toLowerCase()));

export interface ModelEntry extends Entry {
  has_tokens: boolean;
  takes_adapters: boolean;
  /** The longest sequence that it is made for, or 0. */
  longest: number;
}

export interface Catalog {
  models: ModelEntry[];
  accelerators: (Entry & { kind: string })[];
  machines: (Entry & { devices: number; takes_servers: boolean })[];
  slices: (Entry & { accelerator: string; topology: string })[];
  providers: Record<string, string>;
}

export interface LessonControl {
  label: string;
  setups: [setting: string, label: string][];
  /** The flip in words, for a lesson that has none of its own. */
  flip: string;
}
