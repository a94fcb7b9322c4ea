// The whole state of the page, which lives in the address after the `#`.
import { useEffect, useRef, useState } from "preact/hooks";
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
  target: "",
  /** The text of each config.json that was dropped. A pinned option may name an earlier one. */
  config: [] as string[],
  /** Side by side, the names and the scenarios of the pinned options. */
  pin_name: [] as string[],
  pin: [] as string[],
  /** A lesson's name, or the text of a teacher's own. */
  lesson: "",
  own_lesson: "",
  guess: "",
  flip: "",
  setting: "",
};

export type State = typeof FIRST_VISIT;
/** `gesture` names a control that sends many changes, such as a slider. */
export type Update = (change: Partial<State>, gesture?: string) => void;

export interface ViewProps {
  state: State;
  update: Update;
}

function stateInAddress(): State {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(FIRST_VISIT).map(([key, usual]) => [
    key,
    Array.isArray(usual) ? given.getAll(key) : (given.get(key) ?? usual),
  ]);
  return Object.fromEntries(entries) as State;
}

export function addressOf(state: State): string {
  const changed = Object.entries(state).filter(([key, value]) => value !== FIRST_VISIT[key as keyof State]);
  return `#${new URLSearchParams(changed.flatMap(([key, value]) => [value].flat().map((each) => [key, each]))).toString()}`;
}

export function useAddress(): ViewProps {
  const [state, setState] = useState(stateInAddress);
  const last = useRef({ state, gesture: undefined as string | undefined, time: 0 });
  useEffect(() => {
    const follow = () => {
      last.current = { state: stateInAddress(), gesture: undefined, time: 0 };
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
  return { state, update };
}

export const configName = (index: number): string => (index === 0 ? "config.json" : `config-${index + 1}.json`);

/** The dropped files that a scenario names. */
export const configsOf = (state: State, scenario: string): Record<string, string> =>
  Object.fromEntries(
    state.config.map((text, index) => [configName(index), text] as const).filter(([name]) => scenario.includes(name)),
  );

/** What a message needs for a scenario, which the command line would call job.yaml. */
export const filesWith = (state: State, scenario: string): Record<string, string> => ({
  "job.yaml": scenario,
  ...configsOf(state, scenario),
});

/** Where a dropped file goes: in the place of one that no other scenario names. */
export function placeForConfig(state: State, replaced: "question" | "job"): number {
  const others = [replaced === "job" ? state.question : state.job, state.step, ...state.pin].join("\n");
  const free = state.config.findIndex((_, index) => !others.includes(configName(index)));
  return free < 0 ? state.config.length : free;
}
