import { colourOf, Legend, useWidth } from "./chart";
import type { Cluster, Domain, Link, StepFigure } from "./types";

const BANDS = ["to 20%", "to 40%", "to 60%", "to 80%", "to 100%"];
const BOX_HEIGHT = 118;

const percent = (load: number) => (load > 0 && load < 0.01 ? "<1%" : `${Math.round(load * 100)}%`);
const colourOfLoad = (load: number) =>
  load > 0 ? `var(--load-${Math.min(BANDS.length - 1, Math.floor(load * BANDS.length))})` : "var(--line)";

/** Over the whole step, unless a time is given. */
const loadOf = (link: Link, time: number | null) =>
  time === null ? link.mean : (link.changes.findLast(([since]) => since <= time)?.[1] ?? 0);

function Cable({ path, link, time, width = 5 }: { path: string; link: Link; time: number | null; width?: number }) {
  const load = loadOf(link, time);
  return (
    <path class="link" d={path} stroke={colourOfLoad(load)} stroke-width={width}>
      <title>{link.capacity ? `${link.name}: ${percent(load)} of ${link.capacity}` : link.name}</title>
    </path>
  );
}

function Switch({ x, y, width, name }: { x: number; y: number; width: number; name: string }) {
  return (
    <>
      <rect class="switch" x={x - width / 2} y={y - 10} width={width} height={20} rx={6} />
      <text x={x} y={y + 4}>
        {name}
      </text>
    </>
  );
}

interface DomainProps {
  domain: Domain;
  x: number;
  y: number;
  width: number;
  figure: StepFigure;
  time: number | null;
  ringClass: string | null;
}

