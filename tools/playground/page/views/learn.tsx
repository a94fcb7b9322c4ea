import { Answer } from "../controls/answer";
import { Editor } from "../controls/editor";
import { Controls, FileField, TextField } from "../controls/fields";
import type { LessonAnswer, LessonControl } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { Terms } from "../figures/terms";
import { Blocks, Figures, inSections, wordsIn } from "../figures/view";
import { OWN_LESSON, UNANSWERED, type ViewProps } from "../state/address";
import { flipControl } from "./flip";

const askedIn = (lesson: LessonAnswer) =>
  [lesson.title, lesson.question, ...lesson.options.map((its) => its.label)].join(" ");

interface QuestionProps {
  lesson: LessonAnswer;
  guess: string;
  /** What the learner has changed since. */
  changes: string[];
  onGuess: (name: string) => void;
}

function Question({ lesson, guess, changes, onGuess }: QuestionProps) {
  const guessed = lesson.options.find((option) => option.name === guess);
  const isRight = guessed?.loses_by === null;
  return (
    <section class="card question">
      <p class="eyebrow">Take a guess</p>
      <h2>{lesson.title}</h2>
      <p>{lesson.question}</p>
      {changes.length > 0 && (
        <p>
          <strong>But now:</strong> {changes.join("; ")}.
        </p>
      )}
      {lesson.options.map((option, index) => (
        <button
          key={option.name}
          class="option"
          aria-pressed={option === guessed}
          aria-disabled={guessed !== undefined}
          onClick={() => !guessed && onGuess(option.name)}
        >
          <strong>{String.fromCharCode(97 + index)}</strong> <span>{option.label}</span>
          {guessed && option.loses_by === null && <em>{changes.length > 0 ? "now right" : "right"}</em>}
        </button>
      ))}
      <p class={isRight ? "verdict safe" : "verdict too_big"} role="status">
        {guessed && changes.length === 0 && (isRight ? "Right." : "Not quite.")}
      </p>
      <Terms text={askedIn(lesson)} />
    </section>
  );
}

function Lesson({ state, update, open, next }: ViewProps & { next?: string }) {
  const isOwn = state.lesson === OWN_LESSON;
  const ask = (settings: string[]) => ({
    arguments: ["learn", ...settings.map((setting) => `--set=${setting}`), "--", state.lesson],
    files: isOwn ? { [OWN_LESSON]: state.own_lesson } : undefined,
    timelines: true,
  });
  const usual = useReply<LessonAnswer, LessonControl>(ask([]));
  const lesson = usual.reply?.answer;
  const hasGuessed = lesson?.options.some((option) => option.name === state.guess);
  const settings = hasGuessed ? [state.flip, state.setting].filter(Boolean) : [];
  const isChanged = settings.length > 0;
  const changed = useReply<LessonAnswer, LessonControl>(isChanged ? ask(settings) : undefined);
  const control = usual.reply?.choices;
  const flip =
    lesson &&
    control &&
    flipControl({
      control,
      flip: lesson.flip,
      setting: state.flip,
      keys: usual.reply?.view?.keys ?? {},
      onChange: (setting) => update({ flip: setting }, "flip"),
    });
  const now = isChanged ? changed.latest?.answer : undefined;
  const changes = now
    ? [state.flip && `${control?.label ?? ""}: ${flip?.words ?? ""}`, state.setting].filter(Boolean)
    : [];
  return (
    <>
      <div class="results">
        <Answer asked={usual}>
          {({ answer }) =>
            answer && (
              <Question
                lesson={now ?? answer}
                guess={state.guess}
                changes={changes}
                onGuess={(guess) => update({ guess })}
              />
            )
          }
        </Answer>
        {lesson && hasGuessed && (
          <>
            <section class="card flip">
              <h2>Find the flip</h2>
              {flip?.input}
              <p class={now?.flipped ? "verdict safe" : "hint"} role="status">
                {!now
                  ? "Change the setup until the answer is another."
                  : now.flipped
                    ? "You found the flip."
                    : now.winner
                      ? "No flip yet."
                      : "No option works now."}
              </p>
              <details open={state.setting !== ""}>
                <summary>Change something else</summary>
                <TextField
                  label="A key of the scenario"
                  value={state.setting}
                  placeholder="KEY=VALUE"
                  onChange={(setting) => update({ setting }, "setting")}
                />
              </details>
            </section>
            <Answer asked={isChanged ? { ...changed, lastGood: changed.lastGood ?? usual.lastGood } : usual}>
              {({ view }) => {
                const blocks = inSections(view?.text ?? [], "verdict", "notes", "table");
                return (
                  <>
                    <section class="card">
                      <Blocks blocks={blocks} />
                      <Terms text={wordsIn(blocks)} except={askedIn(lesson)} />
                      {next && <button onClick={() => update({ ...UNANSWERED, lesson: next })}>Next lesson</button>}
                    </section>
                    <Figures figures={view?.figures ?? []} />
                  </>
                );
              }}
            </Answer>
          </>
        )}
      </div>
      {isOwn && (
        <details class="editor">
          <summary>Edit the lesson, which shows its answer</summary>
          <Editor
            name={OWN_LESSON}
            text={state.own_lesson}
            errors={usual.reply?.errors}
            command={`learn ${OWN_LESSON}`}
            onChange={(text, gesture) => update({ own_lesson: text }, gesture)}
            open={open}
          />
        </details>
      )}
    </>
  );
}

export function LearnView(props: ViewProps) {
  const { state, update, open } = props;
  const listed = useReply<{ lessons: { name: string; title: string }[] }>({ arguments: ["learn"] });
  const lessons = [
    ...(state.own_lesson ? [{ name: OWN_LESSON, title: "Your own lesson" }] : []),
    ...(listed.reply?.answer?.lessons ?? []),
  ];
  const lesson = state.lesson || lessons[0]?.name;
  return (
    <>
      <Controls key={`beside ${lesson}`} title="Choose a lesson">
        <ol class="lessons">
          {lessons.map(({ name, title }) => (
            <li key={name}>
              <button aria-current={name === lesson} onClick={() => update({ ...UNANSWERED, lesson: name })}>
                {title}
              </button>
            </li>
          ))}
        </ol>
        <FileField open={open}>Open a lesson file</FileField>
      </Controls>
      {lesson && !listed.reply?.errors.length ? (
        <Lesson
          key={lesson}
          {...props}
          state={{ ...state, lesson }}
          next={lessons[lessons.findIndex((its) => its.name === lesson) + 1]?.name}
        />
      ) : (
        <Answer asked={listed}>{() => null}</Answer>
      )}
    </>
  );
}
