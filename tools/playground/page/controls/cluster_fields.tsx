// Controls for a cluster of one's own, and its picture.
import { type Entry, entryNamed } from "../engine/protocol";
import { useReply } from "../engine/use_reply";
import { Frame } from "../figures/chart";
import { Picture } from "../figures/cluster";
import { changed, swapped } from "../state/aside";
import { type Changes, hasKey, textAt, typedValue, valueAt, valuesOf } from "../state/scenario";
import { TextField } from "./fields";
import { Picker } from "./picker";
import { type Form, KeyField, KeySelect } from "./scenario_fields";

/** `pool` is `cluster`, or one of its `pools`. */
export function machineName(form: Form, pool: string): string {
  const key = (name: string) => textAt(form.values, `${pool}.${name}`);
  const slice = form.catalog?.slices.find(
    (its) => its.accelerator === key("tpu.accelerator") && its.topology === key("tpu.topology"),
  );
  return (
    key("tpu.base") ||
    slice?.name ||
    key("machine.base") ||
    key("machine.name") ||
    key("machine.accelerator.base") ||
    key("machine.accelerator")
  );
}

export function devicesInNode(form: Form, pool: string): number | undefined {
  const machine = entryNamed(form.catalog?.machines ?? [], machineName(form, pool));
  return Number(textAt(form.values, `${pool}.machine.devices`)) || machine?.devices;
}

/** `also` gives what else changes with the hardware. */
export function MachineField({ form, pool, also }: { form: Form; pool: string; also?: (name: string) => Changes }) {
  const { catalog, values } = form;
  const gpus = catalog?.accelerators.filter((its) => its.kind === "gpu") ?? [];
  const slices = pool === "cluster" ? (catalog?.slices ?? []) : [];
  const entries: Entry[] = [
    ...gpus.map((its) => ({ ...its, group: `${its.group}: a machine with` })),
    ...(catalog?.machines ?? []),
    ...slices,
  ];
  const old = machineName(form, pool);
  const machine = `${pool}.machine`;
  const kindOf = (name: string) => (entryNamed(slices, name) ? "TPUs" : "machines");
  const servers = (name: string) => `servers ${entryNamed(catalog?.machines ?? [], name)?.takes_servers ?? true}`;
  const choose = (name: string) =>
    form.edit((draft) => {
      const isDiloco = textAt(values, "strategy.sync") === "diloco";
      let next = swapped(
        draft,
        ["cluster.servers", ...(isDiloco ? [] : ["strategy.sync"])],
        servers(old),
        servers(name),
      );
      next = swapped(
        next,
        ["cluster", "strategy.sync"],
        hasKey(values, "cluster.tpu") ? "TPUs" : "machines",
        kindOf(name),
      );
      if (kindOf(name) === "TPUs") return changed(next, { "cluster.tpu": name, ...also?.(name) });
      // Pools that come back have their own machines.
      if (pool === "cluster" && hasKey(valuesOf(next.yaml), "cluster.pools")) return next;
      // What was typed about a machine of one's own waits while one of the catalog is tried.
      const isOwn = gpus.some((its) => its.name === name);
      const wasOwn = hasKey(valuesOf(next.yaml), `${machine}.accelerator`);
      next = swapped(next, [machine], `own ${machine} ${wasOwn}`, `own ${machine} ${isOwn}`);
      const devices = valueAt(valuesOf(next.yaml), `${machine}.devices`) ?? devicesInNode(form, pool) ?? 1;
      const own = {
        [`${machine}.accelerator`]: name,
        [`${machine}.devices`]: devices,
        [`${machine}.interconnect`]: undefined,
      };
      return changed(next, { ...(isOwn ? own : { [machine]: name }), ...also?.(name) });
    });
  return (
    <Picker {...form.field(`${pool}.machine`)} value={machineName(form, pool)} entries={entries} onChange={choose} />
  );
}

