import Combobox from "@github/combobox-nav";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Entry, entryNamed } from "../engine/protocol";
import { type FieldProps, useField } from "./fields";

const plain = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, "");

function found(entries: Entry[], typed: string): [string, Entry[]][] {
  const words = typed.split(/\s+/).map(plain);
  const groups = new Map<string, Entry[]>();
  for (const its of entries) {
    const texts = [its.group, its.title, its.name, its.note, ...its.aliases].map(plain);
    if (words.every((word) => texts.some((text) => text.includes(word))))
      groups.set(its.group, [...(groups.get(its.group) ?? []), its]);
  }
  const byTitle = (a: Entry, b: Entry) => a.title.localeCompare(b.title, "en", { numeric: true });
  const isExact = (its: Entry) => Number([its.name, its.title].map(plain).includes(words.join("")));
  return [...groups]
    .map(([group, list]): [string, Entry[]] => [
      group,
      list.toSorted((a, b) => isExact(b) - isExact(a) || byTitle(a, b)),
    ])
    .sort(
      ([a, first], [b, second]) => Number(second.some(isExact)) - Number(first.some(isExact)) || a.localeCompare(b),
    );
}

/** An entry of the catalog, found by typing any part of its name, its maker's or its hardware's. */
export function Picker({ label, value, problem, entries, onChange }: FieldProps & { entries: Entry[] }) {
  const [ties, frame] = useField(label, problem);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  // Undefined while the list is shut.
  const [typed, setTyped] = useState<string>();
  const isOpen = typed !== undefined;
  useLayoutEffect(() => {
    if (!input.current || !list.current || !isOpen) return;
    const combobox = new Combobox(input.current, list.current, { tabInsertsSuggestions: false });
    combobox.start();
    return () => combobox.stop();
  }, [isOpen]);
  const choose = (name: string) => {
    setTyped(undefined);
    onChange(name);
  };
  const title = entryNamed(entries, value)?.title ?? value;
  const groups = isOpen ? found(entries, typed) : [];
  // The simulator knows more spellings, such as those of Hugging Face, and says so if it does not.
  if (typed?.trim() && groups.length === 0)
    groups.push([
      "Not in the list",
      [{ name: typed.trim(), title: `Try ${typed.trim()}`, group: "", note: "", aliases: [] }],
    ]);
  const first = typed ? groups[0]?.[1][0] : undefined;
  return frame(
    <div class="picker">
      <input
        {...ties}
        ref={input}
        type="text"
        role="combobox"
        aria-expanded={isOpen}
        aria-controls={`${ties.id}-list`}
        autocomplete="off"
        spellcheck={false}
        placeholder={title || "type to find one"}
        value={typed ?? title}
        onFocus={(event) => event.currentTarget.select()}
        onClick={() => setTyped(typed ?? "")}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={({ key }) => {
          if (key === "Enter" && first && !list.current?.querySelector('[aria-selected="true"]')) choose(first.name);
          if (key === "Escape") setTyped(undefined);
          if (key === "ArrowDown") setTyped(typed ?? "");
        }}
      />
      <div
        id={`${ties.id}-list`}
        role="listbox"
        aria-label={`${label}: the choices`}
        hidden={!isOpen}
        tabIndex={-1}
        ref={list}
        onMouseDown={(event) => event.preventDefault()}
      >
        {groups.map(([group, members]) => (
          <div key={group} role="group" aria-label={group || "Any"}>
            <p aria-hidden="true">{group}</p>
            {members.map((its) => (
              <div
                key={its.name}
                id={`${ties.id}-${its.name}`}
                role="option"
                class={its === first ? "first" : ""}
                onClick={() => choose(its.name)}
              >
                {its.title} <span class="hint">{its.note}</span>
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>,
  );
}
