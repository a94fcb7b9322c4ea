import type { ComponentChildren } from "preact";
import { Answer } from "../controls/answer";
import { ChangeButtons, changesAmong } from "../controls/changes";
import { ClusterDrawing } from "../controls/cluster_fields";
import { Editor } from "../controls/editor";
import { Controls } from "../controls/fields";
import { useForm } from "../controls/scenario_fields";
import type { PlanChoice } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { Choice } from "../figures/curves";
import type { ChangeBlock, View } from "../figures/types";
import { Blocks, Details, Figures, Headline, inSections } from "../figures/view";
import { configsOf, measuredFile, onQuestion, type ViewProps } from "../state/address";
import { changesIn, edited, yamlOf } from "../state/scenario";
import { LaunchFiles, Trial } from "./launch";
import { MeasuredRuns } from "./measured";
import { Question } from "./question";

interface PlansProps {
  plans: PlanChoice[];
  shown: PlanChoice;
  choose: (name: string) => void;
}

function PlanButtons({ plans, shown, choose }: PlansProps) {
  return (
    <div class="plans">
      {plans.map((plan) => (
        <button key={plan.name} aria-pressed={plan === shown} onClick={() => choose(plan.name)}>
          <strong>{plan.merit}</strong>
          <span>
            {plan.what} <span class="hint">{plan.where}</span>
          </span>
          <span class="right">{plan.time}</span>
          <span class="right">{plan.cost}</span>
          <span class="hint">{plan.needs}</span>
        </button>
      ))}
    </div>
  );
}

function Plans(props: PlansProps) {
  const others = props.plans.filter((plan) => !plan.merit);
  return props.plans.length < 2 ? null : (
    <section class="card">
      <h2>Choose a plan</h2>
      <PlanButtons {...props} plans={props.plans.filter((plan) => plan.merit)} />
      {others.length > 0 && (
        <details>
          <summary>The other points of the chart</summary>
          <PlanButtons {...props} plans={others} />
        </details>
      )}
    </section>
  );
}

function Advice({
  view,
  plans,
  cluster,
  ...props
}: ViewProps & { view: View; plans: PlanChoice[]; cluster: ComponentChildren }) {
  const { state, update, apply } = props;
  const plan = plans.find((its) => its.name === state.plan) ?? plans[0];
  const changes = (
    <ChangeButtons
      changes={changesAmong(view.text)}
      onChoose={({ words, settings }: ChangeBlock) =>
        apply(words, { question: edited(state.question, changesIn(settings)), plan: "" })
      }
    />
  );
  const assumed = <Blocks blocks={inSections(plan?.text ?? view.text, "question", "assumptions")} />;
  if (!plan)
    return (
      <>
        <section class="card problems no-plan">
          <Blocks blocks={inSections(view.text, "verdict")} />
          {changes}
          <Blocks blocks={inSections(view.text, "notes", "warnings")} />
          {assumed}
        </section>
        {cluster}
        <Figures figures={view.figures} />
        <Details title="All that was tried" blocks={view.details} />
      </>
    );
  const choose = (name: string) => {
    update({ plan: name === plans[0]?.name ? "" : name });
    scrollTo(0, 0);
  };
  const figures = plan.text
    ? [...view.figures.filter((its) => its.kind === "frontier"), ...plan.figures]
    : view.figures;
  return (
    <>
      <Headline
        summary={plan.summary}
        label={plan.text ? `Your choice${plan.merit && `: ${plan.merit}`}` : "Recommended"}
      >
        <Blocks blocks={inSections(plan.text ?? view.text, "warnings", "notes")} />
        <div class="row">
          <button
            onClick={() =>
              apply("The what-if is now about this plan", {
                view: "what-if",
                job: yamlOf(plan.scenario),
                job_aside: "",
              })
            }
          >
            Ask what if about this plan
          </button>
          <button onClick={() => update({ view: "run", step: yamlOf(plan.scenario) })}>See it run</button>
        </div>
      </Headline>
      {cluster}
      <Plans plans={plans} shown={plan} choose={choose} />
      {changesAmong(view.text).length > 0 && (
        <section class="card">
          <h2>Change the question</h2>
          {changes}
        </section>
      )}
      <Choice.Provider value={{ plan: plan.name, choose }}>
        <Figures figures={figures} />
      </Choice.Provider>
      <LaunchFiles plan={plan} {...props} />
      <Trial plan={plan} {...props} />
      <section class="card">
        <h2>What was timed</h2>
        {assumed}
      </section>
      <Details title="All that was tried" blocks={view.details} />
    </>
  );
}

export function AdviceView(props: ViewProps) {
  const { state, update, open } = props;
  const message = onQuestion(state, "advise");
  const asked = useReply<unknown, PlanChoice[]>(message);
  const form = useForm(props, "question", asked.reply?.errors);
  return (
    <>
      <div class="side">
        <Controls title="Change the job, the hardware or the limits">
          <Question form={form} same={asked.reply?.view?.keys ?? {}} {...props} />
        </Controls>
        <Editor
          text={state.question}
          errors={asked.reply?.errors}
          command={message.arguments.join(" ")}
          configs={{ ...configsOf(state, state.question), ...measuredFile(state) }}
          onChange={(question, gesture) => update({ question }, gesture)}
          open={open}
        />
      </div>
      <div class="results">
        <MeasuredRuns {...props} />
        <Answer asked={asked} yaml={state.question} waits>
          {({ view, choices }) =>
            view && <Advice view={view} plans={choices ?? []} cluster={<ClusterDrawing form={form} />} {...props} />
          }
        </Answer>
      </div>
    </>
  );
}
