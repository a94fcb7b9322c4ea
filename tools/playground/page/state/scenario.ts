// The controls read and edit the scenario's YAML, and keep its comments.
import { isMap, parse, parseDocument, stringify } from "yaml";

/** Dotted keys with their new values. `undefined` removes a key. */
export type Changes = Record<string, unknown>;

/** The key that a bare value stands for, where a map may stand in its place. */
const SHORT_FOR: Record<string, string> = { model: "base", machine: "base", tpu: "base", finetune: "method" };

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined where the text is no YAML map. The simulator says why. */
export function valuesOf(yaml: string): Record<string, unknown> | undefined {
  try {
    const values: unknown = parse(yaml, { merge: true, logLevel: "error" }) ?? {};
    return isRecord(values) ? values : undefined;
  } catch {
    return undefined;
  }
}

function valueAt(values: unknown, path: string[]): unknown {
  return path.reduce((value: unknown, key, depth) => {
    if (isRecord(value)) return Object.hasOwn(value, key) ? value[key] : undefined;
    return SHORT_FOR[path[depth - 1] ?? ""] === key ? value : undefined;
  }, values);
}

/** Empty for a key that is absent or holds a map. */
export function textAt(values: unknown, key: string): string {
  const value = valueAt(values, key.split("."));
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export const hasKey = (values: unknown, key: string): boolean => (valueAt(values, key.split(".")) ?? null) !== null;

export function edited(yaml: string, changes: Changes): string {
  const document = parseDocument(yaml, { merge: true });
  if (!isMap(document.contents)) document.contents = null;
  for (const [key, value] of Object.entries(changes)) {
    const path = key.split(".");
    const values: unknown = document.toJS();
    if (value === undefined && !hasKey(values, key)) continue;
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (document.contents && isMap(document.getIn(parent))) continue;
      // An alias or a merged key is written out, and a bare name becomes a map.
      const held = valueAt(values, parent);
      const short = SHORT_FOR[parent.at(-1) ?? ""];
      document.setIn(parent, document.createNode(isRecord(held) ? held : short && held ? { [short]: held } : {}));
    }
    if (value === undefined) document.deleteIn(path);
    else document.setIn(path, typeof value === "object" ? document.createNode(value) : value);
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

/** What was typed into a field: nothing, a whole number, or text. */
export const typedValue = (text: string): string | number | undefined =>
  /^[1-9]\d{0,14}$/.test(text.trim()) ? Number(text) : text.trim() || undefined;

/** From settings as `--set` takes them. */
export function changesIn(settings: string[]): Changes {
  const entries = settings.map((setting) => {
    const equals = setting.indexOf("=");
    return [setting.slice(0, equals), parse(setting.slice(equals + 1)) ?? undefined] as [string, unknown];
  });
  return Object.fromEntries(entries);
}

export const yamlOf = (scenario: unknown): string => stringify(scenario, { lineWidth: 0 });
