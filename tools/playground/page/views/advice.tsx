import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { Download, Select } from "../controls/fields";
import { Group, KeyField, KeySelect, LengthFields, ModelField, useCatalog, useForm } from "../controls/scenario_fields";
import type { Result } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { withCode } from "../figures/chart";
import { Blocks, Details, Figures, Headline } from "../figures/view";
import { configsOf, filesWith, type ViewProps } from "../state/address";
import { yamlOf } from "../state/scenario";

interface Exported {
  file_name: string;
  text: string | null;
  notes: string[];
}

function LaunchFiles({ plan, state, update }: ViewProps & { plan: Result }) {
  const target = plan.runs_with.find((its) => its === state.target) ?? plan.runs_with[0];
  const asked = useReply<Exported>(
    target
      ? { arguments: ["export", "plan.json", `--to=${target}`], files: { "plan.json": JSON.stringify(plan.scenario) } }
      : undefined,
  );
  return !target ? null : (
    <section class="card launch">
      <h2>Launch files</h2>
      <div class="row" role="group" aria-label="Software to launch with">
        {plan.runs_with.map((its) => (
          <button key={its} class="chip" aria-pressed={its === target} onClick={() => update({ target: its })}>
            {its}
          </button>
        ))}
      </div>
      <Answer asked={asked} waits>
        {({ answer }) =>
          answer?.text && (
            <>
              <pre tabIndex={0}>{answer.text}</pre>
              {answer.notes.map((note) => (
                <p key={note} class="hint">
                  {withCode(note)}
                </p>
              ))}
              <div class="row">
                <Download name={answer.file_name} text={answer.text} />
              </div>
            </>
          )
        }
      </Answer>
    </section>
  );
}

export function AdviceView(props: ViewProps) {
  const { state, update } = props;
  const form = useForm(props, "question");
  const catalog = useCatalog();
  const words = [
    "advise",
    "job.yaml",
    ...(["time", "cost"].includes(state.objective) ? ["--objective", state.objective] : []),
  ];
  const asked = useReply<{ recommended: Result | null }>({ arguments: words, files: filesWith(state, state.question) });
  return (
    <>
      <div class="side">
        <section class="card controls" aria-label="The question">
          <Group title="What do you train?" form={form}>
            <ModelField form={form} catalog={catalog} />
            <KeySelect
              form={form}
              label="Method"
              name="workload.finetune.method"
              within="workload.finetune"
              options={[
                ["", "Pre-training"],
                ["full", "Full fine-tuning"],
                ["lora", "LoRA"],
                ["qlora", "QLoRA"],
              ]}
            />
            <div class="pair">
              <LengthFields form={form} />
              <KeyField form={form} label="Sequence length" name="workload.seq_len" placeholder="the usual" />
              <KeyField form={form} label="Global batch" name="workload.global_batch" placeholder="the usual" />
            </div>
          </Group>
          <Group title="Within what limits?" form={form}>
            <div class="pair">
              <KeyField form={form} label="Budget in dollars" name="limits.budget" placeholder="none" />
              <KeyField form={form} label="Deadline" name="limits.deadline" placeholder="such as 7 days" />
              <KeyField form={form} label="Most devices" name="limits.max_devices" placeholder="any" />
              <Select
                label="Aim for"
                value={state.objective}
                options={[
                  ["value", "Best value"],
                  ["time", "Least time"],
                  ["cost", "Least cost"],
                ]}
                onChange={(objective) => update({ objective })}
              />
            </div>
            <KeySelect
              form={form}
              label="Software"
              name="workload.software.framework"
              options={[
                ["", "Whatever is best"],
                ["transformers", "Transformers"],
                ["pytorch", "PyTorch"],
                ["torchtitan", "torchtitan"],
                ["megatron", "Megatron"],
                ["deepspeed", "DeepSpeed"],
                ["jax", "JAX"],
              ]}
            />
          </Group>
        </section>{" "}
        <Editor
          text={state.question}
          errors={asked.reply?.errors}
          command={words.join(" ")}
          configs={configsOf(state, state.question)}
          onChange={(question, gesture) => update({ question }, gesture)}
        />
      </div>
      <Answer asked={asked} waits>
        {({ answer, view }) => {
          const plan = answer?.recommended;
          return (
            view && (
              <>
                {view.summary && <Headline summary={view.summary} label="Recommended" />}
                <section class="card">
                  <Blocks blocks={view.text} without={["Recommended", "Strategy", "Time", "Cost"]} />
                  {plan && (
                    <div class="row">
                      <button onClick={() => update({ view: "what-if", job: yamlOf(plan.scenario) })}>
                        Ask what if about this plan
                      </button>
                      <button onClick={() => update({ view: "run", step: yamlOf(plan.scenario) })}>See it run</button>
                    </div>
                  )}
                </section>
                <Figures figures={view.figures} />
                {plan && <LaunchFiles plan={plan} {...props} />}
                <Details title="All that was tried" blocks={view.details} />
              </>
            )
          );
        }}
      </Answer>
    </>
  );
}