function DomainBox({ domain, x, y, width, figure, time, ringClass }: DomainProps) {
  const { devices, inside } = domain;
  const pitch = Math.min(30, (width - 10) / devices.length);
  const xOf = (index: number) => x + pitch * (index - (devices.length - 1) / 2);
  const [first, last] = [xOf(0), xOf(devices.length - 1)];
  const fillOf = (row?: number) => {
    if (time === null || row === undefined) return "var(--device)";
    const span = figure.rows[row]?.spans.findLast(([start]) => start <= time);
    return span && time < span[1] ? colourOf(span[2]) : "var(--card)";
  };
  return (
    <g>
      <rect class="node" x={x - width / 2} y={y} width={width} height={BOX_HEIGHT} rx={10} />
      {devices.length > 1 && !domain.switch && (
        <Cable path={`M${first} ${y + 62}H${last}V${y + 30}H${first}Z`} link={inside} time={time} width={3} />
      )}
      {devices.length > 1 && domain.switch && (
        <>
          <Cable
            path={devices.map((_, index) => `M${xOf(index)} ${y + 26}v30`).join("")}
            link={inside}
            time={time}
            width={3}
          />
          <Switch x={x} y={y + 20} width={width - 10} name={domain.switch} />
        </>
      )}
      {ringClass && <path class={ringClass} d={`M${first} ${y + 62}H${last}v15H${first}Z`} />}
      {devices.map((device, index) => (
        <rect
          key={index}
          class={device.slow ? "device slow" : "device"}
          x={xOf(index) - pitch * 0.38}
          y={y + 53}
          width={pitch * 0.76}
          height={18}
          rx={2}
          fill={fillOf(device.row)}
        >
          <title>{device.name}</title>
        </rect>
      ))}
      {devices.length > 1 && (
        <text class="quiet" x={x} y={y + 93}>
          links {percent(loadOf(inside, time))}
        </text>
      )}
      <text x={x} y={y + 109}>
        {domain.name}
      </text>
    </g>
  );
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
  const [ref, width] = useWidth();
  const { servers, spine, network, traffic } = cluster;
  const domains = width < 400 && cluster.domains.length > 3 ? cluster.domains.toSpliced(2, 1) : cluster.domains;
  const spread = (index: number, count: number) => (width * (index + 0.5)) / count;
  const xOf = (index: number) => spread(index, domains.length);
  const boxWidth = Math.min(260, width / domains.length - 16);
  const spineY = servers ? 96 : 12;
  const networkY = spine ? spineY + 56 : spineY;
  const top = network ? networkY + 56 : 2;
  const isSending = time !== null && traffic?.spans.some(([start, end]) => start <= time && time < end);
  const flow = isSending ? "flow moving" : "flow";
  const pattern = time === null || isSending ? traffic?.pattern : undefined;
  const load = (x: number, y: number, link: Link) => (
    <text class="load" x={x + 7} y={y}>
      {percent(loadOf(link, time))}
    </text>
  );
  const described = [...domains.flatMap((its) => [its.nic, its.inside]), ...(servers?.links ?? [])]
    .filter((link) => link.capacity)
    .map((link) => `${link.name} ${percent(link.mean)}`);
  return (
    <div class="cluster" ref={ref}>
      {width > 0 && (
        <svg
          role="img"
          aria-label={`Load over the step: ${[...new Set(described)].join(", ") || "none"}`}
          width={width}
          height={top + BOX_HEIGHT + 18}
        >
          {servers?.links.map((link, index, all) => (
            <g key={index}>
              <Cable path={`M${spread(index, all.length)} 40V${spineY}`} link={link} time={time} />
              <rect class="server" x={spread(index, all.length) - 18} y={20} width={36} height={22} rx={5} />
              {load(spread(index, all.length), 60, link)}
            </g>
          ))}
          {servers && (
            <text x={width / 2} y={12}>
              {servers.name}
            </text>
          )}
          {spine && (
            <>
              <Cable path={`M${width / 2} ${spineY}V${networkY}`} link={spine.link} time={time} />
              {load(width / 2, spineY + 32, spine.link)}
              <Switch x={width / 2} y={spineY} width={width - 16} name={spine.name} />
            </>
          )}
          {network &&
            domains.map((domain, index) => (
              <g key={index}>
                <Cable path={`M${xOf(index)} ${networkY}V${top}`} link={domain.nic} time={time} />
                {load(xOf(index), top - 10, domain.nic)}
              </g>
            ))}
          {network && <Switch x={width / 2} y={networkY} width={width - 16} name={network} />}
          {pattern === "servers" &&
            domains.flatMap((_, from) =>
              (servers?.links ?? domains).map((_, to, all) =>
                servers ? (
                  <path
                    key={`${from} ${to}`}
                    class={flow}
                    d={`M${xOf(from)} ${top}C${xOf(from)} ${top - 60} ${spread(to, all.length)} 100 ${spread(to, all.length)} 42`}
                  />
                ) : (
                  <path
                    key={`${from} ${to}`}
                    class={flow}
                    d={`M${xOf(from)} ${top}Q${(xOf(from) + xOf(to)) / 2} ${top - 70} ${xOf(to)} ${top}`}
                  />
                ),
              ),
            )}
          {pattern === "ring" && (
            <path
              class={flow}
              d={
                domains
                  .slice(1)
                  .map(
                    (_, index) =>
                      `M${xOf(index)} ${top}Q${(xOf(index) + xOf(index + 1)) / 2} ${top - 70} ${xOf(index + 1)} ${top}`,
                  )
                  .join("") + `M${xOf(domains.length - 1)} ${top + BOX_HEIGHT}v12H${xOf(0)}v-12`
              }
            />
          )}
          {domains.map((domain, index) => (
            <DomainBox
              key={index}
              domain={domain}
              x={xOf(index)}
              y={top}
              width={boxWidth}
              figure={figure}
              time={time}
              ringClass={pattern === "ring_in_node" ? flow : null}
            />
          ))}
        </svg>
      )}
      <Legend
        entries={[
          { name: "unused", colour: colourOfLoad(0) },
          ...BANDS.map((name, band) => ({ name, colour: `var(--load-${band})` })),
        ]}
      />
      <p class="hint">
        {traffic?.text} {cluster.caption}
      </p>
    </div>
  );
}
