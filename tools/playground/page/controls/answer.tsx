import type { ComponentChildren } from "preact";
import type { Diagnostic, Reply } from "../engine/protocol";
import type { Asked } from "../engine/use_reply";

function Problems({ title, list, children }: { title: string; list: Diagnostic[]; children?: ComponentChildren }) {
  return (
    <section class="card problems">
      <div role="alert">
        <h2>{title}</h2>
        <pre tabIndex={0}>
          {list
            .slice(0, 20)
            .map((its) => its.text)
            .join("\n")}
        </pre>
      </div>
      {children}
    </section>
  );
}

interface AnswerProps<Json> {
  asked: Asked<Json>;
  /** The old answer cannot be used while a new one is on its way. */
  waits?: boolean;
  /** Shown with an error. */
  wayOut?: ComponentChildren;
  children: (reply: Reply<Json>) => ComponentChildren;
}

/** Progress, errors, and the last answer, which is greyed once it is out of date. */
export function Answer<Json>({ asked, waits = false, wayOut, children }: AnswerProps<Json>) {
  const { latest, lastGood, isBusy, isCancelled } = asked;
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
      {hasErrors && !isCancelled && (
        <Problems title="This cannot run" list={latest.errors}>
          {latest.status > 2 ? <button onClick={asked.retry}>Try again</button> : wayOut}
        </Problems>
      )}
      {!isStale && lastGood && lastGood.warnings.length > 0 && <Problems title="Warning" list={lastGood.warnings} />}
      <p class="unseen" role="status">
        {asked.reply?.view?.summary?.tiles.map((tile) => `${tile.label} ${tile.value}, ${tile.note}.`).join(" ")}
      </p>
      {lastGood && (
        <div class={isStale ? "shown stale" : "shown"} inert={isStale || (waits && isBusy)}>
          {children(lastGood)}
        </div>
      )}
    </div>
  );
}
