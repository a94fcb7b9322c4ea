import type { ViewProps } from "../state/address";

/** Every answer uses them, so they are never out of sight. */
export function MeasuredRuns({ state, apply }: ViewProps) {
  return !state.measured ? null : (
    <div class="row">
      <span>Times follow the measured runs in {state.measured_name}.</span>
      <button onClick={() => apply("Left the measured runs out", { measured: "" })}>Leave them out</button>
    </div>
  );
}
