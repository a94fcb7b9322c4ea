// Controls for what is trained.
import { useState } from "preact/hooks";
import { countedIn, inputsOf, LENGTHS, withInputs } from "../state/aside";
import { VALUES } from "../state/labels";
import { hasKey, textAt, typedValue } from "../state/scenario";
import { FileField, Select } from "./fields";
import { Picker } from "./picker";
import { type Form, KeyField, KeySelect } from "./scenario_fields";

export function ModelField({ form }: { form: Form }) {
  return (
    <>
      <Picker
        {...form.field("workload.model")}
        value={textAt(form.values, "workload.model.base") || textAt(form.values, "workload.model.name")}
        entries={[
          ...form.configs.map((name) => ({ name, title: name, group: "Your files", note: "", aliases: [] })),
          ...(form.catalog?.models ?? []),
        ]}
        onChange={(name) => form.edit((draft) => withInputs(draft, { "workload.model": name }, form.catalog))}
      />
      <FileField open={form.open}>
        or drop a Hugging Face <code>config.json</code>
      </FileField>
    </>
  );
}

/** The length of the run, in whichever of its keys the scenario has. `same` has the run in the other units. */
function LengthFields({ form, units, same }: { form: Form; units: string[]; same: Record<string, string> }) {
  const [chosen, choose] = useState("");
  const unit =
    LENGTHS.find((key) => hasKey(form.values, `workload.${key}`)) ??
    (units.includes(chosen) ? chosen : (units[0] ?? ""));
  return (
    <>
      <KeyField
        form={form}
        name={`workload.${unit}`}
        placeholder={unit === "steps" ? "such as 1000" : "such as 200M"}
      />
      <Select
        label="Counted in"
        value={unit}
        options={units}
        // The amount in another unit comes with the answer.
        disabled={hasKey(form.values, `workload.${unit}`) && !same["workload.steps"]}
        onChange={(to) => {
          choose(to);
          form.edit((draft) => countedIn(draft, unit, to, typedValue(same[`workload.${to}`] ?? "")));
        }}
      />
    </>
  );
}

const UNITS: Record<string, string[]> = {
  text: ["tokens", "samples", "steps"],
  samples: ["samples", "steps"],
  responses: ["steps", "samples"],
};

export function WorkloadFields({ form, same }: { form: Form; same: Record<string, string> }) {
  const { data, takesAdapters } = inputsOf(form.values, form.catalog);
  const methods = VALUES["workload.finetune.method"] ?? [];
  const chooseTask = (task: string) =>
    form.edit((draft) =>
      withInputs(draft, { "workload.task": task === "language_modeling" ? undefined : task }, form.catalog),
    );
  return (
    <>
      <ModelField form={form} />
      <div class="pair">
        {data !== "samples" && (
          <Select
            {...form.field("workload.task")}
            value={textAt(form.values, "workload.task") || "language_modeling"}
            options={VALUES["workload.task"] ?? []}
            onChange={chooseTask}
          />
        )}
        {takesAdapters && (
          <KeySelect
            form={form}
            name="workload.finetune.method"
            within="workload.finetune"
            options={data === "responses" ? [["", "All weights"], ...methods.slice(2)] : methods}
          />
        )}
        <LengthFields form={form} units={UNITS[data] ?? []} same={same} />
        {data === "text" && <KeyField form={form} name="workload.seq_len" placeholder="the usual" />}
        <KeyField form={form} name="workload.global_batch" placeholder="the usual" />
        {data === "responses" &&
          ["samples_per_prompt", "prompt_len", "response_len", "max_response_len"].map((key) => (
            <KeyField key={key} form={form} name={`workload.generation.${key}`} placeholder="the usual" />
          ))}
        <KeySelect form={form} name="workload.precision" />
        <KeySelect form={form} name="workload.software.framework" />
      </div>
    </>
  );
}
