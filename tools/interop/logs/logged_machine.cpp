#include "tools/interop/logs/logged_machine.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {

void name_logged_machine(TrainingLog& log, const Catalog& catalog) {
  if (!log.accelerator) return;
  const Accelerator* device = catalog.accelerators.find(log.accelerator->text);
  if (device == nullptr)
    fail(log.accelerator->at, fmt::format("`{}` is not in the catalog", log.accelerator->text),
         "add it with `--catalog`, or give the nearest machine with `--set cluster.machine=NAME`");
  const std::vector<Machine>& machines = catalog.machines.entries();
  const auto own = std::ranges::find_if(machines, [&](const Machine& its) {
    return its.provider == "nvidia" && its.accelerator && its.accelerator->name == device->name;
  });
  constexpr Count kUsualDevices = 8;
  log.job.machine = own != machines.end()
                        ? own->name
                        : fmt::format("{{accelerator: {}, devices: {}}}", device->name,
                                      std::min(log.job.devices.value_or(1), kUsualDevices));
  log.job.machine_is_named = true;
  log.job.assumed.push_back(
      fmt::format("the machine {}, for the {} that the log names; give yours with `--set "
                  "cluster.machine=NAME`",
                  log.job.machine, log.accelerator->text));
}

void note_other_accelerator(const TrainingLog& log, const Machine& machine, const Catalog& catalog,
                            std::vector<std::string>& notes) {
  if (!log.accelerator || !machine.accelerator) return;
  const Accelerator* named = catalog.accelerators.find(log.accelerator->text);
  const std::optional<Bytes> memory = device_memory(machine);
  // Drivers keep a few percent of the memory to themselves.
  const bool other_memory =
      memory && log.accelerator_memory && std::abs(*log.accelerator_memory / *memory - 1) > 0.1;
  if (!other_memory && (named == nullptr || named->name == machine.accelerator->name)) return;
  notes.push_back(fmt::format(
      "the GPU {}, though line {} names {}{}", machine.accelerator->name,
      line_of(log.accelerator->at), log.accelerator->text,
      log.accelerator_memory ? " with " + memory_text(*log.accelerator_memory) : std::string()));
}

}  // namespace rehearse
