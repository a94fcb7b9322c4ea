import Combobox from "@github/combobox-nav";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Entry } from "../engine/protocol";
import { type FieldProps, useField } from "./fields";

const plain = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, "");

export const entryNamed = <Its extends Entry>(entries: Its[], name: string): Its | undefined =>
  entries.find((its) => [its.name, ...its.aliases].some((each) => each.toLowerCase() === name.toLowerCase()));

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
  const keys = useRef<Combobox>(null);
  // Undefined while the list is shut.
  const [typed, setTyped] = useState<string>();
  const isOpen = typed !== undefined;
  useLayoutEffect(() => {
    if (!input.current || !list.current || !isOpen) return;
    const combobox = (keys.current = new Combobox(input.current, list.current, { tabInsertsSuggestions: false }));
    combobox.start();
    return () => combobox.destroy();
  }, [isOpen]);
  useLayoutEffect(() => {
    keys.current?.clearSelection();
    if (typed) keys.current?.navigate(1);
  }, [typed]);
  const title = entryNamed(entries, value)?.title ?? value;
  const groups = isOpen ? found(entries, typed) : [];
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
                onClick={() => {
                  setTyped(undefined);
                  onChange(its.name);
                }}
              >
                {its.title} <span class="hint">{its.note}</span>
              </div>
            ))}
          </div>
        ))}
        {isOpen && groups.length === 0 && <p>Nothing in the catalog has that name.</p>}
      </div>
    </div>,
  );
}
