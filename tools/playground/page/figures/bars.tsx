import { gridX, rect, ruleX, text } from "@observablehq/plot";
import { Chart, colourOf, Frame, Legend, plainNumber, shortened } from "./chart";
import type { BarsFigure } from "./types";

const PITCH = 46;

export function Bars({ figure }: { figure: BarsFigure }) {
  const { bars } = figure;
  const pieces = bars.flatMap((bar, row) => {
    let end = 0;
    return bar.slices.map((slice) => ({ ...slice, row, start: end, end: (end += slice.amount) }));
  });
  const limits = bars.flatMap((bar, row) => (bar.limit ? [{ ...bar.limit, row }] : []));
  const longest = Math.max(...pieces.map((piece) => piece.end), ...limits.map((limit) => limit.amount));
  const seen = new Map(pieces.filter((piece) => piece.amount > longest / 400).map((piece) => [piece.name, piece.tone]));
  const heading = (row: number, room: number) => {
    const { name, total } = bars[row] ?? { name: "", total: "" };
    // What is added to a total gives way before the name does.
    const sum = name.length + total.length > room ? total.replace(/ \+.*/, "") : total;
    return name ? `${shortened(name, Math.max(4, room - sum.length))}  ·  ${sum}` : sum;
  };
  const label = bars.map(
    (bar, row) => `${heading(row, 199)}: ${bar.slices.map((its) => `${its.name} ${its.text}`).join("; ")}`,
  );
  return (
    <Frame title={figure.title} caption={figure.caption}>
      <Chart
        label={label.join(". ")}
        inputs={[figure]}
        options={(width) => ({
          height: bars.length * PITCH + 40,
          marginTop: 0,
          marginLeft: 6,
          marginRight: 24,
          marginBottom: 40,
          x: {
            domain: [0, longest],
            label: figure.axis,
            labelAnchor: "center",
            labelOffset: 34,
            labelArrow: "none",
            ticks: width / 90,
            tickFormat: plainNumber,
          },
          y: { domain: [bars.length, 0], axis: null },
          marks: [
            gridX({ ticks: width / 90 }),
            rect(pieces, {
              x1: "start",
              x2: "end",
              y1: (piece: { row: number }) => piece.row + 0.42,
              y2: (piece: { row: number }) => piece.row + 0.9,
              fill: (piece: { tone: number }) => colourOf(piece.tone),
              title: (piece: { name: string; text: string }) => `${piece.name}: ${piece.text}`,
            }),
            ruleX(limits, {
              x: "amount",
              y1: (limit: { row: number }) => limit.row + 0.36,
              y2: (limit: { row: number }) => limit.row + 0.98,
              strokeWidth: 2.5,
              title: "text",
            }),
            text(bars.keys(), {
              x: () => 0,
              y: (row: number) => row + 0.22,
              text: (row: number) => heading(row, Math.floor(width / 7.2) - 5),
              textAnchor: "start",
            }),
          ],
          color: { type: "identity" },
        })}
      />
      <Legend entries={[...seen].map(([name, tone]) => ({ name, colour: colourOf(tone) }))} />
    </Frame>
  );
}
