import { withCode } from "../figures/chart";
import type { Block, ChangeBlock } from "../figures/types";

export const changesAmong = (blocks: Block[] = []): ChangeBlock[] => blocks.filter((block) => block.kind === "change");

/** Remedies and suggestions, each with what it would give. */
export function ChangeButtons({
  changes,
  onChoose,
}: {
  changes: ChangeBlock[];
  onChoose: (change: ChangeBlock) => void;
}) {
  return changes.length === 0 ? null : (
    <ul class="changes">
      {changes.map((change) => (
        <li key={change.words}>
          <button onClick={() => onChoose(change)}>{change.words}</button>
          <span class="hint">{withCode(change.outcome)}.</span>
        </li>
      ))}
    </ul>
  );
}
