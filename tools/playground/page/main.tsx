import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { View } from "./figures/types";
import { Report } from "./figures/view";
import { addressOf, useAddress } from "./state/address";
import { AdviceView } from "./views/advice";
import { LearnView } from "./views/learn";
import { RunView } from "./views/run";
import { WhatIfView } from "./views/what_if";

const ADVICE = { name: "advice", title: "Get advice", Content: AdviceView };
const VIEWS = [
  ADVICE,
  { name: "what-if", title: "Ask what if", Content: WhatIfView },
  { name: "run", title: "See it run", Content: RunView },
  { name: "learn", title: "Learn", Content: LearnView },
];

function ThemeButton() {
  const [isDark, setDark] = useState<boolean>();
  useEffect(() => {
    if (isDark !== undefined) document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  }, [isDark]);
  const shownDark = isDark ?? matchMedia("(prefers-color-scheme: dark)").matches;
  return <button onClick={() => setDark(!shownDark)}>{shownDark ? "Light" : "Dark"}</button>;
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

function Playground() {
  const { state, update } = useAddress();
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
      <main class={`playground ${shown.name}`} tabIndex={-1} ref={main}>
        <shown.Content state={state} update={update} />
      </main>
    </>
  );
}

const report = document.getElementById("report")?.textContent;
const app = document.getElementById("app");
if (app) render(report ? <Report view={JSON.parse(report) as View} /> : <Playground />, app);
