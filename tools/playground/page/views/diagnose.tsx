import { useMemo } from "preact/hooks";
import { Answer } from "../controls/answer";
import { Controls, FileField, Select, TextField } from "../controls/fields";
import type { Message } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { Blocks, Details, Figures, inSections } from "../figures/view";
import { configsOf, type State, type ViewProps } from "../state/address";

function diagnosisOf(state: State): Message | undefined {
  const { dropped, step_time: time, against_job: hasJob } = state;
  const named = dropped.filter((file) => file.kind !== "config").map((file) => file.name);
  if (named.length === 0 && !(time && hasJob)) return undefined;
  const job = "the what-if.yaml";
  return {
    arguments: [
      "diagnose",
      ...(hasJob ? [`--scenario=${job}`] : []),
      ...(time ? [`--step-time=${time}`] : []),
      "--",
      ...named,
    ],
    files: hasJob ? { ...configsOf(state, state.job), [job]: state.job } : {},
    base64_files: Object.fromEntries(dropped.map((file) => [file.name, file.base64])),
    timelines: true,
  };
}

export function DiagnoseView({ state, update, apply, open }: ViewProps) {
  const message = useMemo(() => diagnosisOf(state), [state]);
  const asked = useReply(message);
  const drop = <FileField open={open}>Drop a training log, or PyTorch profiler traces</FileField>;
  return (
    <>
      <Controls title="Change the files or the step time">
        <fieldset>
          <legend>What was measured?</legend>
          {message && drop}
          {state.dropped.map((file) => (
            <div class="title" key={file.name}>
              <span>{file.name}</span>
              <button
                class="quiet"
                aria-label={`Remove ${file.name}`}
                onClick={() => apply(`Removed ${file.name}`, { dropped: state.dropped.filter((its) => its !== file) })}
              >
                Remove
              </button>
            </div>
          ))}
          <TextField
            label="Measured step"
            value={state.step_time}
            placeholder="such as 6.8 s"
            onChange={(text) =>
              update(
                {
                  step_time: text.trim(),
                  ...(text.trim() && state.dropped.length === 0 ? { against_job: "yes" } : {}),
                },
                "time",
              )
            }
          />
          <Select
            label="The job is"
            value={state.against_job}
            options={[
              ["", "What the files say"],
              ["yes", "That of Ask what if"],
            ]}
            onChange={(against_job) => update({ against_job })}
          />
        </fieldset>
      </Controls>
      {message ? (
        <Answer
          asked={asked}
          wayOut={
            !state.step_time && (
              <p>
                Without a log or traces, type the time under <strong>Measured step</strong>.
              </p>
            )
          }
        >
          {({ view }) =>
            view && (
              <>
                <section class="card diagnosis">
                  <h2 class="verdict">{view.title}</h2>
                  <Blocks blocks={inSections(view.text, "verdict", "notes", "question")} />
                </section>
                <Figures figures={view.figures} />
                <Details title="The diagnosis in full" blocks={inSections(view.text, "details", "assumptions")} />
              </>
            )
          }
        </Answer>
      ) : (
        <section class="card answer">
          <h2 class="verdict">Why is my job slow?</h2>
          <p>
            Drop a log or traces anywhere on the page. With the job's scenario or launch script, their times are set
            beside a prediction. A step time alone gives the suspects, and how to tell them apart.
          </p>
          {drop}
          <p class="hint">The files stay on this computer, and are not part of a link.</p>
        </section>
      )}
    </>
  );
}
