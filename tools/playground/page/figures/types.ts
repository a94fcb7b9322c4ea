// What tools/report/html/ sends. Every number and sentence in it comes from the simulator.

export interface Slice {
  name: string;
  tone: number;
  amount: number;
  text: string;
}

export interface BarsFigure {
  kind: "bars";
  title: string;
  caption: string;
  axis: string;
  bars: { name: string; total: string; slices: Slice[]; limit?: { amount: number; text: string } }[];
}

export interface FrontierPoint {
  role: "recommended" | "alternative" | "other";
  name: string;
  /** As in the choices of advice. */
  plan: string;
  time: number;
  low: number;
  high: number;
  cost: number;
  text: string;
}

export interface FrontierFigure {
  kind: "frontier";
  title: string;
  caption: string;
  x: string;
  y: string;
  points: FrontierPoint[];
}

export interface CurveFigure {
  kind: "curve";
  title: string;
  caption: string;
  x: string;
  y: string;
  points: { series: string; option: number; x: number; y: number; text: string }[];
  mark?: { x: number; text: string };
}

export type Span = [start: number, end: number, tone: number, name: string];

export interface Link {
  mean: number;
  changes: [time: number, load: number][];
}

export interface Cluster {
  svg: string;
  links: Link[];
  /** For each stage, the row of the timeline on which it computes. */
  rows: Record<string, number | undefined>;
  traffic: { has_flows: boolean; text: string; spans: [start: number, end: number][] } | null;
}

export interface StepFigure {
  kind: "step";
  title: string;
  caption: string;
  unit: string;
  length: number;
  rows: { device: string; stream: string; spans: Span[]; bubbles?: [start: number, end: number][] }[];
  legend: { name: string; tone: number }[];
  cluster: Cluster | null;
}

export type Figure = BarsFigure | FrontierFigure | CurveFigure | StepFigure;

export type Cell = string | { bar: number };

/** As in tools/report/page.hpp. */
export type Section =
  | "details"
  | "question"
  | "headline"
  | "verdict"
  | "table"
  | "notes"
  | "warnings"
  | "changes"
  | "flips"
  | "assumptions"
  | "shell";

export interface ChangeBlock {
  kind: "change";
  section: Section;
  words: string;
  outcome: string;
  /** As `--set` takes them, and the plan that they lead to. */
  settings: string[];
  scenario: { workload: { software: unknown }; strategy: unknown };
}

export type Block =
  | ChangeBlock
  | ({ section: Section } & (
      | { kind: "paragraph" | "heading"; text: string }
      | { kind: "item"; label: string; text: string }
      | { kind: "table"; rows: Cell[][]; alignment: string }
    ));

export interface Summary {
  hardware: string;
  strategy: string;
  tiles: { label: string; value: string; note: string; fit?: string }[];
}

export interface View {
  title: string;
  summary: Summary | null;
  /** Values that the scenario does not spell out: those of its machine, or its length in other units. */
  keys: Record<string, string>;
  question: Block[];
  text: Block[];
  details: Block[];
  figures: Figure[];
}
