// The parts of an answer, for the playground and for reports alike.
import type { ComponentChildren } from "preact";
import { Bars } from "./bars";
import { withCode } from "./chart";
import { Curve, Frontier } from "./curves";
import { Step } from "./step";
import type { Block, Cell, Figure, Section, Summary, View } from "./types";

function Drawn({ figure }: { figure: Figure }) {
  switch (figure.kind) {
    case "bars":
      return <Bars figure={figure} />;
    case "frontier":
      return <Frontier figure={figure} />;
    case "curve":
      return <Curve figure={figure} />;
    case "step":
      return <Step figure={figure} />;
  }
}

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <div class="figures">
      {figures.map((figure, index) => (
        <Drawn key={index} figure={figure} />
      ))}
    </div>
  );
}

function Table({ rows, alignment }: { rows: Cell[][]; alignment: string }) {
  const columns = [...alignment].map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const line = (row: Cell[], isHeading: boolean) =>
    columns.map((column) => {
      const cell = row[column] ?? "";
      const Tag = isHeading && cell ? "th" : "td";
      return (
        <Tag
          key={column}
          class={alignment[column] === "r" ? "right" : ""}
          data-heading={cell && rows[0]?.[column] ? rows[0][column] : undefined}
        >
          {typeof cell === "string" ? cell : <i class="bar" style={{ width: `${5 * cell.bar}px` }} />}
        </Tag>
      );
    });
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>
          <tr>{line(rows[0] ?? [], true)}</tr>
        </thead>
        <tbody>
          {rows.slice(1).map((row, index) => (
            <tr key={index}>{line(row, false)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const inSections = (blocks: Block[], ...sections: Section[]): Block[] =>
  sections.flatMap((section) => blocks.filter((block) => block.section === section));

function Written({ block }: { block: Block }) {
  switch (block.kind) {
    case "paragraph":
      return <p>{withCode(block.text)}</p>;
    case "heading":
      return <h3>{block.text}</h3>;
    case "table":
      return <Table {...block} />;
    case "change":
      return (
        <p>
          <strong>{block.words}</strong> (<code>{block.settings.join(" ")}</code>). {withCode(block.outcome)}.
        </p>
      );
    case "item":
      return (
        <p class={`item ${block.section === "warnings" ? "warning" : ""}`}>
          <strong>{block.label.trim()}</strong> <span>{withCode(block.text)}</span>
        </p>
      );
  }
}

export function Blocks({ blocks }: { blocks: Block[] }) {
  return blocks.length === 0 ? null : (
    <div class="blocks">
      {blocks.map((block, index) => (
        <Written key={index} block={block} />
      ))}
    </div>
  );
}

export function Headline({
  summary,
  label,
  children,
}: {
  summary: Summary;
  label: string;
  children?: ComponentChildren;
}) {
  return (
    <section class="card headline">
      <p class="eyebrow">{label}</p>
      <h2>{summary.hardware}</h2>
      <p class="hint">{summary.strategy}</p>
      <dl class="tiles">
        {summary.tiles.map((tile) => (
          <div key={tile.label} class={tile.fit}>
            <dt>{tile.label}</dt>
            <dd class="value">{tile.value}</dd>
            <dd class="hint">{withCode(tile.note)}</dd>
          </div>
        ))}
      </dl>
      <p class="unseen" role="status">
        {summary.tiles.map((tile) => `${tile.label} ${tile.value}, ${tile.note}.`).join(" ")}
      </p>
      {children}
    </section>
  );
}

export function Details({ title, blocks }: { title: string; blocks: Block[] }) {
  return blocks.length === 0 ? null : (
    <details class="card">
      <summary>{title}</summary>
      <Blocks blocks={blocks} />
    </details>
  );
}

/** The page that `--html` writes. */
export function Report({ view }: { view: View }) {
  const answer = (
    <>
      {view.summary && <Headline summary={view.summary} label="The plan" />}
      <section class="card">
        <Blocks blocks={view.text.filter((block) => block.section !== "headline")} />
      </section>
      <Figures figures={view.figures} />
      <Details title="All that was tried" blocks={view.details} />
    </>
  );
  return (
    <main class="report">
      <h1>{view.title}</h1>
      {view.question.length === 0 ? (
        answer
      ) : (
        <>
          <Blocks blocks={view.question} />
          <details>
            <summary>Show the answer</summary>
            {answer}
          </details>
        </>
      )}
      <p class="hint">Simulated by rehearse. Point at a picture for its values.</p>
    </main>
  );
}

/** All that the blocks say, for the terms in it. */
export const wordsIn = (blocks: Block[]): string =>
  blocks
    .map((block) =>
      block.kind === "table" ? JSON.stringify(block.rows[0]) : block.kind === "change" ? block.words : block.text,
    )
    .join(" ");
