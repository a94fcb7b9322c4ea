import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { withCode } from "../figures/chart";
import { save } from "../figures/save";

const TYPING_PAUSE_MS = 500;

export interface FieldProps {
  label: string;
  value: string;
  /** What the simulator has against the value. */
  problem?: string;
  onChange: (value: string) => void;
}

/** The attributes that tie an input to its label and its problem, and the frame around it. */
export function useField(label: string, problem: string | undefined) {
  const id = useId();
  const frame = (input: ComponentChildren) => (
    <div class="field">
      <label for={id}>{label}</label>
      {input}
      {problem && (
        <p class="problem" id={`${id}-problem`}>
          {withCode(problem)}
        </p>
      )}
    </div>
  );
  return [{ id, "aria-invalid": !!problem, "aria-describedby": problem ? `${id}-problem` : undefined }, frame] as const;
}

/** An option is a value, or a value and its words. */
export function Select({
  label,
  value,
  problem,
  options,
  disabled,
  onChange,
}: FieldProps & { options: (string | [string, string])[]; disabled?: boolean }) {
  const [ties, frame] = useField(label, problem);
  const pairs = options.map((option): [string, string] => (typeof option === "string" ? [option, option] : option));
  if (!pairs.some(([its]) => its === value)) pairs.unshift([value, value || "as in the YAML"]);
  return frame(
    <select {...ties} disabled={disabled} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {pairs.map(([its, words]) => (
        <option key={its} value={its}>
          {words}
        </option>
      ))}
    </select>,
  );
}

/** What is typed takes effect after a pause, so that half a value is no error. */
export function TextField({ label, value, problem, placeholder, onChange }: FieldProps & { placeholder?: string }) {
  const [ties, frame] = useField(label, problem);
  const [typed, setTyped] = useState<string>();
  const timer = useRef(0);
  const latest = useRef(onChange);
  latest.current = onChange;
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => setTyped((text) => (text?.trim() === value.trim() ? text : undefined)), [value]);
  return frame(
    <input
      {...ties}
      type="text"
      autocomplete="off"
      spellcheck={false}
      placeholder={placeholder}
      value={typed ?? value}
      onInput={({ currentTarget: { value: text } }) => {
        setTyped(text);
        clearTimeout(timer.current);
        timer.current = setTimeout(() => latest.current(text), TYPING_PAUSE_MS);
      }}
      onChange={({ currentTarget: { value: text } }) => {
        clearTimeout(timer.current);
        // A field that is taken off the page reports its text once more.
        if (text.trim() !== value.trim()) onChange(text);
      }}
    />,
  );
}

export const exactNumber = (value: number): string => value.toLocaleString("en", { maximumFractionDigits: 6 });

/** The powers of two from `least` to `most`. */
export const doublings = (least: number, most: number): number[] =>
  Array.from({ length: Math.floor(Math.log2(most / least)) + 1 }, (_, power) => least * 2 ** power);

interface SliderProps {
  label: string;
  /** It need not be one of the stops. */
  value: number;
  words: string;
  stops: number[];
  onChange: (value: number) => void;
}

export function Slider({ label, value, words, stops, onChange }: SliderProps) {
  const id = useId();
  const place = Math.max(
    0,
    stops.findLastIndex((stop) => stop <= value),
  );
  return (
    <div class="field slider">
      <label for={id}>{label}</label>
      <span aria-hidden="true">{words}</span>
      <input
        id={id}
        type="range"
        min={0}
        max={stops.length - 1}
        value={place}
        aria-valuetext={words}
        onInput={(event) => onChange(stops[event.currentTarget.valueAsNumber] ?? value)}
      />
    </div>
  );
}

interface FileProps {
  children: ComponentChildren;
  look?: "drop" | "button";
  open: (files: File[]) => void;
}

/** Dropping is the whole page's. */
export function FileField({ children, look = "drop", open }: FileProps) {
  return (
    <label class={look}>
      <input
        class="unseen"
        type="file"
        multiple
        onChange={({ currentTarget: input }) => {
          open([...(input.files ?? [])]);
          input.value = "";
        }}
      />
      {children}
    </label>
  );
}

export function Download({ name, text }: { name: string; text: string }) {
  return <button onClick={() => save(name, text)}>Download {name}</button>;
}

const NARROW = matchMedia("(max-width: 860px)");

/** On a narrow screen they are folded, so that the answer comes first. */
export function Controls({ title, children }: { title: string; children: ComponentChildren }) {
  const details = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    const fit = () => details.current?.toggleAttribute("open", !NARROW.matches);
    fit();
    NARROW.addEventListener("change", fit);
    return () => NARROW.removeEventListener("change", fit);
  }, []);
  return (
    <details class="card controls" ref={details}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}
