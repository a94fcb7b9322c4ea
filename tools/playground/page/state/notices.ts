// What the page says that it has done, and the way back.
import { useState } from "preact/hooks";
import type { State, Update } from "./address";

interface Applied {
  words: string;
  before: Partial<State>;
  after: Partial<State>;
}

export function useNotices(state: State, update: Update, now: () => State) {
  const [applied, setApplied] = useState<Applied[]>([]);
  const [refusal, setRefusal] = useState<{ words: string; state: State }>();
  const last = applied.at(-1);
  // Once one of these has changed again, going back would lose that edit.
  const stands =
    last &&
    Object.entries(last.after).every(([key, value]) => key === "view" || isSame(state[key as keyof State], value));
  return {
    apply: (words: string, after: Partial<State>) => {
      const before = Object.fromEntries(Object.keys(after).map((key) => [key, now()[key as keyof State]]));
      setApplied((earlier) => [...earlier, { words, before, after }]);
      update(after);
    },
    refuse: (words: string) => setRefusal({ words, state: now() }),
    refusal: refusal?.state === state ? refusal.words : undefined,
    done: stands ? last.words : undefined,
    undo: () => {
      setApplied(applied.slice(0, -1));
      update(last?.before ?? {});
    },
    dismiss: () => {
      setApplied([]);
      setRefusal(undefined);
    },
  };
}

function isSame(a: unknown, b: unknown): boolean {
  return Array.isArray(a) && Array.isArray(b) ? a.length === b.length && a.every((its, at) => its === b[at]) : a === b;
}
