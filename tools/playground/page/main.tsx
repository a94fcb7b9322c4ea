import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { withCode } from "./figures/chart";
import type { View } from "./figures/types";
import { Report } from "./figures/view";
import { addressOf, useAddress } from "./state/address";
import { useNotices } from "./state/notices";
import { openFiles } from "./state/open_files";
import { AdviceView } from "./views/advice";
import { DiagnoseView } from "./views/diagnose";
import { LearnView } from "./views/learn";
import { RunView } from "./views/run";
import { WhatIfView } from "./views/what_if";

const ADVICE = { name: "advice", title: "Get advice", Content: AdviceView };
const VIEWS = [
  ADVICE,
  { name: "what-if", title: "Ask what if", Content: WhatIfView },
  { name: "run", title: "See it run", Content: RunView },
  { name: "diagnose", title: "Diagnose", Content: DiagnoseView },
  { name: "learn", title: "Learn", Content: LearnView },
];

/** A browser may refuse its storage to a page, and the theme then lasts until the page is left. */
function storedTheme(theme?: string): string | null {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    return null;
  }
}

function ThemeButton() {
  const [theme, setTheme] = useState(() => storedTheme());
  useLayoutEffect(() => {
    if (!theme) return;
    document.documentElement.style.colorScheme = theme;
    storedTheme(theme);
  }, [theme]);
  const shownDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  return <button onClick={() => setTheme(shownDark ? "light" : "dark")}>{shownDark ? "Light" : "Dark"}</button>;
}

function CopyLink() {
  const [copied, setCopied] = useState("");
  const copy = () => {
    const link = location.href;
    const byHand = () => prompt("Copy this link:", link);
    if (isSecureContext) navigator.clipboard.writeText(link).then(() => setCopied(link), byHand);
    else byHand();
  };
  return <button onClick={copy}>{copied === location.href ? "Copied" : "Copy link"}</button>;
}

/** Whether files are being dragged over the page. */
function useDrop(open: (files: File[]) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    const on = (name: "dragover" | "dragleave" | "drop", act: (event: DragEvent) => void) =>
      addEventListener(
        name,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          act(event);
        },
        { signal: listeners.signal },
      );
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", (event) => {
      setOver(false);
      open([...(event.dataTransfer?.files ?? [])]);
    });
    return () => listeners.abort();
  }, []);
  return isOver;
}

function Notices({ refusal, done, undo, dismiss }: ReturnType<typeof useNotices>) {
  return (
    <div class="notices" role="status">
      {(refusal ?? done) && (
        <div class={refusal ? "card status problems" : "card status"}>
          <span>{withCode(refusal ?? `${done}.`)}</span>
          {!refusal && <button onClick={undo}>Undo</button>}
          <button class="quiet" onClick={dismiss}>
            Close
          </button>
        </div>
      )}
    </div>
  );
}

function Playground() {
  const { state, update, now } = useAddress();
  const notices = useNotices(state, update, now);
  const open = (files: File[]) => void openFiles(files, { now, ...notices });
  const isDropping = useDrop(open);
  const shown = VIEWS.find((view) => view.name === state.view) ?? ADVICE;
  const main = useRef<HTMLElement>(null);
  const first = useRef(state);
  // A change can take away the button that made it, and with it the keyboard's place.
  useEffect(() => {
    if (state !== first.current && document.activeElement === document.body)
      main.current?.focus({ preventScroll: true });
  }, [state]);
  useEffect(() => scrollTo(0, 0), [state.view, state.lesson]);
  return (
    <>
      <header>
        <h1>
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d="M3 5h11M7 12h11M11 19h10" />
          </svg>
          rehearse
        </h1>
        <nav aria-label="Views">
          {VIEWS.map(({ name, title }) => (
            <a
              key={name}
              href={addressOf({ ...state, view: name })}
              aria-current={name === shown.name ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <div class="row">
          <CopyLink />
          <ThemeButton />
        </div>
      </header>
      <Notices {...notices} />
      {isDropping && <p class="dropping">Drop a model, a job, a cluster, a lesson, results, a log or traces</p>}
      <main class={`playground ${shown.name}`} tabIndex={-1} ref={main}>
        <shown.Content state={state} update={update} apply={notices.apply} open={open} />
      </main>
    </>
  );
}

const report = document.getElementById("report")?.textContent;
const app = document.getElementById("app");
if (app) render(report ? <Report view={JSON.parse(report) as View} /> : <Playground />, app);
