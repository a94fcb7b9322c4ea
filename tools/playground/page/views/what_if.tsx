import { Answer } from "../controls/answer";
import { changesAmong } from "../controls/changes";
import { ClusterDrawing } from "../controls/cluster_fields";
import { Editor } from "../controls/editor";
import { Controls, TextField } from "../controls/fields";
import { useForm } from "../controls/scenario_fields";
import type { Message, Result } from "../engine/protocol";
import { type Asked, useReply } from "../engine/use_reply";
import { optionColour, Places } from "../figures/curves";
import { Terms } from "../figures/terms";
import { Blocks, Details, Figures, Headline, inSections } from "../figures/view";
import { configsOf, measuredFile, measuredFlags, messageOn, type State, type ViewProps } from "../state/address";
import { editing, MOST_PINS, namesOf, type Option, optionsOf, presentPlace, withAt } from "../state/options";
import { hasKey, valuesOf } from "../state/scenario";
import { MeasuredRuns } from "./measured";
import { Remedies } from "./nearest";
import { Sliders } from "./sliders";

interface Compared {
  flips: unknown[];
  tried: { noun: string; from: string; to: string }[];
  tie: boolean;
}

function comparisonOf(state: State, options: Option[], names: string[]): Message {
  // An option is named by its file, whose name cannot hold a plain slash.
  const files = options.map(
    ({ scenario }, index) => [`${names[index]?.replaceAll("/", "\u2215")}.yaml`, scenario] as const,
  );
  return {
    arguments: ["compare", "--as-given", ...measuredFlags(state), "--", ...files.map(([name]) => name)],
    files: { ...measuredFile(state), ...configsOf(state, files.join()), ...Object.fromEntries(files) },
    // The curves of the flips come with these.
    timelines: true,
  };
}

function Verdict({ asked }: { asked: Asked<Compared> }) {
  return (
    <Answer asked={asked}>
      {({ answer, view }) =>
        view && (
          <section class="card comparison">
            <Blocks blocks={inSections(view.text, "verdict", "table", "notes", "question")} />
            {answer?.flips.length === 0 && answer.tried.length > 0 && !answer.tie && (
              <p class="hint">
                These were tried one at a time, and none flips the verdict:{" "}
                {answer.tried.map((its) => `${its.from} to ${its.to} ${its.noun}`).join("; ")}.
              </p>
            )}
            <Terms text="MFU" />
          </section>
        )
      }
    </Answer>
  );
}

function Options({
  options,
  names,
  present,
  state,
  update,
  apply,
}: ViewProps & { options: Option[]; names: string[]; present: string }) {
  return (
    <section class="card pins" aria-label="Options">
      {options.map((option, index) => (
        <div class="row" key={option.place}>
          <i class="swatch" style={{ background: optionColour(option.place) }} />
          <TextField
            label={`Option ${String.fromCharCode(97 + index)}${option.isPresent ? ", which the controls change" : ""}`}
            value={option.given}
            placeholder={names[index]}
            onChange={(text) => update({ pin_name: withAt(state.pin_name, option.place, text) }, "name")}
          />
          {!option.isPresent && (
            <>
              <button aria-label={`Edit ${names[index]}`} onClick={() => update(editing(state, option, present))}>
                Edit
              </button>
              <button
                aria-label={`Remove ${names[index]}`}
                onClick={() =>
                  apply(`Removed ${names[index]}`, {
                    pin: withAt(state.pin, option.place, ""),
                    pin_name: withAt(state.pin_name, option.place, ""),
                    place: String(presentPlace(state)),
                  })
                }
              >
                Remove
              </button>
            </>
          )}
        </div>
      ))}
      {options.length < 2 && <p class="hint">Now move a slider, to see the two side by side.</p>}
    </section>
  );
}

export function WhatIfView(props: ViewProps) {
  const { state, update, open } = props;
  const message = messageOn(state, "simulate", state.job);
  const asked = useReply<Result>(message);
  // Without a strategy, the plan was searched for. The sliders and the comparison start from that plan.
  const isOpen = !hasKey(valuesOf(state.job), "strategy");
  const searched = isOpen ? asked.reply?.answer?.scenario : undefined;
  const form = useForm(
    props,
    "job",
    asked.reply?.errors,
    searched ? { "workload.software": searched.workload.software, strategy: searched.strategy } : {},
  );
  const present = asked.latest?.errors.length || (isOpen && !searched) ? undefined : form.whole;
  const options = optionsOf(state, present);
  const names = namesOf(options, form.catalog);
  const pinned = options.filter((option) => !option.isPresent).length;
  const canPin = present !== undefined && !state.pin.includes(present) && pinned < MOST_PINS;
  const pin = () => canPin && update({ pin: withAt(state.pin, presentPlace(state), present), place: "" });
  const isCompared = options.length > 1;
  const compared = useReply<Compared>(isCompared ? comparisonOf(state, options, names) : undefined);
  const comparison = isCompared && !compared.latest?.errors.length ? compared.lastGood?.view : undefined;
  return (
    <>
      <div class="side">
        <Controls title="Change the job">
          <Sliders form={form} asked={asked} />
        </Controls>
        <Editor
          text={state.job}
          errors={asked.reply?.errors}
          command={message.arguments.join(" ")}
          configs={{ ...configsOf(state, state.job), ...measuredFile(state) }}
          onChange={(job, gesture) => update({ job }, gesture)}
          open={open}
        />
      </div>
      <div class="results">
        <MeasuredRuns {...props} />
        {isCompared && <Verdict asked={compared} />}
        <Answer asked={asked} yaml={state.job} wayOut={<Remedies which="job" {...props} />}>
          {({ answer, view }) =>
            view?.summary && (
              <>
                <Headline summary={view.summary} label="Current plan">
                  <Blocks blocks={inSections(view.text, "verdict", "warnings")} />
                  {answer?.fits === false && asked.reply?.answer && (
                    <Remedies which="job" remedies={changesAmong(view.text)} {...props} />
                  )}
                  <div class="row">
                    <button class="primary" aria-disabled={!canPin} onClick={pin}>
                      Pin to compare
                    </button>
                    <button onClick={() => update({ view: "run", step: "" })}>See it run</button>
                  </div>
                </Headline>
                {pinned === 0 && <Figures figures={view.figures} />}
              </>
            )
          }
        </Answer>
        {pinned > 0 && <Options options={options} names={names} present={form.whole} {...props} />}
        {comparison && (
          <Places.Provider value={options.map((option) => option.place)}>
            <Figures figures={comparison.figures.filter((figure) => figure.kind !== "step")} />
          </Places.Provider>
        )}
        <ClusterDrawing form={form} />
        <Details title="The comparison in full" blocks={inSections(comparison?.text ?? [], "details", "assumptions")} />
        <Details title="The present plan in full" blocks={asked.latest?.view?.text ?? []} />
      </div>
    </>
  );
}
