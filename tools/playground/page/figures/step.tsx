import { useEffect, useState } from "preact/hooks";
import { Frame, roundNumber } from "./chart";
import { ClusterPicture } from "./cluster";
import { Timeline } from "./timeline";
import type { StepFigure } from "./types";

/** However long the step is. */
const PLAYING_MS = 9000;

export function Step({ figure }: { figure: StepFigure }) {
  // How much of the step has been played; null shows it as a whole.
  const [share, setShare] = useState<number | null>(null);
  const [isPlaying, setPlaying] = useState(false);
  useEffect(() => {
    if (!isPlaying) return;
    const start = performance.now() - (share ?? 0) * PLAYING_MS;
    let frame = requestAnimationFrame(function advance() {
      setShare(((performance.now() - start) / PLAYING_MS) % 1);
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying]);
  const stopAt = (place: number | null) => {
    setPlaying(false);
    setShare(place);
  };
  const time = share === null ? null : share * figure.length;
  const when = time === null ? "the whole step" : `${roundNumber(time)} ${figure.unit}`;
  return (
    <Frame title={figure.title} caption={figure.caption}>
      <div class="row player">
        <button class="primary" onClick={() => setPlaying(!isPlaying)}>
          {isPlaying ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          aria-label="Time in the step"
          aria-valuetext={when}
          min={0}
          max={1}
          step={0.002}
          value={share ?? 0}
          onInput={(event) => stopAt(event.currentTarget.valueAsNumber)}
        />
        <span class="when">{when}</span>
        <button onClick={() => stopAt(null)} aria-disabled={share === null}>
          Show averages
        </button>
      </div>
      <div class={figure.cluster ? "step" : ""}>
        {figure.cluster && <ClusterPicture cluster={figure.cluster} figure={figure} time={time} />}
        <Timeline figure={figure} time={time} />
      </div>
    </Frame>
  );
}
