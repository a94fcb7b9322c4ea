// The controls of advice.
import { NetworkFields, PoolFields } from "../controls/cluster_fields";
import { Select } from "../controls/fields";
import { Picker } from "../controls/picker";
import { type Form, Group, KeyField, KeySelect } from "../controls/scenario_fields";
import { WorkloadFields } from "../controls/workload_fields";
import type { ViewProps } from "../state/address";
import { withOwnHardware } from "../state/aside";
import { hasKey, textAt } from "../state/scenario";

const ANY = { name: "", title: "Any", group: "", note: "", aliases: [] };

function RentFields({ form }: { form: Form }) {
  const providers = Object.entries(form.catalog?.providers ?? {}).sort(([, a], [, b]) => a.localeCompare(b));
  return (
    <>
      <Picker
        {...form.field("limits.accelerators")}
        value={textAt(form.values, "limits.accelerators")}
        entries={[ANY, ...(form.catalog?.accelerators ?? [])]}
        onChange={(name) => form.change({ "limits.accelerators": name || undefined })}
      />
      <div class="pair">
        <KeySelect form={form} name="limits.providers" options={[["", "Any"], ...providers]} />
        <KeySelect form={form} name="limits.pricing" />
      </div>
    </>
  );
}

export function Question({ form, same, state, update }: ViewProps & { form: Form; same: Record<string, string> }) {
  const isOwn = hasKey(form.values, "cluster");
  const hardware = (own: boolean, words: string) => (
    <button class="chip" aria-pressed={own === isOwn} onClick={() => form.edit((draft) => withOwnHardware(draft, own))}>
      {words}
    </button>
  );
  return (
    <>
      <Group title="What do you train?" form={form}>
        <WorkloadFields form={form} same={same} />
      </Group>
      <Group title="On what?" form={form}>
        <div class="row">
          {hardware(false, "Rented")}
          {hardware(true, "My own machines")}
        </div>
        {isOwn ? <PoolFields form={form} /> : <RentFields form={form} />}
        {isOwn && <NetworkFields form={form} />}
      </Group>
      <Group title="Within what limits?" form={form}>
        <div class="pair">
          <KeyField form={form} name="limits.budget" placeholder="none" />
          <KeyField form={form} name="limits.deadline" placeholder="such as 7 days" />
          {isOwn ? (
            <KeySelect form={form} name="cluster.pricing" />
          ) : (
            <KeyField form={form} name="limits.max_devices" placeholder="256" />
          )}
          <Select
            label="Aim for"
            value={state.objective}
            options={[
              ["value", "Best value"],
              ["time", "Least time"],
              ["cost", "Least cost"],
            ]}
            onChange={(objective) => update({ objective, plan: "" })}
          />
        </div>
      </Group>
    </>
  );
}
