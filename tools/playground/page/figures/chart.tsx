import { plot, type PlotOptions } from "@observablehq/plot";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { save, svgOf } from "./save";

export const colourOf = (tone: number): string => `var(--tone-${tone})`;

export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export const plainNumber = (value: number): string =>
  value.toLocaleString("en", {
    notation: Math.abs(value) >= 1e5 ? "compact" : "standard",
    maximumSignificantDigits: 6,
  });

export const roundNumber = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** A ref for an element, and its width as it changes. */
export function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    setWidth(element.clientWidth);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

interface ChartProps {
  /** What a screen reader says in its place. */
  label: string;
  /** It is drawn again when one of these, or its width, changes. */
  inputs: unknown[];
  options: (width: number) => PlotOptions;
  /** Gets the datum whose tip is shown. */
  onPick?: (datum: unknown) => void;
}

/** Of two labels that overlap, the one that was drawn first stays. */
function dropCollisions(chart: Element): void {
  const labels = [...chart.querySelectorAll("text")].map((text) => ({ text, box: text.getBoundingClientRect() }));
  const kept: DOMRect[] = [];
  for (const { text, box } of labels) {
    const overlaps = (other: DOMRect) =>
      box.left < other.right + 3 &&
      other.left < box.right + 3 &&
      box.top < other.bottom - 3 &&
      other.top < box.bottom - 3;
    if (kept.some(overlaps)) text.remove();
    else if (box.width > 0) kept.push(box);
  }
}

export function Chart({ label, inputs, options, onPick }: ChartProps) {
  const [ref, width] = useWidth();
  useLayoutEffect(() => {
    if (width === 0) return;
    const chart = plot({ width, style: { fontSize: "12px", fontFamily: "inherit" }, ...options(width) });
    chart.setAttribute("aria-hidden", "true");
    ref.current?.replaceChildren(chart);
    dropCollisions(chart);
  }, [width, ...inputs]);
  const pick = () => {
    const datum = (ref.current?.firstElementChild as { value?: unknown } | null)?.value;
    if (datum) onPick?.(datum);
  };
  return <div class={onPick ? "chart picks" : "chart"} role="img" aria-label={label} ref={ref} onClick={pick} />;
}

export function Legend({ entries }: { entries: { name: string; colour: string }[] }) {
  return (
    <ul class="legend">
      {entries.map(({ name, colour }) => (
        <li key={name}>
          <i style={{ background: colour }} />
          {name}
        </li>
      ))}
    </ul>
  );
}

export function Frame({ title, caption, children }: { title: string; caption: string; children: ComponentChildren }) {
  const figure = useRef<HTMLElement>(null);
  const name = `${title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 60)}.svg`;
  return (
    <figure class="card" ref={figure}>
      <div class="title">
        <h2>{title}</h2>
        <button
          class="quiet"
          aria-label={`Save as SVG: ${title}`}
          onClick={() => figure.current && save(name, svgOf(figure.current, title))}
        >
          Save as SVG
        </button>
      </div>
      {children}
      <figcaption>{withCode(caption)}</figcaption>
    </figure>
  );
}

/** No line ends between a number and its unit. */
const withUnitsKept = (text: string) => text.replace(/(\d) (?=(us|ms|s|min|h|days|GiB)\b)/g, "$1\u00a0");

/** What stands between backquotes is code. */
export const withCode = (text: string): ComponentChildren =>
  text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : withUnitsKept(part)));
