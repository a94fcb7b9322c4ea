// What one takes away from advice: the files that launch a plan, and a trial.
import { strToU8, zipSync } from "fflate";
import { useState } from "preact/hooks";
import { Answer } from "../controls/answer";
import { Download, FileField } from "../controls/fields";
import type { Message, PlanChoice } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { save } from "../figures/save";
import { Blocks, inSections } from "../figures/view";
import { messageOn, onQuestion, type State, type ViewProps } from "../state/address";
import { hasKey, valueAt, valuesOf, yamlOf } from "../state/scenario";

/** The recommended plan is exported from the question, as in a shell. Another goes with the question's limits. */
function exportOf(state: State, plan: PlanChoice, target: string): Message {
  const values = valuesOf(state.question);
  const isDescribed = hasKey(values, "cluster") && hasKey(values, "strategy");
  if (!plan.text) return onQuestion(state, "export", `--to=${target}`, ...(isDescribed ? ["--search"] : []));
  const limits = { budget: valueAt(values, "limits.budget"), deadline: valueAt(values, "limits.deadline") };
  return messageOn(state, "export", yamlOf({ ...plan.scenario, limits }), `--to=${target}`);
}

export function LaunchFiles({ plan, state, update }: ViewProps & { plan: PlanChoice }) {
  const target = plan.runs_with.find((its) => its === state.target) ?? plan.runs_with[0];
  const asked = useReply<{ file_name: string; text: string | null }>(
    target ? exportOf(state, plan, target) : undefined,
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
        {({ answer, view }) => (
          <>
            {view?.summary && answer?.text && (
              <p>
                <strong>{view.summary.hardware}.</strong>{" "}
                {view.summary.tiles.map((tile) => `${tile.label}: ${tile.value}.`).join(" ")}
              </p>
            )}
            <Blocks blocks={inSections(view?.text ?? [], "warnings", "notes")} />
            {answer?.text && (
              <>
                <div class="row">
                  <Download name={answer.file_name} text={answer.text} />
                </div>
                <details>
                  <summary>Read {answer.file_name}</summary>
                  <pre tabIndex={0}>{answer.text}</pre>
                </details>
              </>
            )}
          </>
        )}
      </Answer>
    </section>
  );
}

export function Trial({ plan, state, open }: ViewProps & { plan: PlanChoice }) {
  const [isWanted, want] = useState(false);
  const { workload, cluster } = plan.scenario;
  const message = plan.text
    ? messageOn(state, "trial", yamlOf({ workload, cluster }), "-o", "trial")
    : onQuestion(state, "trial", "-o", "trial");
  const asked = useReply<unknown, Record<string, string>>(isWanted ? message : undefined);
  const zipped = (files: Record<string, string>) =>
    zipSync({ trial: Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])) });
  return (
    <section class="card trial">
      <h2>Check it before the long run</h2>
      <p class="hint">
        A trial runs the best plans on this hardware for a few steps each, with no data. Its results then correct this
        advice.
      </p>
      {isWanted && (
        <Answer asked={asked} waits>
          {({ view, choices }) => (
            <>
              <Blocks blocks={inSections(view?.text ?? [], "details")} />
              {choices && Object.keys(choices).length > 0 && (
                <div class="row">
                  <button class="primary" onClick={() => save("trial.zip", zipped(choices))}>
                    Download trial.zip
                  </button>
                </div>
              )}
            </>
          )}
        </Answer>
      )}
      {!isWanted && <button onClick={() => want(true)}>Prepare a trial</button>}
      <FileField open={open}>
        Drop the trial's <code>results.jsonl</code>
      </FileField>
    </section>
  );
}
