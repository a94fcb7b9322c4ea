// A file that is dropped or opened goes where it belongs. One that the simulator refuses changes nothing.
import type { Catalog, Diagnostic } from "../engine/protocol";
import { askOnce } from "../engine/use_reply";
import { configName, type Dropped, OWN_LESSON, placeForConfig, type State, UNANSWERED } from "./address";
import { changed, LENGTHS, withInputs, withOwnHardware } from "./aside";
import { hasKey, valuesOf, yamlOf } from "./scenario";

const LARGEST_TEXT = 1 << 20;
/** In base64, this is within what the server takes. */
const MOST_DROPPED = 45 << 20;

interface Page {
  now: () => State;
  apply: (words: string, change: Partial<State>) => void;
  refuse: (words: string) => void;
}

interface Imported {
  scenario: { workload?: Record<string, unknown>; cluster?: unknown; strategy?: unknown };
  assumptions: string[];
  unmapped: { setting: string }[];
}

/** Unlike `file.text()`, it reads UTF-16 too. */
const read = (file: Blob, how: "readAsText" | "readAsDataURL") =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error("it cannot be read. If it is a folder, open the files in it"));
    reader.onload = () => resolve(reader.result as string);
    reader[how](file);
  });

function refuseAny(errors: Diagnostic[]): void {
  const [first] = errors;
  if (first)
    throw new Error(`${first.line > 1 ? `in line ${first.line}, ` : ""}${first.cause}. To fix it, ${first.fix}`);
}

async function kindOf(file: File): Promise<Dropped["kind"] | undefined> {
  const head = await read(file.slice(0, 1 << 16), "readAsText");
  if (/\.json\.gz$/i.test(file.name) || /"(traceEvents|deviceProperties)"/.test(head)) return "trace";
  if (/\.(log|out|err)$|^trainer_state/i.test(file.name)) return "log";
  if (/\.(ya?ml|sh|sbatch|slurm|toml)$/i.test(file.name)) return "scenario";
  return /^config.*\.json$/i.test(file.name) ? "config" : undefined;
}

async function droppedFrom(file: File, kind: Dropped["kind"] = "log"): Promise<Dropped> {
  // A trace shrinks to a twentieth.
  const packs = kind === "trace" && !/\.gz$/i.test(file.name);
  const bytes = packs ? await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob() : file;
  if (bytes.size > MOST_DROPPED) throw new Error("it is over 45 MiB. Give it to `rehearse diagnose`");
  const url = await read(bytes, "readAsDataURL");
  return { name: file.name + (packs ? ".gz" : ""), kind, base64: url.slice(url.lastIndexOf(",") + 1) };
}

/** Files of one kind take the place of the earlier ones of that kind. */
function forDiagnosis(files: Dropped[], state: State): Partial<State> {
  const dropped = [...state.dropped.filter((old) => !files.some((its) => its.kind === old.kind)), ...files];
  if (dropped.reduce((sum, its) => sum + its.base64.length * 0.75, 0) > MOST_DROPPED)
    throw new Error("together they are over 45 MiB. Open fewer ranks, or give them to `rehearse diagnose`");
  const tellsJob = files.some((its) => its.kind === "scenario" || its.kind === "log");
  return { view: "diagnose", dropped, ...(tellsJob ? { against_job: "" } : {}) };
}

/** The scenario that is on the screen. */
function shownIn(state: State) {
  const view = state.view === "what-if" || state.view === "run" ? state.view : "advice";
  const which = view === "advice" ? "question" : view === "run" && state.step ? "step" : "job";
  const draft = { yaml: state[which], aside: which === "step" ? "" : state[`${which}_aside`] };
  const saved = (next: typeof draft): Partial<State> => ({
    view,
    [which]: next.yaml,
    ...(which === "step" ? {} : { [`${which}_aside`]: next.aside }),
  });
  const readable = () => {
    if (!valuesOf(draft.yaml)) throw new Error("the job's YAML has an error. Mend that first");
    return draft;
  };
  return { which, readable, saved } as const;
}

function asScenario(text: string, state: State): Partial<State> {
  const values = valuesOf(text);
  const { readable, saved } = shownIn(state);
  if (!hasKey(values, "workload")) {
    const beside = Object.entries(values ?? {}).filter(([key]) => ["cluster", "strategy", "limits"].includes(key));
    return saved(changed(withOwnHardware(readable(), true), Object.fromEntries(beside)));
  }
  return hasKey(values, "cluster")
    ? saved({ yaml: text, aside: "" })
    : { view: "advice", question: text, question_aside: "" };
}

/** A file that gives no model, such as DeepSpeed's, sets its keys in the job that is on the screen. */
function asPartOfJob({ workload, cluster, strategy }: Imported["scenario"], state: State): Partial<State> {
  const { readable, saved } = shownIn(state);
  const keys = Object.entries(workload ?? {}).map(([key, value]) => [`workload.${key}`, value] as const);
  const hasLength = LENGTHS.some((key) => hasKey(workload, key));
  return saved(
    changed(cluster ? withOwnHardware(readable(), true) : readable(), {
      ...Object.fromEntries(hasLength ? LENGTHS.map((key) => [`workload.${key}`, undefined]) : []),
      ...Object.fromEntries(keys),
      ...(cluster ? { cluster } : {}),
      strategy,
    }),
  );
}

