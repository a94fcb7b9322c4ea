// The options of a what-if: those that are pinned, and the present one.
import { type Catalog, entryNamed } from "../engine/protocol";
import type { State } from "./address";
import { labelOf, LABELS, VALUES } from "./labels";
import { isRecord, textAt, valuesOf } from "./scenario";

export const MOST_PINS = 6;
const MOST_PARTS = 3;

export interface Option {
  /** Its colour goes with this. */
  place: number;
  scenario: string;
  isPresent: boolean;
  /** Empty unless one was typed. */
  given: string;
}

export function presentPlace(state: State): number {
  const isFree = (place: number) => !state.pin[place];
  if (/^\d$/.test(state.place) && isFree(Number(state.place))) return Number(state.place);
  return [...Array(state.pin.length + 1).keys()].find(isFree) ?? 0;
}

export const withAt = (list: string[], place: number, value: string): string[] =>
  Array.from({ length: Math.max(list.length, place + 1) }, (_, index) =>
    index === place ? value : (list[index] ?? ""),
  );

export function optionsOf(state: State, present: string | undefined): Option[] {
  const scenarios =
    present && !state.pin.includes(present) ? withAt(state.pin, presentPlace(state), present) : state.pin;
  return scenarios
    .map((scenario, place) => ({ place, scenario, isPresent: !state.pin[place], given: state.pin_name[place] ?? "" }))
    .filter((option) => option.scenario)
    .slice(0, MOST_PINS + 1);
}

/** The pinned option becomes the present one, which is pinned in its own place. */
export function editing(state: State, option: Option, present: string): Partial<State> {
  const kept = state.pin.includes(present) ? state.pin : withAt(state.pin, presentPlace(state), present);
  return { job: option.scenario, job_aside: "", pin: withAt(kept, option.place, ""), place: String(option.place) };
}

function keysIn(value: unknown, key = ""): string[] {
  const parts = isRecord(value) || Array.isArray(value) ? Object.entries(value) : undefined;
  return parts ? parts.flatMap(([name, its]) => keysIn(its, key ? `${key}.${name}` : name)) : [key];
}

function wordsFor(values: unknown, key: string, catalog: Catalog | undefined): string {
  const text = textAt(values, `${key}.base`) || textAt(values, key) || textAt(values, `${key}.name`);
  const named = VALUES[key];
  if (key === "cluster.servers.nodes") return `${text || "no"} servers`;
  if (key === "workload.model") return entryNamed(catalog?.models ?? [], text)?.title ?? text;
  if (key === "cluster.machine" || key === "cluster.tpu") return text;
  const value = named?.find(([its]) => its === text)?.[1] ?? (text || (named?.[0]?.[1] ?? "usual"));
  if (key === "strategy.sync") return value;
  return `${labelOf(key) || key.slice(key.lastIndexOf(".") + 1).replaceAll("_", " ")}: ${value}`;
}

/** By the controls in which they differ, up to a few, and by further keys only if these do not tell them apart. */
export function namesOf(options: Option[], catalog: Catalog | undefined): string[] {
  const values = options.map((option) => valuesOf(option.scenario));
  let parts: string[][] = options.map(() => []);
  const count = (names: string[][]) => new Set(names.map((its) => its.join())).size;
  let hasMore = false;
  for (const key of new Set([...Object.keys(LABELS), ...values.flatMap((its) => keysIn(its))])) {
    const words = values.map((its) => wordsFor(its, key, catalog));
    const longer = parts.map((its, index) => [...its, words[index] ?? ""].filter(Boolean));
    // The number of servers has told already that there are some.
    const matters = key in LABELS && key !== "strategy.sync" && new Set(words).size > 1;
    if (count(longer) > count(parts) || (matters && longer.every((its) => its.length <= MOST_PARTS))) parts = longer;
    else hasMore ||= matters;
  }
  if (hasMore) parts = parts.map((its) => [...its, "and more"]);
  const names: string[] = [];
  for (const [index, option] of options.entries()) {
    const name =
      option.given.trim() ||
      parts[index]?.join(", ") ||
      wordsFor(values[index], "workload.model", catalog) ||
      "This plan";
    names.push(names.includes(name) ? `${name} (${option.place + 1})` : name);
  }
  return names;
}
