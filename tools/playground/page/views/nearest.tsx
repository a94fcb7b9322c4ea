import type { Result } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { changesIn, edited, valuesOf } from "../state/scenario";

interface NearestProps {
  files: Record<string, string>;
  onChange: (scenario: string) => void;
}

/** For a plan that cannot run: the nearest that can, if there is one. */
export function Nearest({ files, onChange }: NearestProps) {
  const scenario = files["job.yaml"] ?? "";
  const { reply } = useReply<Result>({ arguments: ["simulate", "job.yaml", "--nearest"], files });
  const changes = reply?.answer?.fits ? reply.answer.changes : undefined;
  if (reply?.answer?.fits === false)
    return (
      <p>
        No plan near this one fits. Try a larger machine, or <strong>Get advice</strong>.
      </p>
    );
  if (!changes?.length || !valuesOf(scenario)) return null;
  const step = reply?.view?.summary?.tiles.find((tile) => tile.label === "Step");
  return (
    <div class="nearest">
      <p>
        The nearest plan that can run takes {step?.value} per step. It has{" "}
        {changes.map((change) => (
          <>
            <code>{change}</code>{" "}
          </>
        ))}
      </p>
      <button
        class="primary"
        onClick={(event) => {
          // This button is about to go.
          event.currentTarget.closest("main")?.focus({ preventScroll: true });
          onChange(edited(scenario, changesIn(changes)));
        }}
      >
        Use the nearest plan
      </button>
    </div>
  );
}
