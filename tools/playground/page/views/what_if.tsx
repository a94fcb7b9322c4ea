import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { TextField } from "../controls/fields";
import { useForm } from "../controls/scenario_fields";
import type { Result } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import type { Block } from "../figures/types";
import { Blocks, Details, Figures, Headline } from "../figures/view";
import { configsOf, filesWith, type ViewProps } from "../state/address";
import { hasKey, valuesOf } from "../state/scenario";
import { Nearest } from "./nearest";
import { Sliders } from "./sliders";

const MOST_PINS = 6;

/** The verdict is the first run of labelled items. Its flips are the captions of their curves. */
function verdictEnd(blocks: Block[]): number {
  const start = blocks.findIndex((block) => block.kind === "item");
  return blocks.findIndex((block, index) => index > start && block.kind === "break");
}

/** The pinned options, and the present one unless it is among them. */
function Comparison({ state, update, present }: ViewProps & { present: string | undefined }) {
  const options = state.pin
    .slice(0, MOST_PINS)
    .map((scenario, index) => ({ name: state.pin_name[index] ?? "", scenario }));
  const all = present && !state.pin.includes(present) ? [...options, { name: "current", scenario: present }] : options;
  const files = configsOf(state, all.map((option) => option.scenario).join("\n"));
  // An option is named by its file.
  const paths = all.map(({ name, scenario }) => {
    let stem = name.replaceAll("/", " ") || "pinned";
    while (`${stem}.yaml` in files) stem += " ";
    files[`${stem}.yaml`] = scenario;
    return `${stem}.yaml`;
  });
  const asked = useReply<{
    flips: unknown[];
    tried: { noun: string; from: string; to: string }[];
    runner_up: string | null;
    tie: boolean;
  }>(all.length > 1 ? { arguments: ["compare", "--as-given", "--", ...paths], files, timelines: true } : undefined);
  const names = options.map((option) => option.name);
  return (
    <>
      <section class="card pins" aria-label="Pinned options">
        {options.map(({ name, scenario }, index) => (
          <div class="row" key={index}>
            <TextField
              label={`Pinned option ${index + 1}`}
              value={name}
              onChange={(text) => update({ pin_name: names.with(index, text) }, "name")}
            />
            <button aria-label={`Edit ${name}`} onClick={() => update({ job: scenario })}>
              Edit
            </button>
            <button
              aria-label={`Remove ${name}`}
              onClick={() => update({ pin: state.pin.toSpliced(index, 1), pin_name: names.toSpliced(index, 1) })}
            >
              Remove
            </button>
          </div>
        ))}
        {all.length < 2 && <p class="hint">Now move a slider, to see the two side by side.</p>}
      </section>
      {all.length > 1 && (
        <Answer asked={asked}>
          {({ answer, view }) =>
            view && (
              <>
                <section class="card comparison">
                  <h2>Side by side</h2>
                  <Blocks blocks={view.text.slice(0, verdictEnd(view.text))} without={["Flips", ""]} />
                  {answer?.flips.length === 0 && answer.tried.length > 0 && !answer.tie && (
                    <p class="hint">
                      These were tried one at a time, and none flips the verdict:{" "}
                      {answer.tried.map((its) => `${its.from} to ${its.to} ${its.noun}`).join("; ")}.
                    </p>
                  )}
                </section>
                <Figures figures={view.figures.filter((figure) => figure.kind !== "step")} />
                <Details title="The comparison in full" blocks={view.text.slice(verdictEnd(view.text))} />
              </>
            )
          }
        </Answer>
      )}
    </>
  );
}

export function WhatIfView(props: ViewProps) {
  const { state, update } = props;
  const files = filesWith(state, state.job);
  const asked = useReply<Result>({ arguments: ["simulate", "job.yaml"], files });
  const nearest = <Nearest files={files} onChange={(job) => update({ job })} />;
  // Without a strategy, the plan was searched for. The sliders and the comparison start from that plan.
  const isOpen = !hasKey(valuesOf(state.job), "strategy");
  const searched = isOpen ? asked.reply?.answer?.scenario : undefined;
  const form = useForm(
    props,
    "job",
    searched ? { "workload.software": searched.workload.software, strategy: searched.strategy } : {},
  );
  const present = asked.latest?.errors.length || (isOpen && !searched) ? undefined : form.whole;
  const canPin = present !== undefined && !state.pin.includes(present) && state.pin.length < MOST_PINS;
  const pin = () => {
    const name =
      Array.from({ length: MOST_PINS }, (_, index) => `pinned ${index + 1}`).find(
        (its) => !state.pin_name.includes(its),
      ) ?? "";
    if (canPin) update({ pin: [...state.pin, present], pin_name: [...state.pin_name, name] });
  };
  return (
    <>
      <div class="side">
        <section class="card controls" aria-label="The job">
          <Sliders form={form} reply={asked.lastGood} />
        </section>{" "}
        <Editor
          text={state.job}
          errors={asked.reply?.errors}
          command="simulate job.yaml"
          configs={configsOf(state, state.job)}
          onChange={(job, gesture) => update({ job }, gesture)}
        />
      </div>
      <div class="results">
        <Answer asked={asked} wayOut={nearest}>
          {({ answer, view }) =>
            view && (
              <>
                {view.summary && <Headline summary={view.summary} label="Current plan" />}
                {answer?.fits === false && (
                  <section class="card problems">
                    <Blocks
                      blocks={view.text.filter(
                        (block) => block.kind === "item" && ["Too big", "Fits if", "or"].includes(block.label),
                      )}
                    />
                    {!asked.latest?.errors.length && nearest}
                  </section>
                )}
                <div class="row">
                  <button class="primary" aria-disabled={!canPin} onClick={pin}>
                    Pin to compare
                  </button>
                  <button onClick={() => update({ view: "run", step: "" })}>See it run</button>
                </div>
                {state.pin.length === 0 && <Figures figures={view.figures} />}
              </>
            )
          }
        </Answer>
        {state.pin.length > 0 && <Comparison {...props} present={present} />}
        <Details title="The present plan in full" blocks={asked.latest?.view?.text ?? []} />
      </div>
    </>
  );
}