function Pool({ form, pool }: { form: Form; pool: string }) {
  return (
    <>
      <MachineField form={form} pool={pool} />
      {hasKey(form.values, `${pool}.tpu`) ? (
        <KeyField form={form} name="cluster.tpu.slices" placeholder="1" />
      ) : (
        <div class="pair">
          <KeyField form={form} name={`${pool}.machine.devices`} placeholder={String(devicesInNode(form, pool) ?? 1)} />
          <KeyField form={form} name={`${pool}.nodes`} placeholder="1" />
          <KeyField form={form} name={`${pool}.machine.nics.bandwidth`} placeholder="such as 25 Gbit/s" />
          <KeyField form={form} name={`${pool}.machine.price_per_hour`} placeholder="$ for a node" />
        </div>
      )}
    </>
  );
}

function poolsOf(form: Form): unknown[] {
  const pools = valueAt(form.values, "cluster.pools");
  if (Array.isArray(pools)) return pools;
  return [{ machine: valueAt(form.values, "cluster.machine"), nodes: valueAt(form.values, "cluster.nodes") }];
}

function withPools(pools: unknown[]): Changes {
  const [only] = pools.length === 1 ? pools : [];
  return {
    "cluster.pools": only ? undefined : pools.map((its) => structuredClone(its)),
    "cluster.machine": valueAt(only, "machine"),
    "cluster.nodes": valueAt(only, "nodes"),
  };
}

export function PoolFields({ form }: { form: Form }) {
  const pools = poolsOf(form);
  return (
    <>
      {hasKey(form.values, "cluster.pools") ? (
        pools.map((_, index) => (
          <div key={index} class="pool">
            <Pool form={form} pool={`cluster.pools.${index}`} />
            {pools.length > 1 && (
              <button onClick={() => form.remove(`Removed pool ${index + 1}`, withPools(pools.toSpliced(index, 1)))}>
                Remove pool {index + 1}
              </button>
            )}
          </div>
        ))
      ) : (
        <Pool form={form} pool="cluster" />
      )}
      {!hasKey(form.values, "cluster.tpu") && (
        <button onClick={() => form.change(withPools([...pools, pools.at(-1)]))}>Add a pool of other machines</button>
      )}
    </>
  );
}

export function NetworkFields({ form }: { form: Form }) {
  const hasSites = hasKey(form.values, "cluster.sites");
  const countSites = (text: string) => {
    const count = typedValue(text);
    const areSeveral = count !== undefined && count !== 1;
    const first = { "cluster.sites": { count, bandwidth: "100 Gbit/s", latency: "10 ms" } };
    form.edit((draft) => {
      const next = swapped(
        draft,
        ["cluster.sites"],
        `sites ${hasSites}`,
        `sites ${areSeveral}`,
        areSeveral ? first : {},
      );
      return areSeveral ? changed(next, { "cluster.sites.count": count }) : next;
    });
  };
  return hasKey(form.values, "cluster.tpu") || hasKey(form.values, "cluster.network") ? null : (
    <details>
      <summary>Fabric and sites</summary>
      <div class="pair">
        <KeySelect form={form} name="cluster.fabric.kind" />
        <KeyField form={form} name="cluster.fabric.nodes_per_leaf" placeholder="32" />
        <KeyField form={form} name="cluster.fabric.oversubscription" placeholder="1:1" />
        <KeySelect form={form} name="cluster.fabric.routing" />
        <KeySelect form={form} name="cluster.fabric.placement" />
        <TextField
          {...form.field("cluster.sites.count")}
          value={textAt(form.values, "cluster.sites.count")}
          placeholder="1"
          onChange={countSites}
        />
        {hasSites && <KeyField form={form} name="cluster.sites.bandwidth" placeholder="such as 10 Gbit/s" />}
        {hasSites && <KeyField form={form} name="cluster.sites.latency" placeholder="such as 10 ms" />}
      </div>
    </details>
  );
}

/** Without a workload nothing is simulated, so it keeps up with typing. The answer beside it reports any error. */
export function ClusterDrawing({ form }: { form: Form }) {
  const cluster = form.values?.cluster;
  const { lastGood, reply } = useReply<{ svg: string }>(
    cluster
      ? { arguments: ["draw", "cluster.json"], files: { "cluster.json": JSON.stringify({ cluster }) } }
      : undefined,
  );
  const svg = cluster && !reply?.errors.length ? lastGood?.answer?.svg : undefined;
  return !svg ? null : (
    <Frame title="Your cluster" caption="Like parts are drawn once.">
      <div class="cluster">
        <Picture svg={svg} />
      </div>
    </Frame>
  );
}