async function asModel(text: string, page: Page): Promise<Partial<State>> {
  refuseAny((await askOnce({ arguments: ["model", "config.json"], files: { "config.json": text } })).errors);
  const catalog = (await askOnce<unknown, Catalog>({ arguments: ["catalog"] })).choices ?? undefined;
  const state = page.now();
  const { which, readable, saved } = shownIn(state);
  const place = placeForConfig(state, which);
  return {
    config: state.config.toSpliced(place, 1, text),
    ...saved(withInputs(readable(), { "workload.model": configName(place) }, catalog)),
  };
}

async function asMeasured(name: string, text: string, page: Page): Promise<Partial<State>> {
  const change = { measured: text, measured_name: /\.csv$/i.test(name) ? "results.csv" : "results.jsonl", plan: "" };
  refuseAny(
    (await askOnce({ arguments: ["validate", change.measured_name], files: { [change.measured_name]: text } })).errors,
  );
  return { ...change, view: page.now().view === "what-if" ? "what-if" : "advice" };
}

/** An assumption may end with the flag of `import` that replaces it. Here the controls do that. */
const withoutFlags = (assumption: string) => assumption.replace(/; [^;]*`--(set|machine|model)\b[^;]*$/, "");

/** A launch script, a framework's configuration, or a cluster's topology. */
async function asImported(
  name: string,
  text: string,
  page: Page,
): Promise<{ change: Partial<State>; remarks: string } | Diagnostic[]> {
  const alone = await askOnce<Imported>({ arguments: ["import", "--", name], files: { [name]: text } });
  if (!alone.answer) return alone.errors;
  const cluster = alone.answer.scenario.workload ? undefined : valuesOf(shownIn(page.now()).readable().yaml)?.cluster;
  const merged = cluster
    ? await askOnce<Imported>({
        arguments: ["import", "--scenario=the cluster.yaml", "--", name],
        files: { [name]: text, "the cluster.yaml": yamlOf({ cluster }) },
      })
    : undefined;
  refuseAny(merged?.errors ?? []);
  const { scenario, assumptions, unmapped } = merged?.answer ?? alone.answer;
  const isPart = scenario.workload && !hasKey(scenario, "workload.model");
  return {
    change: isPart ? asPartOfJob(scenario, page.now()) : asScenario(yamlOf(scenario), page.now()),
    remarks:
      (isPart ? " into the job, which keeps its model" : "") +
      (assumptions.length > 0 ? `. Assumed: ${assumptions.map(withoutFlags).join("; ")}` : "") +
      (unmapped.length > 0 ? `. Left out: ${unmapped.map((its) => its.setting).join(", ")}` : ""),
  };
}

async function openText(file: File, page: Page): Promise<void> {
  if (file.size > LARGEST_TEXT) throw new Error("it is over 1 MiB, and no log or trace");
  const text = await read(file, "readAsText");
  if (!text.trim()) throw new Error("it is empty");
  const values = valuesOf(text);
  const has = (...keys: string[]) => keys.some((key) => hasKey(values, key));
  const done = (what: string, change: Partial<State>) => page.apply(`Opened ${file.name} ${what}`, change);
  if (/\.(jsonl|csv)$/i.test(file.name)) return done("as measured runs", await asMeasured(file.name, text, page));
  if (has("question", "options"))
    return done("as a lesson", { ...UNANSWERED, view: "learn", lesson: OWN_LESSON, own_lesson: text });
  if (has("workload")) return done("as the job", asScenario(text, page.now()));
  if (has("cluster")) return done("as the cluster", asScenario(text, page.now()));
  if (has("model_type", "_class_name", "architectures") && /\.json$/i.test(file.name))
    return done("as the model", await asModel(text, page));
  const imported = await asImported(file.name, text, page);
  if (!Array.isArray(imported)) return done(`and imported it${imported.remarks}`, imported.change);
  const asLog = await askOnce({ arguments: ["diagnose", "--", file.name], files: { [file.name]: text } });
  if (asLog.errors.length === 0) return done("as a log", forDiagnosis([await droppedFrom(file)], page.now()));
  refuseAny(imported.filter((its) => its.line > 1 || its.column > 1));
  throw new Error(
    "it is none of these: a model's `config.json`, a scenario, a lesson, a launch script, a cluster's topology, a trial's results, a log or a trace",
  );
}

export async function openFiles(files: File[], page: Page): Promise<void> {
  let names = files.map((file) => file.name).join(", ");
  try {
    const kinds = await Promise.all(files.map(kindOf));
    const isMeasured = kinds.includes("trace") || kinds.includes("log") || page.now().view === "diagnose";
    const isEvidence = (index: number) => isMeasured && kinds[index] !== undefined;
    const evidence = [...files.entries()].filter(([index]) => isEvidence(index));
    if (evidence.length > 0) {
      const dropped = await Promise.all(evidence.map(([index, file]) => droppedFrom(file, kinds[index])));
      names = evidence.length > 2 ? `${evidence.length} files` : evidence.map(([, file]) => file.name).join(", ");
      page.apply(`Opened ${names}`, forDiagnosis(dropped, page.now()));
    }
    const others = files.filter((_, index) => !isEvidence(index));
    // A scenario first, since it may name a model that comes with it.
    for (const file of others.toSorted((a, b) => Number(a.name.endsWith(".json")) - Number(b.name.endsWith(".json")))) {
      names = file.name;
      await openText(file, page);
    }
  } catch (error) {
    page.refuse(`${names} was not opened: ${error instanceof Error ? error.message : String(error)}.`);
  }
}
