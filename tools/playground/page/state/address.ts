// The whole state of the page, which lives in the address after the `#`.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Message } from "../engine/protocol";
import { FIRST_JOB, FIRST_QUESTION, STEPS } from "./examples";

/** Changes of one control that follow each other this closely are one step of the history. */
const GESTURE_MS = 1000;

const FIRST_VISIT = {
  view: "advice",
  /** The scenarios of advice, of what-ifs and of a step; an empty `step` stands for `job`. */
  question: FIRST_QUESTION,
  job: FIRST_JOB,
  step: STEPS.Ring,
  objective: "value",
  /** The name of the plan that was chosen in place of the recommended one. */
  plan: "",
  target: "",
  /** As JSON, the values that do not suit the present model, task or hardware, until they do again. */
  question_aside: "",
  job_aside: "",
  /** The text of a trial's results, or of other measured runs, and the name of their file. */
  measured: "",
  measured_name: "results.jsonl",
  /** The text of each config.json that was dropped. A pinned option may name an earlier one. */
  config: [] as string[],
  /** Side by side, the names and the scenarios of the pinned options. An empty scenario is a free place. */
  pin_name: [] as string[],
  pin: [] as string[],
  /** The free place that the present option takes, so that it keeps its colour. */
  place: "",
  /** For a diagnosis: a time that was typed, and whether `job` is the job. */
  step_time: "",
  against_job: "",
  /** A lesson's name, or the text of a teacher's own. */
  lesson: "",
  own_lesson: "",
  guess: "",
  flip: "",
  setting: "",
};

export const OWN_LESSON = "lesson.yaml";
export const UNANSWERED = { guess: "", flip: "", setting: "" };

export interface Dropped {
  name: string;
  kind: "trace" | "log" | "scenario" | "config";
  base64: string;
}

/** Logs and traces are too large for the address, and last until the page is left. */
export type State = typeof FIRST_VISIT & { dropped: Dropped[] };
/** `gesture` names a control that sends many changes, such as a slider. */
export type Update = (change: Partial<State>, gesture?: string) => void;

export interface ViewProps {
  state: State;
  update: Update;
  /** A change that the page says it has made, and offers to undo. */
  apply: (words: string, change: Partial<State>) => void;
  open: (files: File[]) => void;
}

function stateInAddress(dropped: Dropped[] = []): State {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(FIRST_VISIT).map(([key, usual]) => [
    key,
    Array.isArray(usual) ? given.getAll(key) : (given.get(key) ?? usual),
  ]);
  return { ...(Object.fromEntries(entries) as typeof FIRST_VISIT), dropped };
}

export function addressOf(state: State): string {
  const pairs = Object.entries(FIRST_VISIT).flatMap(([key, usual]) => {
    const value = state[key as keyof typeof FIRST_VISIT];
    return value === usual ? [] : [value].flat().map((each) => [key, each]);
  });
  return `#${new URLSearchParams(pairs).toString()}`;
}

/** `now` has the changes that have not been drawn yet. */
export function useAddress(): { state: State; update: Update; now: () => State } {
  const [state, setState] = useState(() => stateInAddress());
  const last = useRef({ state, gesture: undefined as string | undefined, time: 0 });
  useEffect(() => {
    const follow = () => {
      last.current = { state: stateInAddress(last.current.state.dropped), gesture: undefined, time: 0 };
      setState(last.current.state);
    };
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  const update: Update = (change, gesture) => {
    const before = last.current;
    last.current = { state: { ...before.state, ...change }, gesture, time: performance.now() };
    setState(last.current.state);
    const address = addressOf(last.current.state);
    const goesOn = gesture && gesture === before.gesture && last.current.time - before.time < GESTURE_MS;
    if (address !== addressOf(before.state)) history[goesOn ? "replaceState" : "pushState"](null, "", address);
  };
  return { state, update, now: () => last.current.state };
}

export const configName = (index: number): string => (index === 0 ? "config.json" : `config-${index + 1}.json`);

/** The dropped files that a scenario names. */
export const configsOf = (state: State, scenario: string): Record<string, string> =>
  Object.fromEntries(
    state.config.map((text, index) => [configName(index), text] as const).filter(([name]) => scenario.includes(name)),
  );

export const measuredFile = (state: State): Record<string, string> =>
  state.measured ? { [state.measured_name]: state.measured } : {};

export const measuredFlags = (state: State): string[] => (state.measured ? [`--measured=${state.measured_name}`] : []);

/** A command on a scenario, which the command line would call job.yaml. */
export const messageOn = (state: State, command: string, scenario: string, ...flags: string[]): Message => ({
  arguments: [command, "job.yaml", ...flags, ...measuredFlags(state)],
  files: { ...measuredFile(state), ...configsOf(state, scenario), "job.yaml": scenario },
});

export const onQuestion = (state: State, command: string, ...flags: string[]): Message =>
  messageOn(
    state,
    command,
    state.question,
    ...(["time", "cost"].includes(state.objective) ? ["--objective", state.objective] : []),
    ...flags,
  );

/** Where a dropped file goes: in the place of one that no other scenario names. */
export function placeForConfig(state: State, replaced: "question" | "job" | "step"): number {
  const others = [
    ...(["question", "job", "step"] as const).filter((its) => its !== replaced).map((its) => state[its]),
    ...state.pin,
  ].join("\n");
  const free = state.config.findIndex((_, index) => !others.includes(configName(index)));
  return free < 0 ? state.config.length : free;
}
