import { axisY, gridX, rect, text } from "@observablehq/plot";
import { useLayoutEffect, useState } from "preact/hooks";
import { Chart, colourOf, Legend, plainNumber, roundNumber, useWidth } from "./chart";
import type { Span, StepFigure } from "./types";

const RIGHT = 24;
const BOTTOM = 40;
const MOST_ZOOM = 1e5;

type Range = [from: number, to: number];

interface Piece {
  row: number;
  start: number;
  end: number;
  longest: Span;
}

/** The spans in view. Those too thin to see are drawn as one of their total length, in the colour of the longest. */
function piecesOf(figure: StepFigure, [from, to]: Range, pixels: number): Piece[] {
  const pixel = (to - from) / pixels;
  return figure.rows.flatMap(({ spans }, row) => {
    const pieces: Piece[] = [];
    for (const span of spans) {
      if (span[1] <= from || span[0] >= to) continue;
      const [start, end] = [Math.max(span[0], from), Math.min(span[1], to)];
      const last = pieces.at(-1);
      if (last && end - last.start < 1.5 * pixel) {
        last.end += end - start;
        if (end - start > last.longest[1] - last.longest[0]) last.longest = span;
      } else {
        pieces.push({ row, start, end, longest: span });
      }
    }
    // A hairline tells two passes apart.
    return pieces.map((piece) =>
      piece.end - piece.start > 5 * pixel ? { ...piece, end: piece.end - 0.7 * pixel } : piece,
    );
  });
}

export function Timeline({ figure, time }: { figure: StepFigure; time: number | null }) {
  const [ref, width] = useWidth();
  // As shares of the step, so that the view survives another answer.
  const [[low, high], setShown] = useState<Range>([0, 1]);
  const [drag, setDrag] = useState<Range | null>(null);
  const shown: Range = [low * figure.length, high * figure.length];
  const hasStages = figure.rows.some((row) => row.device !== figure.rows[0]?.device);
  const nameOf = (index: number) => {
    const { device, stream } = figure.rows[index] ?? { device: "", stream: "" };
    return hasStages && stream === "compute" ? device : stream;
  };
  const left = Math.min(140, 16 + 6.8 * Math.max(...figure.rows.map((_, index) => nameOf(index).length)));
  const pixels = Math.max(1, width - left - RIGHT);
  const show = (from: number, share: number) => {
    const size = Math.min(1, Math.max(share, 1 / MOST_ZOOM));
    const start = Math.min(Math.max(from, 0), 1 - size);
    setShown([start, start + size]);
  };
  const size = high - low;
  const zoom = (factor: number, about = 0.5) => show(low + about * (size - size / factor), size / factor);
  const shareAt = (event: MouseEvent) =>
    Math.min(1, Math.max(0, (event.clientX - (ref.current?.getBoundingClientRect().left ?? 0) - left) / pixels));
  const endDrag = () => {
    if (drag && Math.abs(drag[1] - drag[0]) * pixels > 6)
      show(low + Math.min(...drag) * size, Math.abs(drag[1] - drag[0]) * size);
    setDrag(null);
  };
  const playhead = time === null ? -1 : (time / figure.length - low) / size;
  useLayoutEffect(() => {
    if (time !== null && (playhead < 0 || playhead > 1)) show(time / figure.length - 0.1 * size, size);
  }, [time, size]);
  const bubbles = figure.rows
    .flatMap((its, row) =>
      (its.bubbles ?? []).map(([start, end]) => ({
        row,
        start: Math.max(start, shown[0]),
        end: Math.min(end, shown[1]),
      })),
    )
    .filter((its) => its.end > its.start);
  const isRoomy = (its: { start: number; end: number }) =>
    ((its.end - its.start) / (shown[1] - shown[0])) * pixels > 46;
  const band = {
    x1: "start",
    x2: "end",
    y1: (its: { row: number }) => its.row + 0.1,
    y2: (its: { row: number }) => its.row + 0.9,
  };
  return (
    <div class="timeline">
      <div class="row">
        <button onClick={() => zoom(2)}>Zoom in</button>
        <button onClick={() => zoom(0.5)} aria-disabled={size === 1}>
          Zoom out
        </button>
        {size < 1 ? (
          <input
            type="range"
            aria-label="Scroll the timeline"
            min={0}
            max={1 - size}
            step={Math.min(size / 10, 1 - size)}
            value={low}
            onInput={(event) => show(event.currentTarget.valueAsNumber, size)}
          />
        ) : (
          <span class="hint">or drag across it</span>
        )}
      </div>
      <div
        class="zoomable"
        ref={ref}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([shareAt(event), shareAt(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], shareAt(event)])}
        onPointerUp={endDrag}
        onPointerCancel={() => setDrag(null)}
        onDblClick={() => show(0, 1)}
        onWheel={(event) => {
          if (!event.ctrlKey) return;
          event.preventDefault();
          zoom(Math.exp(-event.deltaY / 200), shareAt(event));
        }}
      >
        <Chart
          label={`Timeline from ${roundNumber(shown[0])} to ${roundNumber(shown[1])} ${figure.unit}, with ${figure.legend.map((its) => its.name).join(", ")}`}
          inputs={[figure, low, high, left, pixels]}
          options={() => ({
            height: figure.rows.length * Math.max(20, Math.min(52, 220 / figure.rows.length)) + BOTTOM,
            marginTop: 0,
            marginLeft: left,
            marginRight: RIGHT,
            marginBottom: BOTTOM,
            x: {
              domain: shown,
              label: `${figure.unit} into the step`,
              labelAnchor: "center",
              labelOffset: 34,
              labelArrow: "none",
              ticks: pixels / 80,
              tickFormat: plainNumber,
            },
            y: { domain: [figure.rows.length, 0] },
            color: { type: "identity" },
            marks: [
              gridX({ ticks: pixels / 80 }),
              axisY(
                figure.rows.map((_, index) => index + 0.5),
                {
                  tickSize: 0,
                  text: (place: number) => nameOf(place - 0.5),
                },
              ),
              rect(bubbles, {
                ...band,
                fill: () => "var(--bubble)",
                title: () => "bubble: this stage waits for another",
              }),
              text(bubbles.filter(isRoomy), {
                x: (its: Piece) => (its.start + its.end) / 2,
                y: (its: Piece) => its.row + 0.5,
                text: () => "bubble",
              }),
              rect(piecesOf(figure, shown, pixels), {
                ...band,
                fill: (piece: Piece) => colourOf(piece.longest[2]),
                title: ({ longest }: Piece) =>
                  `${longest[3]}: from ${plainNumber(longest[0])} to ${plainNumber(longest[1])} ${figure.unit}`,
              }),
            ],
          })}
        />
        {drag && (
          <div
            class="brush"
            style={{
              left: `${left + Math.min(...drag) * pixels}px`,
              width: `${Math.abs(drag[1] - drag[0]) * pixels}px`,
            }}
          />
        )}
        {playhead >= 0 && playhead <= 1 && <div class="playhead" style={{ left: `${left + playhead * pixels}px` }} />}
      </div>
      <Legend
        entries={[
          ...figure.legend.map(({ name, tone }) => ({ name, colour: colourOf(tone) })),
          ...(figure.rows.some((row) => row.bubbles?.length) ? [{ name: "bubble", colour: "var(--bubble)" }] : []),
        ]}
      />
    </div>
  );
}
