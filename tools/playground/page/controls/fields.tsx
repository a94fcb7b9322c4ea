import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

const TYPING_PAUSE_MS = 500;
const LARGEST_FILE = 1 << 20;

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** An option is a value, or a value and its words. */
export function Select({ label, value, options, onChange }: FieldProps & { options: (string | [string, string])[] }) {
  const id = useId();
  const pairs = options.map((option): [string, string] => (typeof option === "string" ? [option, option] : option));
  if (!pairs.some(([its]) => its === value)) pairs.unshift([value, value || "as in the YAML"]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {pairs.map(([its, words]) => (
          <option key={its} value={its}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

/** What is typed takes effect after a pause, so that half a value is no error. */
export function TextField({ label, value, placeholder, onChange }: FieldProps & { placeholder?: string }) {
  const id = useId();
  const [typed, setTyped] = useState<string>();
  const timer = useRef(0);
  const latest = useRef(onChange);
  latest.current = onChange;
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => setTyped((text) => (text?.trim() === value.trim() ? text : undefined)), [value]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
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
          onChange(text);
        }}
      />
    </div>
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
  onText: (text: string) => void;
}

/** A file that is chosen or dropped. */
export function FileField({ children, look = "drop", onText }: FileProps) {
  const [problem, setProblem] = useState("");
  const read = (file: File | undefined) => {
    if (!file) return;
    if (file.size > LARGEST_FILE) return setProblem(`${file.name} is over 1 MiB. Is it the right file?`);
    // Unlike `file.text()`, it reads UTF-16 too.
    const reader = new FileReader();
    reader.onerror = () => setProblem(`${file.name} cannot be read. Is it a folder?`);
    reader.onload = () => {
      setProblem(reader.result ? "" : `${file.name} is empty.`);
      if (reader.result) onText(reader.result as string);
    };
    reader.readAsText(file);
  };
  return (
    <>
      <label
        class={look}
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault();
          read(event.dataTransfer?.files[0]);
        }}
      >
        <input
          class="unseen"
          type="file"
          onChange={({ currentTarget: input }) => {
            read(input.files?.[0]);
            input.value = "";
          }}
        />
        {children}
      </label>
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}

export function Download({ name, text }: { name: string; text: string }) {
  const save = () => {
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(new Blob([text])),
      download: name,
    });
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return <button onClick={save}>Download {name}</button>;
}
