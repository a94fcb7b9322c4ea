import type { ComponentChildren } from "preact";
import type { Diagnostic, Reply } from "../engine/protocol";
import type { Asked } from "../engine/use_reply";
import { withCode } from "../figures/chart";
import { labelOf } from "../state/labels";
import { keyAt } from "../state/scenario";

/** Outside of code, a key reads as its words. */
const spaced = (text: string) =>
  text.replace(/`[^`]*`|\b[a-z]+(_[a-z]+)+\b(?![.=])/g, (word) =>
    word.startsWith("`") ? word : word.replaceAll("_", " "),
  );

const asSentence = (text: string) =>
  text ? `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}` : "";

export const sentenceOf = ({ cause, fix }: Diagnostic): string =>
  `${asSentence(spaced(cause))} ${asSentence(spaced(fix))}`.trim();

/** The label of the control whose key the error is at, if there is one. */
export const controlOf = (error: Diagnostic, yaml: string): string =>
  error.file === "job.yaml" ? labelOf(keyAt(yaml, error.line, error.column)) : "";

/** A flag stands for a control, and is no place that the page shows. */
const placeOf = ({ file, line }: Diagnostic) => (file && !file.startsWith("--") ? `${file}, line ${line}` : "");

interface ProblemsProps {
  title: string;
  list: Diagnostic[];
  yaml?: string;
  children?: ComponentChildren;
}

function Problems({ title, list, yaml = "", children }: ProblemsProps) {
  return (
    <section class="card problems">
      <div role="alert">
        <h2>{title}</h2>
        {list.slice(0, 20).map((its, index) => {
          const place = controlOf(its, yaml) || placeOf(its);
          return (
            <p key={index}>
              {place && <strong>{place}: </strong>}
              {withCode(sentenceOf(its))}
            </p>
          );
        })}
      </div>
      {children}
    </section>
  );
}

interface AnswerProps<Json, Choices> {
  asked: Asked<Json, Choices>;
  /** The text of job.yaml, where its keys have controls. */
  yaml?: string;
  /** The old answer cannot be used while a new one is on its way. */
  waits?: boolean;
  /** Shown with an error. */
  wayOut?: ComponentChildren;
  children: (reply: Reply<Json, Choices>) => ComponentChildren;
}

/** Progress, errors, and the last answer, which is greyed once it is out of date. */
export function Answer<Json, Choices>({ asked, yaml, waits = false, wayOut, children }: AnswerProps<Json, Choices>) {
  const { reply, latest, lastGood, isBusy, isCancelled } = asked;
  const hasErrors = latest !== undefined && latest.errors.length > 0;
  const isStale = hasErrors || isCancelled;
  return (
    <div class="answer" aria-busy={isBusy}>
      {isBusy && (
        <div class="card status busy">
          <progress aria-label="Working" />
          <span>{asked.progress || "Simulating…"}</span>
          <button onClick={asked.cancel}>Cancel</button>
        </div>
      )}
      {isCancelled && (
        <div class="card status">
          <span>Cancelled.</span>
          <button onClick={asked.retry}>Run again</button>
        </div>
      )}
      {reply && hasErrors && (
        <Problems title="This cannot run" list={reply.errors} yaml={yaml}>
          {reply.status > 2 ? <button onClick={asked.retry}>Try again</button> : wayOut}
        </Problems>
      )}
      {lastGood && (
        <div class={isStale ? "shown stale" : "shown"} inert={isStale || (waits && isBusy)}>
          {children(lastGood)}
        </div>
      )}
      {!isStale && lastGood && lastGood.warnings.length > 0 && <Problems title="Warning" list={lastGood.warnings} />}
    </div>
  );
}
