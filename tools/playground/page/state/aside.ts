// Values that do not suit a new model, task or kind of hardware are set aside, and come back when they do.
import { type Catalog, entryNamed } from "../engine/protocol";
import { type Changes, edited, hasKey, isRecord, textAt, valueAt, valuesOf } from "./scenario";

export interface Draft {
  yaml: string;
  /** JSON: for each case that was left, the values that its keys had. */
  aside: string;
}

export const LENGTHS = ["tokens", "samples", "steps", "epochs"];
const inWorkload = (keys: string[]) => keys.map((key) => `workload.${key}`);
const LENGTH_KEYS = inWorkload([...LENGTHS, "dataset_samples"]);
const DATA_KEYS = [...LENGTH_KEYS, ...inWorkload(["global_batch", "packing", "mean_seq_len", "generation", "rl"])];
const SEQ_LEN = "workload.seq_len";
const RENT_KEYS = ["providers", "accelerators", "machines", "kinds", "quota", "pricing", "max_devices", "budget"];

const FIRST_DATA: Record<string, Changes> = {
  text: { "workload.tokens": "1B" },
  samples: { "workload.samples": "10M" },
  responses: {
    "workload.steps": 200,
    "workload.generation": { prompt_len: 512, response_len: 1024, max_response_len: 4096 },
  },
};

export const changed = (draft: Draft, changes: Changes): Draft => ({ ...draft, yaml: edited(draft.yaml, changes) });

/** The keys get the values that they last had in the case `to`, or else those of `first`. */
export function swapped(draft: Draft, keys: string[], from: string, to: string, first: Changes = {}): Draft {
  if (from === to) return draft;
  const values = valuesOf(draft.yaml);
  const { [to]: earlier, ...others } = valuesOf(draft.aside) ?? {};
  const next = isRecord(earlier) ? earlier : first;
  return {
    yaml: edited(draft.yaml, Object.fromEntries(keys.map((key) => [key, next[key] ?? undefined]))),
    aside: JSON.stringify({ ...others, [from]: Object.fromEntries(keys.map((key) => [key, valueAt(values, key)])) }),
  };
}

/** What a scenario's model and task take as input. A model that is not in the catalog counts as a language model. */
export function inputsOf(values: unknown, catalog: Catalog | undefined) {
  const model = entryNamed(catalog?.models ?? [], textAt(values, "workload.model.base"));
  const generates = ["grpo", "ppo", "generation"].includes(textAt(values, "workload.task").toLowerCase());
  const data = model?.has_tokens === false ? "samples" : generates ? "responses" : "text";
  return { data, longest: model?.longest ?? 0, takesAdapters: model?.takes_adapters ?? true };
}

/** For a change of the model or of the task. */
export function withInputs(draft: Draft, changes: Changes, catalog: Catalog | undefined): Draft {
  const values = valuesOf(draft.yaml);
  let next = changed(draft, changes);
  const hasTokens = (yaml: string) => String(inputsOf(valuesOf(yaml), catalog).data !== "samples");
  next = swapped(next, ["workload.task"], `tokens ${hasTokens(draft.yaml)}`, `tokens ${hasTokens(next.yaml)}`);
  const [from, to] = [inputsOf(values, catalog), inputsOf(valuesOf(next.yaml), catalog)];
  next = swapped(next, DATA_KEYS, from.data, to.data, FIRST_DATA[to.data]);
  // A length stays for as long as it suits, so that two models can be compared on the same work.
  const suits = (length: unknown) => to.data === "text" && (to.longest === 0 || Number(length) <= to.longest);
  const length = valueAt(values, SEQ_LEN);
  const earlier = valuesOf(next.aside)?.sequences;
  if (length !== undefined && !suits(length)) next = swapped(next, [SEQ_LEN], "sequences", "no sequences");
  else if (length === undefined && isRecord(earlier) && suits(earlier[SEQ_LEN]))
    next = swapped(next, [SEQ_LEN], "no sequences", "sequences");
  return swapped(next, ["workload.finetune"], `adapters ${from.takesAdapters}`, `adapters ${to.takesAdapters}`);
}

/** `amount` is the present run in the new unit. What was typed in that unit comes back, while it is still the same run. */
export function countedIn(draft: Draft, from: string, to: string, amount: unknown): Draft {
  const values = valuesOf(draft.yaml);
  const slot = (unit: string, other: string, count: unknown) => `${unit} for ${String(count)} ${other}`;
  const back = slot(to, from, valueAt(values, `workload.${from}`));
  return swapped(draft, LENGTH_KEYS, slot(from, to, amount), back, { [`workload.${to}`]: amount });
}

export function withOwnHardware(draft: Draft, isOwn: boolean): Draft {
  const wasOwn = hasKey(valuesOf(draft.yaml), "cluster");
  const keys = ["cluster", "strategy", ...RENT_KEYS.map((key) => `limits.${key}`)];
  const first = isOwn ? { cluster: { machine: { accelerator: "rtx-4090", devices: 1 } } } : {};
  return swapped(draft, keys, wasOwn ? "own" : "rented", isOwn ? "own" : "rented", first);
}
