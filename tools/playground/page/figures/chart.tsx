import { plot, type PlotOptions } from "@observablehq/plot";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const colourOf = (tone: number): string => `var(--tone-${tone})`;

export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export const plainNumber = (value: number): string =>
  value.toLocaleString("en", {
    notation: Math.abs(value) >= 1e5 ? "compact" : "standard",
    maximumSignificantDigits: 6,
  });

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
}

export function Chart({ label, inputs, options }: ChartProps) {
  const [ref, width] = useWidth();
  useLayoutEffect(() => {
    if (width === 0) return;
    const chart = plot({ width, style: { fontSize: "12px", fontFamily: "inherit" }, ...options(width) });
    chart.setAttribute("aria-hidden", "true");
    ref.current?.replaceChildren(chart);
  }, [width, ...inputs]);
  return <div class="chart" role="img" aria-label={label} ref={ref} />;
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
  return (
    <figure class="card">
      <h2>{title}</h2>
      {children}
      <figcaption>{withCode(caption)}</figcaption>
    </figure>
  );
}

/** What stands between backquotes is code. */
export const withCode = (text: string): ComponentChildren =>
  text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
