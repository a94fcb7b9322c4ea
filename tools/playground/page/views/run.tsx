import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { useReply } from "../engine/use_reply";
import { Details, Figures, Headline } from "../figures/view";
import { configsOf, filesWith, type ViewProps } from "../state/address";
import { STEPS } from "../state/examples";
import { Nearest } from "./nearest";

export function RunView({ state, update }: ViewProps) {
  const scenario = state.step || state.job;
  const files = filesWith(state, scenario);
  const asked = useReply({ arguments: ["simulate", "job.yaml"], files, timelines: true });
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
      </div>
      <Answer asked={asked} wayOut={<Nearest files={files} onChange={change} />}>
        {({ view }) =>
          view && (
            <>
              <Figures figures={view.figures.filter((figure) => figure.kind === "step")} />
              {view.summary && <Headline summary={view.summary} label="The plan" />}
              <Figures figures={view.figures.filter((figure) => figure.kind !== "step")} />
              <Details title="The plan in full" blocks={view.text} />
            </>
          )
        }
      </Answer>
      <Editor
        text={scenario}
        errors={asked.reply?.errors}
        command="simulate job.yaml --html step.html"
        configs={configsOf(state, scenario)}
        onChange={change}
      />
    </>
  );
}
