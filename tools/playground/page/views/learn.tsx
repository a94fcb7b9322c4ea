import { useEffect, useState } from "preact/hooks";
import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { doublings, exactNumber, FileField, Select, Slider, TextField } from "../controls/fields";
import type { LessonAnswer } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { shortened } from "../figures/chart";
import { Blocks, Figures } from "../figures/view";
import type { ViewProps } from "../state/address";
import { textAt } from "../state/scenario";

const OWN = "lesson.yaml";
const UNANSWERED = { guess: "", flip: "", setting: "" };

function amountIn(text: string) {
  const [, number, unit] = /^(\d+(?:\.\d+)?)( \S+)?$/.exec(text) ?? [];
  return number ? { number: Number(number), unit: unit ?? "" } : undefined;
}

/** The key that the lesson says can flip its verdict: a slider if it is a number, else a choice. */
function FlipControl({
  lesson,
  keys,
  state,
  update,
}: ViewProps & { lesson: LessonAnswer; keys?: Record<string, string> }) {
  const key = lesson.flip.slice(0, lesson.flip.indexOf("="));
  const flipText = lesson.flip.slice(key.length + 1);
  const far = amountIn(flipText);
  const usual = [keys?.[key] ?? "", ...lesson.options.map((option) => textAt(option.scenario, key))]
    .map(amountIn)
    .find((its) => its?.unit === far?.unit);
  if (!far?.number || !usual?.number)
    return (
      <Select
        label={key}
        value={state.flip}
        options={[
          ["", "as in the lesson"],
          [lesson.flip, shortened(flipText, 60)],
        ]}
        onChange={(flip) => update({ flip })}
      />
    );
  const [least, most] = [Math.min(far.number, usual.number) / 2, Math.max(far.number, usual.number) * 2];
  const between = doublings(far.number / 2 ** Math.floor(Math.log2(far.number / least)), most);
  const stops = [
    ...between.filter((stop) => Math.abs(stop / usual.number - 1) > 0.2 || stop === far.number),
    usual.number,
  ]
    .filter((stop) => far.unit || !Number.isInteger(far.number) || Number.isInteger(stop))
    .sort((a, b) => a - b);
  const value = amountIn(state.flip.slice(key.length + 1))?.number ?? usual.number;
  return (
    <Slider
      label={key}
      value={value}
      words={exactNumber(value) + far.unit}
      stops={stops}
      onChange={(to) => update({ flip: to === usual.number ? "" : `${key}=${to}${far.unit}` }, "flip")}
    />
  );
}

function Lesson(props: ViewProps & { next?: string }) {
  const { state, update, next } = props;
  const isOwn = state.lesson === OWN;
  const ask = (settings: string[]) => ({
    arguments: ["learn", ...settings.map((setting) => `--set=${setting}`), "--", state.lesson],
    files: isOwn ? { [OWN]: state.own_lesson } : undefined,
    timelines: true,
  });
  const usual = useReply<LessonAnswer>(ask([]));
  const settings = [state.flip, state.setting].filter(Boolean);
  const changed = useReply<LessonAnswer>(state.guess && settings.length > 0 ? ask(settings) : undefined);
  const answered = (lesson: LessonAnswer) => (
    <>
      <section class="card flip">
        <h2>Find the flip</h2>
        <p class="hint">Change the setup until another option wins.</p>
        <div class="pair">
          {lesson.flip && <FlipControl lesson={lesson} keys={usual.reply?.view?.keys} {...props} />}
          <TextField
            label="Any other key"
            value={state.setting}
            placeholder="such as cluster.nodes=16"
            onChange={(setting) => update({ setting }, "setting")}
          />
        </div>
      </section>
      <Answer asked={settings.length > 0 ? { ...changed, lastGood: changed.lastGood ?? usual.lastGood } : usual}>
        {({ answer, view }) =>
          view && (
            <>
              <section class="card">
                {settings.length > 0 && (
                  <p class={answer?.flipped ? "verdict safe" : "verdict"} role="status">
                    {answer?.flipped ? "You found the flip." : "No flip yet."}
                  </p>
                )}
                <Blocks blocks={view.text} without={["Try"]} />
                {next && <button onClick={() => update({ ...UNANSWERED, lesson: next })}>Next lesson</button>}
              </section>
              <Figures figures={view.figures} />
            </>
          )
        }
      </Answer>
    </>
  );
  const hasErrors = Boolean(usual.latest?.errors.length);
  const [isEditing, setEditing] = useState(false);
  useEffect(() => setEditing((was) => was || hasErrors), [hasErrors]);
  const lesson = usual.reply?.answer;
  const guessed = lesson?.options.find((option) => option.name === state.guess);
  return (
    <>
      <div class="results">
        <Answer asked={usual}>
          {({ answer }) => (
            <section class="card question">
              <p class="eyebrow">Take a guess</p>
              <h2>{answer?.title}</h2>
              <p>{answer?.question}</p>
              {answer?.options.map((option, index) => (
                <button
                  key={option.name}
                  class="option"
                  aria-pressed={option.name === state.guess}
                  aria-disabled={guessed !== undefined}
                  onClick={() => !guessed && update({ guess: option.name })}
                >
                  <strong>{String.fromCharCode(97 + index)}</strong> {option.label}
                </button>
              ))}
              <p class={guessed?.loses_by === null ? "verdict safe" : "verdict too_big"} role="status">
                {guessed && (guessed.loses_by === null ? "Right." : "Not quite.")}
              </p>
            </section>
          )}
        </Answer>
        {lesson && guessed && answered(lesson)}
      </div>
      {isOwn && (
        // It holds the answer.
        <details class="editor" open={isEditing} onToggle={(event) => setEditing(event.currentTarget.open)}>
          <summary>Edit the lesson</summary>
          <Editor
            name={OWN}
            text={state.own_lesson}
            errors={usual.reply?.errors}
            command={`learn ${OWN}`}

            onChange={(text, gesture) => update({ own_lesson: text }, gesture)}
          />
        </details>
      )}
    </>
  );
}

export function LearnView({ state, update }: ViewProps) {
  const builtIn =
    useReply<{ lessons: { name: string; title: string }[] }>({ arguments: ["learn"] }).reply?.answer?.lessons ?? [];
  const lessons = [...(state.own_lesson ? [{ name: OWN, title: "Your own lesson" }] : []), ...builtIn];
  const lesson = state.lesson || lessons[0]?.name;
  const open = (name: string) => update({ ...UNANSWERED, lesson: name });
  return (
    <>
      <section class="card controls" aria-label="Lessons">
        <ol class="lessons">
          {lessons.map(({ name, title }) => (
            <li key={name}>
              <button aria-current={name === lesson} onClick={() => open(name)}>
                {title}
              </button>
            </li>
          ))}
        </ol>
        <div class="lesson-choice">
          <Select
            label="Lesson"
            value={lesson ?? ""}
            options={lessons.map(({ name, title }) => [name, title])}
            onChange={open}
          />
        </div>
        <FileField onText={(text) => update({ ...UNANSWERED, lesson: OWN, own_lesson: text })}>
          Open a lesson file
        </FileField>
      </section>
      {lesson && (
        <Lesson
          key={lesson}
          state={{ ...state, lesson }}
          update={update}
          next={lessons[lessons.findIndex((its) => its.name === lesson) + 1]?.name}
        />
      )}
    </>
  );
}
