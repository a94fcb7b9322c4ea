// The controls read and edit the scenario's YAML, and keep its comments.
import { isCollection, isMap, isNode, isScalar, isSeq, parse, parseDocument, stringify } from "yaml";

/** Dotted keys with their new values. `undefined` removes a key. */
export type Changes = Record<string, unknown>;

/** The key that a bare value stands for, where a map may stand in its place. */
const SHORT_FOR: Record<string, string> = { model: "base", machine: "base", tpu: "base", finetune: "method" };

export const isRecord = (value: unknown): value is Record<string, unknown> =>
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

function valueIn(values: unknown, path: string[]): unknown {
  return path.reduce((value: unknown, key, depth): unknown => {
    if (Array.isArray(value)) return value[Number(key)];
    if (isRecord(value)) return Object.hasOwn(value, key) ? value[key] : undefined;
    return SHORT_FOR[path[depth - 1] ?? ""] === key ? value : undefined;
  }, values);
}

export const valueAt = (values: unknown, key: string): unknown => valueIn(values, key.split("."));

/** Empty for a key that is absent or holds a map. */
export function textAt(values: unknown, key: string): string {
  const value = valueAt(values, key);
  if (Array.isArray(value) && !value.some(isRecord)) return value.join(", ");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export const hasKey = (values: unknown, key: string): boolean => (valueAt(values, key) ?? null) !== null;

export function edited(yaml: string, changes: Changes): string {
  try {
    return editedInPlace(yaml, changes);
  } catch {
    // An alias has lost its anchor, so all are written out first.
    return editedInPlace(yamlOf(valuesOf(yaml)), changes);
  }
}

function editedInPlace(yaml: string, changes: Changes): string {
  const document = parseDocument(yaml, { merge: true });
  if (!isMap(document.contents)) document.contents = null;
  for (const [key, value] of Object.entries(changes)) {
    const path = key.split(".");
    const values: unknown = document.toJS();
    if (value === undefined && !hasKey(values, key)) continue;
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (document.contents && isCollection(document.getIn(parent))) continue;
      // An alias or a merged key is written out, and a bare name becomes a map.
      const held = valueIn(values, parent);
      const short = SHORT_FOR[parent.at(-1) ?? ""];
      document.setIn(
        parent,
        document.createNode(held && typeof held === "object" ? held : short && held ? { [short]: held } : {}),
      );
    }
    if (value === undefined) document.deleteIn(path);
    else document.setIn(path, typeof value === "object" ? document.createNode(value) : value);
  }
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

/** The dotted key that is written at a place, which counts from 1. */
export function keyAt(yaml: string, line: number, column: number): string {
  const offset = yaml.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
  const holds = (node: unknown) => isNode(node) && !!node.range && node.range[0] <= offset && offset < node.range[1];
  const pathIn = (node: unknown): string[] => {
    if (isSeq(node)) {
      const index = node.items.findIndex(holds);
      return index < 0 ? [] : [String(index), ...pathIn(node.items[index])];
    }
    const pair = isMap(node) ? node.items.find((its) => holds(its.key) || holds(its.value)) : undefined;
    return pair && isScalar(pair.key) ? [String(pair.key.value), ...(holds(pair.value) ? pathIn(pair.value) : [])] : [];
  };
  return pathIn(parseDocument(yaml).contents).join(".");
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

export const yamlOf = (scenario: unknown): string =>
  stringify(scenario, { lineWidth: 0, aliasDuplicateObjects: false });
