// The controls of a what-if.
import { doublings, exactNumber, Select, Slider } from "../controls/fields";
import { type Form, Group, KeySelect, ModelField, useCatalog } from "../controls/scenario_fields";
import type { Reply, Result } from "../engine/protocol";
import { type Changes, hasKey, textAt } from "../state/scenario";

/** These follow from the other keys once they are left out. */
const DERIVED: Changes = { "strategy.data": undefined, "strategy.shard_group": undefined };

interface KeySliderProps {
  label: string;
  name: string;
  stops: number[];
  unit?: string;
  note?: string;
  /** What else changes with the key. */
  also?: (value: number) => Changes;
}

export function Sliders({ form, reply }: { form: Form; reply: Reply<Result> | undefined }) {
  const result = reply?.answer;
  const catalog = useCatalog();
  const { values } = form;
  const slider = ({ label, name, stops, unit, note = "", also }: KeySliderProps) => {
    // The answer has the keys that were left out, and spells each quantity in one unit.
    const texts = [textAt(values, name), reply?.view?.keys[name] ?? "", textAt(result?.scenario, name)];
    const text = texts.find((its) => new RegExp(`^[\\d.]+${unit ? ` ${unit}` : ""}$`).test(its));
    const value = text ? parseFloat(text) : (stops[0] ?? 0);
    const words = text
      ? `${exactNumber(value)}${unit ? ` ${unit}` : ""}`
      : (texts.find(Boolean) ?? (value === 1 && !unit ? "1" : "none"));
    const change = (to: number) => form.change({ [name]: unit ? `${to} ${unit}` : to, ...also?.(to) }, name);
    return <Slider label={label} value={value} words={words + note} stops={stops} onChange={change} />;
  };
  const isTpu = hasKey(values, "cluster.tpu");
  const sync = textAt(values, "strategy.sync");
  const usesServers = sync !== "" && sync !== "all_reduce";
  const noServers = { "cluster.servers": undefined, "strategy.sync": undefined };
  const devices = result && hasKey(values, "cluster") ? ` (${exactNumber(result.devices)} devices)` : "";
  const tpuKey = (key: string) => textAt(values, `cluster.tpu.${key}`);
  const hardware = isTpu
    ? tpuKey("base") ||
      (catalog?.tpu_slices.find(
        (its) => its.accelerator === tpuKey("accelerator") && its.topology === tpuKey("topology"),
      )?.name ??
        "")
    : textAt(values, "cluster.machine.base") || textAt(values, "cluster.machine.name");
  const chooseHardware = (name: string) => {
    const machine = catalog?.machines.find((its) => its.name === name);
    form.change({
      ...DERIVED,
      // The same number of devices, so that the strategy still applies.
      ...(machine
        ? {
            "cluster.pools": undefined,
            "cluster.tpu": undefined,
            "cluster.machine": name,
            "cluster.nodes": Math.ceil((result?.devices ?? 1) / machine.devices),
          }
        : { cluster: { tpu: name }, "strategy.sync": undefined }),
      // These belong to the old hardware.
      ...(isTpu === Boolean(machine)
        ? { "workload.software": undefined }
        : { "workload.software.attention": undefined }),
    });
  };
  const shardsLess =
    Number(textAt(values, "strategy.pipeline")) > 1 &&
    ["gradients", "full"].includes(textAt(values, "strategy.sharding"));
  return (
    <>
      <Group title="Workload" form={form}>
        <ModelField form={form} catalog={catalog} />
        {slider({ label: "Global batch", name: "workload.global_batch", stops: doublings(8, 65536) })}
      </Group>
      <Group title="Cluster" form={form}>
        <Select
          label="Machine"
          value={hardware}
          onChange={chooseHardware}
          options={[...(catalog?.machines.filter((its) => !its.retired) ?? []), ...(catalog?.tpu_slices ?? [])].map(
            (its) => its.name,
          )}
        />
        {isTpu ? (
          slider({
            label: "Slices",
            name: "cluster.tpu.slices",
            stops: doublings(1, 64),
            note: devices,
            also: () => DERIVED,
          })
        ) : (
          <>
            {slider({
              label: "Nodes",
              name: "cluster.nodes",
              stops: doublings(1, 512),
              note: devices,
              also: () => DERIVED,
            })}
            {slider({
              label: "Bandwidth of a NIC",
              name: "cluster.machine.nics.bandwidth",
              stops: [1, 2, 5, 10, 25, 50, 100, 200, 400, 800, 1600],
              unit: "Gbit/s",
            })}
            {slider({
              label: "Bandwidth between devices",
              name: "cluster.machine.interconnect.bandwidth",
              stops: [4, 8, 16, 32, 64, 150, 300, 450, 900, 1800],
              unit: "GB/s",
            })}
            {slider({
              label: sync === "parameter_server" ? "Parameter servers" : "Reducers",
              name: "cluster.servers.nodes",
              stops: [0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128],
              also: (count) => (count === 0 ? noServers : usesServers ? {} : { "strategy.sync": "reduction_server" }),
            })}
          </>
        )}
      </Group>
      <Group title="Strategy" form={form}>
        {slider({
          label: "Tensor parallel",
          name: "strategy.tensor",
          stops: doublings(1, 64),
          also: () => ({ ...DERIVED, "strategy.expert_tensor": undefined }),
        })}
        {slider({
          label: "Pipeline parallel",
          name: "strategy.pipeline",
          stops: doublings(1, 64),
          also: () => ({ ...DERIVED, "strategy.layers_per_stage": undefined }),
        })}
        {slider({ label: "Context parallel", name: "strategy.context", stops: doublings(1, 32), also: () => DERIVED })}
        {slider({ label: "Expert parallel", name: "strategy.expert", stops: doublings(1, 256) })}
        {slider({ label: "Micro-batch", name: "strategy.micro_batch", stops: doublings(1, 256) })}
        <div class="pair">
          <KeySelect
            form={form}
            label="Sharding"
            name="strategy.sharding"
            options={[
              ["none", "None"],
              ["optimizer", "ZeRO-1"],
              ["gradients", "ZeRO-2"],
              ["full", "ZeRO-3, FSDP"],
            ]}
          />
          <KeySelect
            form={form}
            label="Recompute"
            name="strategy.recompute"
            options={[
              ["none", "None"],
              ["selective", "Selective"],
              ["full", "Full"],
            ]}
          />
        </div>
        {shardsLess && <p class="hint">In a pipeline, only the optimizer's state stays sharded.</p>}
        {!isTpu && (
          <Select
            label="Gradients are summed by"
            value={usesServers ? sync : ""}
            options={[
              ["", "All-reduce"],
              ["reduction_server", "Reduction servers"],
              ["parameter_server", "Parameter servers"],
            ]}
            onChange={(to) =>
              form.change(
                to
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
