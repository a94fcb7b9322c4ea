import { useId } from "preact/hooks";
import type { Diagnostic } from "../engine/protocol";
import { withCode } from "../figures/chart";
import { Download, FileField } from "./fields";

interface EditorProps {
  name?: string;
  text: string;
  errors: Diagnostic[] | undefined;
  /** What gives the same answer in a shell. */
  command: string;
  configs?: Record<string, string>;
  onChange: (text: string, gesture?: string) => void;
  open: (files: File[]) => void;
}

/** A file as text, with each error at its line. */
export function Editor({ name = "job.yaml", text, errors = [], command, configs = {}, onChange, open }: EditorProps) {
  const id = useId();
  const own = errors.filter((error) => error.file === name);
  const lines = text.split("\n");
  return (
    <section class="card editor">
      <h2>
        <label for={id}>{name}</label>
      </h2>
      <div class="lines">
        <div class="gutter" aria-hidden="true">
          {lines.map((_, index) => (
            <div key={index} class={own.some((error) => error.line === index + 1) ? "wrong" : ""}>
              {index + 1}
            </div>
          ))}
        </div>
        <textarea
          id={id}
          rows={lines.length + 1}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          value={text}
          aria-invalid={own.length > 0}
          aria-describedby={`${id}-errors`}
          onInput={(event) => onChange(event.currentTarget.value, id)}
        />
      </div>
      <div id={`${id}-errors`}>
        {own.slice(0, 5).map((error, index) => (
          <p key={index} class="problem">
            Line {error.line}: {withCode(error.cause)}
          </p>
        ))}
      </div>
      <div class="row">
        <Download name={name} text={text} />
        {Object.entries(configs).map(([file, config]) => (
          <Download key={file} name={file} text={config} />
        ))}
        <FileField look="button" open={open}>
          Open a file
        </FileField>
      </div>
      <p class="hint">
        The same in a shell: <code>rehearse {command}</code>
      </p>
    </section>
  );
}
