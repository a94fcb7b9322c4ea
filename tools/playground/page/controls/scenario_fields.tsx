// Controls for the keys of a scenario.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { CatalogAnswer } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import type { ViewProps } from "../state/address";
import { type Changes, edited, textAt, typedValue, valuesOf } from "../state/scenario";
import { FileField, Select, TextField } from "./fields";

export interface Form {
  /** Undefined while the YAML cannot be read. */
  values: Record<string, unknown> | undefined;
  change: (changes: Changes, gesture?: string) => void;
  useConfig: (text: string) => void;
}

export function useForm({ state, update }: ViewProps, which: "question" | "job"): Form {
  const yaml = state[which];
  return {
    values: useMemo(() => valuesOf(yaml), [yaml]),
    change: (changes, gesture) => update({ [which]: edited(yaml, changes) }, gesture),
    useConfig: (config) => update({ config, [which]: edited(yaml, { "workload.model": "config.json" }) }),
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

/** `replaces` has keys that may not stand beside this one. */
export function KeyField({
  form,
  label,
  name,
  placeholder,
  replaces = [],
}: KeyProps & { placeholder: string; replaces?: string[] }) {
  const others = Object.fromEntries(replaces.map((key) => [key, undefined]));
  return (
    <TextField
      label={label}
      value={textAt(form.values, name)}
      placeholder={placeholder}
      onChange={(text) => form.change({ ...others, [name]: typedValue(text) }, name)}
    />
  );
}

/** The first option is the default, and leaves the key out. */
export function KeySelect({ form, label, name, options }: KeyProps & { options: [string, string][] }) {
  const usual = options[0]?.[0] ?? "";
  return (
    <Select
      label={label}
      value={textAt(form.values, name) || usual}
      options={options}
      onChange={(value) => form.change({ [name]: value === usual ? undefined : value })}
    />
  );
}

export function ModelField({ form, catalog }: { form: Form; catalog: CatalogAnswer | null | undefined }) {
  return (
    <>
      <Select
        label="Model"
        value={textAt(form.values, "workload.model") || textAt(form.values, "workload.model.name")}
        options={catalog?.models.map((model) => model.name) ?? []}
        onChange={(name) => form.change({ "workload.model": name })}
      />
      <FileField onText={form.useConfig}>
        or drop a Hugging Face <code>config.json</code>
      </FileField>
    </>
  );
}
