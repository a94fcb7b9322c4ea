// Controls for the keys of a scenario.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { CatalogAnswer } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { configName, placeForConfig, type ViewProps } from "../state/address";
import { type Changes, edited, hasKey, textAt, typedValue, valuesOf } from "../state/scenario";
import { FileField, Select, TextField } from "./fields";

export interface Form {
  /** Undefined while the YAML cannot be read. */
  values: Record<string, unknown> | undefined;
  change: (changes: Changes, gesture?: string) => void;
  takeConfig: (text: string) => void;
  /** The YAML, with its implied keys. */
  whole: string;
}

/** `implied` are keys that the first edit writes out, so that it changes nothing else. */
export function useForm({ state, update }: ViewProps, which: "question" | "job", implied: Changes = {}): Form {
  const yaml = state[which];
  const whole = useMemo(
    () => (Object.keys(implied).length > 0 && valuesOf(yaml) ? edited(yaml, implied) : yaml),
    [yaml, JSON.stringify(implied)],
  );
  return {
    whole,
    values: useMemo(() => valuesOf(whole), [whole]),
    change: (changes, gesture) => update({ [which]: edited(whole, changes) }, gesture),
    takeConfig: (text) => {
      const place = placeForConfig(state, which);
      update({
        config: state.config.toSpliced(place, 1, text),
        [which]: edited(whole, { "workload.model": configName(place) }),
      });
    },
  };
}

export const useCatalog = () => useReply<CatalogAnswer>({ arguments: ["catalog"] }).reply?.answer;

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
  label: string;
  name: string;
}

export function KeyField({ form, label, name, placeholder }: KeyProps & { placeholder: string }) {
  return (
    <TextField
      label={label}
      value={textAt(form.values, name)}
      placeholder={placeholder}
      onChange={(text) => form.change({ [name]: typedValue(text) }, name)}
    />
  );
}

const LENGTHS = ["tokens", "samples", "steps", "epochs"];

/** The length of the run, in whichever of its keys the scenario has. */
export function LengthFields({ form }: { form: Form }) {
  const [chosen, choose] = useState("tokens");
  const unit = LENGTHS.find((key) => hasKey(form.values, `workload.${key}`)) ?? chosen;
  const amount = textAt(form.values, `workload.${unit}`);
  return (
    <>
      <KeyField form={form} label="Amount of data" name={`workload.${unit}`} placeholder="such as 200B" />
      <Select
        label="Counted in"
        value={unit}
        options={LENGTHS.slice(0, 3)}
        onChange={(to) => {
          choose(to);
          form.change({ [`workload.${unit}`]: undefined, [`workload.${to}`]: typedValue(amount) });
        }}
      />
    </>
  );
}

/** The first option is the default, and removes the key, or the map `within` that holds it. */
export function KeySelect({
  form,
  label,
  name,
  within = name,
  options,
}: KeyProps & { within?: string; options: [string, string][] }) {
  const usual = options[0]?.[0] ?? "";
  return (
    <Select
      label={label}
      value={textAt(form.values, name) || usual}
      options={options}
      onChange={(value) => form.change(value === usual ? { [within]: undefined } : { [name]: value })}
    />
  );
}

export function ModelField({ form, catalog }: { form: Form; catalog: CatalogAnswer | null | undefined }) {
  const choose = (name: string) => {
    const hasTokens = catalog?.models.find((its) => its.name === name)?.model.kind !== "convnet";
    form.change({
      "workload.model": name,
      ...(hasTokens ? {} : { "workload.tokens": undefined, "workload.seq_len": undefined }),
    });
  };
  return (
    <>
      <Select
        label="Model"
        value={textAt(form.values, "workload.model") || textAt(form.values, "workload.model.name")}
        options={catalog?.models.map((model) => model.name) ?? []}
        onChange={choose}
      />
      <FileField onText={form.takeConfig}>
        or drop a Hugging Face <code>config.json</code>
      </FileField>
    </>
  );
}
