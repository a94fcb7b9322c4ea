// Controls for the keys of a scenario.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Catalog, Diagnostic } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { configName, type ViewProps } from "../state/address";
import { changed, type Draft } from "../state/aside";
import { labelOf, VALUES } from "../state/labels";
import { type Changes, edited, textAt, typedValue, valuesOf } from "../state/scenario";
import { controlOf, sentenceOf } from "./answer";
import { Select, TextField } from "./fields";

export interface Form {
  /** Undefined while the YAML cannot be read. */
  values: Record<string, unknown> | undefined;
  /** The YAML, with its implied keys. */
  whole: string;
  catalog: Catalog | undefined;
  change: (changes: Changes, gesture?: string) => void;
  /** For a change that sets values aside. */
  edit: (change: (draft: Draft) => Draft) => void;
  /** The label of a key's control, and what is wrong with its value. */
  field: (key: string) => { label: string; problem?: string };
  /** For a change that takes something away, with its words for the notice. */
  remove: (words: string, changes: Changes) => void;
  open: ViewProps["open"];
  /** The names of the config.json files that were dropped. */
  configs: string[];
}

/** `implied` are keys that the first edit writes out, so that it changes nothing else. */
export function useForm(
  { state, update, apply, open }: ViewProps,
  which: "question" | "job",
  errors: Diagnostic[] = [],
  implied: Changes = {},
): Form {
  const yaml = state[which];
  const whole = useMemo(
    () => (Object.keys(implied).length > 0 && valuesOf(yaml) ? edited(yaml, implied) : yaml),
    [yaml, JSON.stringify(implied)],
  );
  const edit = (change: (draft: Draft) => Draft, gesture?: string) => {
    const next = change({ yaml: whole, aside: state[`${which}_aside`] });
    update({ [which]: next.yaml, [`${which}_aside`]: next.aside }, gesture);
  };
  const problems = new Map(errors.map((error) => [controlOf(error, yaml), sentenceOf(error)]));
  return {
    whole,
    values: useMemo(() => valuesOf(whole), [whole]),
    catalog: useReply<unknown, Catalog>({ arguments: ["catalog"] }).reply?.choices ?? undefined,
    change: (changes, gesture) => edit((draft) => changed(draft, changes), gesture),
    edit,
    field: (key) => ({ label: labelOf(key), problem: problems.get(labelOf(key)) }),
    remove: (words, changes) => apply(words, { [which]: edited(whole, changes) }),
    open,
    configs: state.config.map((_, index) => configName(index)),
  };
}

export function Group({ title, form, children }: { title: string; form: Form; children: ComponentChildren }) {
  return (
    <fieldset disabled={!form.values}>
      <legend>{title}</legend>
      {children}
    </fieldset>
  );
}

interface KeyProps {
  form: Form;
  name: string;
}

export function KeyField({ form, name, placeholder }: KeyProps & { placeholder: string }) {
  return (
    <TextField
      {...form.field(name)}
      value={textAt(form.values, name)}
      placeholder={placeholder}
      onChange={(text) => form.change({ [name]: typedValue(text) }, name)}
    />
  );
}

/** The first option is the default, and removes the key, or the map `within` that holds it. */
export function KeySelect({
  form,
  name,
  within = name,
  options = VALUES[name] ?? [],
}: KeyProps & { within?: string; options?: [string, string][] }) {
  const usual = options[0]?.[0] ?? "";
  return (
    <Select
      {...form.field(name)}
      value={textAt(form.values, name) || usual}
      options={options}
      onChange={(value) => form.change(value === usual ? { [within]: undefined } : { [name]: value })}
    />
  );
}
