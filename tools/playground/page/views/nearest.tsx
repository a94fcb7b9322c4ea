import { ChangeButtons, changesAmong } from "../controls/changes";
import type { Result } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import type { ChangeBlock } from "../figures/types";
import { messageOn, type ViewProps } from "../state/address";
import { changesIn, edited, hasKey, valuesOf } from "../state/scenario";

interface RemediesProps extends ViewProps {
  which: "job" | "step";
  /** Those of the answer itself. */
  remedies?: ChangeBlock[];
}

/** For a plan that cannot run or does not fit: what would. */
export function Remedies({ state, apply, which, remedies = [] }: RemediesProps) {
  const yaml = state[which];
  const { reply } = useReply<Result>(remedies.length > 0 ? undefined : messageOn(state, "simulate", yaml, "--nearest"));
  if (reply?.answer?.fits === false)
    return (
      <p>
        No plan near this one fits. Try a larger machine, or <strong>Get advice</strong>.
      </p>
    );
  const choose = ({ words, settings, scenario }: ChangeBlock) => {
    // A `strategy` that is written is run as it is, so one that was searched for has to be written whole.
    const isWhole = !hasKey(valuesOf(yaml), "strategy") && settings.some((its) => its.startsWith("strategy."));
    const whole = isWhole ? { "workload.software": scenario.workload.software, strategy: scenario.strategy } : {};
    apply(words, { [which]: edited(edited(yaml, changesIn(settings)), whole) });
  };
  return valuesOf(yaml) ? (
    <ChangeButtons changes={[...remedies, ...changesAmong(reply?.view?.text)]} onChoose={choose} />
  ) : null;
}
