import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { useReply } from "../engine/use_reply";
import { Details, Figures, Headline } from "../figures/view";
import { configsOf, measuredFile, messageOn, type ViewProps } from "../state/address";
import { STEPS } from "../state/examples";
import { MeasuredRuns } from "./measured";
import { Remedies } from "./nearest";

export function RunView(props: ViewProps) {
  const { state, update, open } = props;
  const scenario = state.step || state.job;
  const message = messageOn(state, "simulate", scenario);
  const asked = useReply({ ...message, timelines: true });
  // An emptied editor must not turn into the what-if.
  const change = (text: string, gesture?: string) =>
    update(state.step ? { step: text || "\n" } : { job: text }, gesture);
  return (
    <>
      <div class="row choices" role="group" aria-label="Scenario">
        {[...Object.entries(STEPS), ["Your what-if", ""]].map(([name, step]) => (
          <button key={name} class="chip" aria-pressed={state.step === step} onClick={() => update({ step })}>
            {name}
          </button>
        ))}
        <MeasuredRuns {...props} />
      </div>
      <Answer asked={asked} wayOut={<Remedies which={state.step ? "step" : "job"} {...props} />}>
        {({ view }) =>
          view && (
            <>
              {view.summary && <Headline summary={view.summary} label="The plan" />}
              <Figures figures={view.figures.filter((figure) => figure.kind === "step")} />
              <Figures figures={view.figures.filter((figure) => figure.kind !== "step")} />
              <Details title="The plan in full" blocks={view.text} />
            </>
          )
        }
      </Answer>
      <Editor
        text={scenario}
        errors={asked.reply?.errors}
        command={`${message.arguments.join(" ")} --html step.html`}
        configs={{ ...configsOf(state, scenario), ...measuredFile(state) }}
        onChange={change}
        open={open}
      />
    </>
  );
}
