import { axisX, axisY, dot, line, ruleX, ruleY, text, type ScaleOptions } from "@observablehq/plot";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Chart, colourOf, Frame, Legend, plainNumber, shortened } from "./chart";
import type { CurveFigure, FrontierFigure, FrontierPoint } from "./types";

const SERIES_TONES = [0, 4, 2, 3, 7, 5, 6, 8];
export const optionColour = (place: number): string => colourOf(SERIES_TONES[place % SERIES_TONES.length] ?? 0);

/** For each option that is compared, the place whose colour it has, where that is not its index. */
export const Places = createContext<number[]>([]);
/** The plan that is shown, where a click on a point chooses one. */
export const Choice = createContext<{ plan: string; choose: (plan: string) => void } | null>(null);

const ROLES = {
  recommended: { name: "recommended", colour: "var(--accent)" },
  alternative: { name: "alternatives", colour: colourOf(3) },
  other: { name: "other plans", colour: colourOf(10) },
};

/** Logarithmic where the values lie far apart, and else from zero. */
function scale(values: number[], count: number): ScaleOptions & { ticks: number | number[] } {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const common = { grid: true, axis: null, inset: 14 };
  if (least <= 0 || most < 12 * least) return { ...common, zero: true, nice: true, ticks: count };
  const round = (steps: number[]) =>
    Array.from({ length: 40 }, (_, power) => steps.map((step) => step * 10 ** (power - 20)))
      .flat()
      .filter((value) => value >= least / 1.05 && value <= most * 1.05);
  return {
    ...common,
    type: "log",
    ticks:
      [
        [1, 2, 5],
        [1, 3],
      ]
        .map(round)
        .find((list) => list.length <= count + 1) ?? round([1]),
  };
}

/** How far along such a scale a value lies, from 0 to 1. */
function along({ type }: ScaleOptions, values: number[]): (value: number) => number {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (type === "log" ? Math.log(value / least) / Math.log(most / least) : value / most);
}

/** Plot's own would leave some ticks of a logarithmic scale without their label. */
const axes = (figure: { x: string; y: string }, x: ScaleOptions, y: ScaleOptions, prefix = "") => [
  axisX({
    ticks: x.ticks,
    text: plainNumber,
    label: shortened(figure.x, 50),
    labelAnchor: "center",
    labelOffset: 34,
    labelArrow: "none",
  }),
  axisY({ ticks: y.ticks, text: (value: number) => prefix + plainNumber(value), label: figure.y, labelArrow: "none" }),
];

const FRAME = {
  height: 290,
  marginLeft: 62,
  marginRight: 24,
  marginTop: 28,
  marginBottom: 40,
  color: { type: "identity" },
} as const;

export function Frontier({ figure }: { figure: FrontierFigure }) {
  const choice = useContext(Choice);
  const points = figure.points.toReversed();
  const times = points.flatMap((point) => [point.low, point.high]);
  const costs = points.map((point) => point.cost);
  const [x, y] = [scale(times, 6), scale(costs, 5)];
  const [alongX, alongY] = [along(x, times), along(y, costs)];
  const across = (point: FrontierPoint) => alongX(point.time);
  const up = (point: FrontierPoint) => alongY(point.cost);
  /** How many points a label would cover above its own, for a `side` of 1, or below it. */
  const covered = (point: FrontierPoint, side: number) =>
    points.filter(
      (its) => Math.abs(across(its) - across(point)) < 0.2 && Math.abs((up(its) - up(point)) * side - 0.1) < 0.06,
    ).length;
  const isChosen = (point: FrontierPoint) => point.plan === choice?.plan;
  const named = [
    ...figure.points.filter(isChosen),
    ...figure.points.filter((its) => its.role !== "other" && !isChosen(its)),
  ];
  const label = (point: FrontierPoint) =>
    text([point], {
      x: "time",
      y: "cost",
      text: () => shortened(point.name, 20),
      textAnchor: across(point) < 0.2 ? "start" : across(point) > 0.8 ? "end" : "middle",
      dx: across(point) < 0.2 ? -12 : across(point) > 0.8 ? 12 : 0,
      dy: covered(point, -1) < covered(point, 1) ? 20 : -18,
      fill: "currentColor",
      stroke: "var(--card)",
    });
  return (
    <Frame title={figure.title} caption={figure.caption + (choice ? " Click a point to choose its plan." : "")}>
      <Chart
        onPick={choice ? (point) => choice.choose((point as FrontierPoint).plan) : undefined}
        label={figure.points
          .filter((point) => point.role !== "other")
          .map((point) => point.text)
          .join(". ")}
        inputs={[figure, choice?.plan]}
        options={() => ({
          ...FRAME,
          x,
          y,
          marks: [
            axes(figure, x, y, "$"),
            ruleY(points, { y: "cost", x1: "low", x2: "high", strokeOpacity: 0.25 }),
            dot(points, {
              x: "time",
              y: "cost",
              r: (point: FrontierPoint) => ({ recommended: 8, alternative: 5.5, other: 3.5 })[point.role],
              fill: (point: FrontierPoint) => ROLES[point.role].colour,
              stroke: "var(--card)",
              sort: null,
              title: "text",
              tip: true,
            }),
            dot(points.filter(isChosen), { x: "time", y: "cost", r: 11, stroke: "currentColor", strokeWidth: 2 }),
            named.map(label),
          ],
          r: { type: "identity" },
        })}
      />
      <Legend entries={[...new Set(figure.points.map((point) => ROLES[point.role]))]} />
    </Frame>
  );
}

export function Curve({ figure }: { figure: CurveFigure }) {
  const { points, mark } = figure;
  const places = useContext(Places);
  const colour = ({ option }: { option: number }) => optionColour(places[option] ?? option);
  const series = [...new Map(points.map((point) => [point.series, point])).values()].sort(
    (a, b) => a.option - b.option,
  );
  const marks = mark ? [mark] : [];
  const x = scale(
    points.map((point) => point.x),
    5,
  );
  const y = scale(
    points.map((point) => point.y),
    5,
  );
  return (
    <Frame title={figure.title} caption={figure.caption}>
      <Chart
        label={points.map((point) => point.text).join(". ")}
        inputs={[figure, places.join()]}
        options={() => ({
          ...FRAME,
          x,
          y,
          marks: [
            axes(figure, x, y),
            ruleX(marks, { x: "x", strokeDasharray: "4 4" }),
            text(marks, {
              x: "x",
              text: "text",
              frameAnchor: "bottom",
              dy: -6,
              fontWeight: 600,
              fill: "currentColor",
              stroke: "var(--card)",
              strokeWidth: 6,
            }),
            line(points, { x: "x", y: "y", z: "series", stroke: colour, strokeWidth: 2.5 }),
            dot(points, { x: "x", y: "y", r: 4, fill: colour, title: "text", tip: true }),
          ],
        })}
      />
      {series.length > 1 && <Legend entries={series.map((its) => ({ name: its.series, colour: colour(its) }))} />}
    </Frame>
  );
}
