// The controls of a what-if.
import { devicesInNode, MachineField, machineName, NetworkFields, PoolFields } from "../controls/cluster_fields";
import { doublings, exactNumber, Select, Slider } from "../controls/fields";
import { type Form, Group, KeySelect } from "../controls/scenario_fields";
import { ModelField } from "../controls/workload_fields";
import { entryNamed, type Result } from "../engine/protocol";
import type { Asked } from "../engine/use_reply";
import { labelOf, VALUES } from "../state/labels";
import { type Changes, hasKey, textAt } from "../state/scenario";

/** These follow from the other keys once they are left out. */
const DERIVED: Changes = { "strategy.data": undefined, "strategy.shard_group": undefined };

interface KeySliderProps {
  name: string;
  stops: number[];
  unit?: string;
  note?: string;
  /** What else changes with the key. */
  also?: (value: number) => Changes;
}

export function Sliders({ form, asked }: { form: Form; asked: Asked<Result> }) {
  const reply = asked.lastGood;
  const result = reply?.answer;
  const { values, catalog } = form;
  const slider = ({ name, stops, unit, note = "", also }: KeySliderProps) => {
    // The answer has the keys that were left out, and spells each quantity in one unit.
    const texts = [textAt(values, name), reply?.view?.keys[name] ?? "", textAt(result?.scenario, name)];
    const text = texts.find((its) => new RegExp(`^[\\d.]+${unit ? ` ${unit}` : ""}$`).test(its));
    const value = text ? parseFloat(text) : (stops[0] ?? 0);
    const words = text
      ? `${exactNumber(value)}${unit ? ` ${unit}` : ""}`
      : (texts.find(Boolean) ?? (value === 1 && !unit ? "1" : "none"));
    const change = (to: number) => form.change({ [name]: unit ? `${to} ${unit}` : to, ...also?.(to) }, name);
    return <Slider label={labelOf(name)} value={value} words={words + note} stops={stops} onChange={change} />;
  };
  const isTpu = hasKey(values, "cluster.tpu");
  const sync = textAt(values, "strategy.sync");
  const usesServers = sync.endsWith("_server");
  const noServers = { "cluster.servers": undefined, "strategy.sync": undefined };
  const nodes = Number(textAt(values, "cluster.nodes") || 1);
  const inNode = isTpu ? undefined : devicesInNode(form, "cluster");
  // After an error, the last answer is of another cluster.
  const count = inNode ? nodes * inNode : asked.latest?.answer?.devices;
  const devices = count && hasKey(values, "cluster") ? ` (${exactNumber(count)} devices)` : "";
  const takesServers =
    !isTpu && (entryNamed(catalog?.machines ?? [], machineName(form, "cluster"))?.takes_servers ?? true);
  const withHardware = (name: string): Changes => {
    const machine = entryNamed(catalog?.machines ?? [], name);
    const staysAlike = isTpu === Boolean(entryNamed(catalog?.slices ?? [], name));
    return {
      ...DERIVED,
      // The same number of devices, so that the strategy still applies.
      ...(machine ? { "cluster.nodes": Math.ceil((count ?? 1) / machine.devices) } : {}),
      // These belong to the old hardware.
      [staysAlike ? "workload.software.attention" : "workload.software"]: undefined,
    };
  };
  const hasPools = hasKey(values, "cluster.pools");
  const shardsLess =
    Number(textAt(values, "strategy.pipeline")) > 1 &&
    ["gradients", "full"].includes(textAt(values, "strategy.sharding"));
  return (
    <>
      <Group title="Workload" form={form}>
        <ModelField form={form} />
        {slider({ name: "workload.global_batch", stops: doublings(8, 65536) })}
      </Group>
      <Group title="Cluster" form={form}>
        {!hasPools && <MachineField form={form} pool="cluster" also={withHardware} />}
        {hasPools ? (
          <PoolFields form={form} />
        ) : isTpu ? (
          slider({
            name: "cluster.tpu.slices",
            stops: doublings(1, 64),
            note: devices,
            also: () => DERIVED,
          })
        ) : (
          <>
            {slider({
              name: "cluster.nodes",
              stops: doublings(1, 512),
              note: devices,
              also: () => DERIVED,
            })}
            {slider({
              name: "cluster.machine.nics.bandwidth",
              stops: [1, 2, 5, 10, 25, 50, 100, 200, 400, 800, 1600],
              unit: "Gbit/s",
            })}
            {slider({
              name: "cluster.machine.interconnect.bandwidth",
              stops: [4, 8, 16, 32, 64, 150, 300, 450, 900, 1800],
              unit: "GB/s",
            })}
            {(takesServers || usesServers) &&
              slider({
                name: "cluster.servers.nodes",
                stops: [0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128],
                also: (count) => (count === 0 ? noServers : usesServers ? {} : { "strategy.sync": "reduction_server" }),
              })}
          </>
        )}
        <NetworkFields form={form} />
      </Group>
      <Group title="Strategy" form={form}>
        {slider({
          name: "strategy.tensor",
          stops: doublings(1, 64),
          also: () => ({ ...DERIVED, "strategy.expert_tensor": undefined }),
        })}
        {slider({
          name: "strategy.pipeline",
          stops: doublings(1, 64),
          also: () => ({ ...DERIVED, "strategy.layers_per_stage": undefined }),
        })}
        {slider({ name: "strategy.context", stops: doublings(1, 32), also: () => DERIVED })}
        {slider({ name: "strategy.expert", stops: doublings(1, 256) })}
        {slider({ name: "strategy.micro_batch", stops: doublings(1, 256) })}
        <div class="pair">
          <KeySelect form={form} name="strategy.sharding" />
          <KeySelect form={form} name="strategy.recompute" />
          <KeySelect form={form} name="workload.precision" />
          <KeySelect form={form} name="cluster.pricing" />
        </div>
        {shardsLess && <p class="hint">In a pipeline, only the optimizer's state stays sharded.</p>}
        {(takesServers || usesServers) && (
          <Select
            {...form.field("strategy.sync")}
            value={sync || "all_reduce"}
            options={VALUES["strategy.sync"] ?? []}
            onChange={(to) =>
              form.change(
                to !== "all_reduce"
                  ? { ...(hasKey(values, "cluster.servers") ? {} : { "cluster.servers": {} }), "strategy.sync": to }
                  : noServers,
              )
            }
          />
        )}
      </Group>
    </>
  );
}
