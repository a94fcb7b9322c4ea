import { useLayoutEffect, useRef } from "preact/hooks";
import { colourOf, roundNumber } from "./chart";
import type { Cluster, Link, StepFigure } from "./types";

const BANDS = 5;
const IDLE_LOAD = 0.05;

const percent = (load: number) => (load > 0 && load < 0.01 ? "<1%" : `${Math.round(load * 100)}%`);

/** Over the whole step, unless a time is given. */
const loadOf = (link: Link, time: number | null) =>
  time === null ? link.mean : (link.changes.findLast(([since]) => since <= time)?.[1] ?? 0);

/** The picture is that of `rehearse draw`. This only recolours it for one instant. */
function showAt(picture: Element, cluster: Cluster, figure: StepFigure, time: number | null) {
  const each = (selector: string, change: (element: SVGElement) => void) =>
    picture.querySelectorAll<SVGElement>(selector).forEach(change);
  const loadAt = (index?: string) => loadOf(cluster.links[Number(index)] ?? { mean: 0, changes: [] }, time);
  each("[data-link]", (its) => {
    const load = loadAt(its.dataset.link);
    its.setAttribute(
      "class",
      load < IDLE_LOAD ? "link idle" : `link load-${Math.min(BANDS - 1, Math.floor(load * BANDS))}`,
    );
  });
  each("[data-load]", (its) => (its.textContent = percent(loadAt(its.dataset.load))));
  const when = time === null ? "The mean load over a step" : `The load at ${roundNumber(time)} ${figure.unit}`;
  each(".load-title text", (its) => (its.textContent = `${when}, of the busiest link of its kind`));
  each("[data-stage]", (its) => {
    const row = figure.rows[cluster.rows[its.dataset.stage ?? ""] ?? -1];
    if (time === null || !row) return its.setAttribute("fill", "var(--device)");
    const span = row.spans.findLast(([start]) => start <= time);
    its.setAttribute("fill", span && time < span[1] ? colourOf(span[2]) : "var(--card)");
  });
  const { traffic } = cluster;
  const isSending =
    time !== null && traffic?.has_flows && traffic.spans.some(([start, end]) => start <= time && time < end);
  each(".flow", (its) => its.classList.toggle("moving", Boolean(isSending)));
}

/** What `rehearse draw` writes. The simulator has escaped every name in it, and the page's policy runs no script of it. */
export function Picture({ svg }: { svg: string }) {
  const frame = useRef<HTMLDivElement>(null);
  // On a narrow screen it scrolls, and its heading is in the middle.
  useLayoutEffect(() => frame.current?.scrollTo((frame.current.scrollWidth - frame.current.clientWidth) / 2, 0), [svg]);
  // eslint-disable-next-line no-restricted-syntax -- as above
  return <div class="picture" tabIndex={0} ref={frame} dangerouslySetInnerHTML={{ __html: svg }} />;
}

export function ClusterPicture({
  cluster,
  figure,
  time,
}: {
  cluster: Cluster;
  figure: StepFigure;
  time: number | null;
}) {
  const picture = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (picture.current) showAt(picture.current, cluster, figure, time);
  });
  return (
    <div class="cluster" ref={picture}>
      <Picture svg={cluster.svg} />
      {cluster.traffic && <p class="hint">{cluster.traffic.text}</p>}
    </div>
  );
}
