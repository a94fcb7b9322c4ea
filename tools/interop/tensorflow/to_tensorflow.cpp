#include "tools/interop/launch/python_module.hpp"

namespace rehearse {
void write_tensorflow(ExportBuilder& builder) {
  builder.require_support();
  if (!builder.has_text()) return;
  Json constants = plan_constants(builder);
  constants["STRATEGY"] = tensorflow_strategy(builder.job);
  if (builder.cluster.torus) builder.needs.emplace_back("TPU_NAME, which is `local` on one host.");
  if (builder.cluster.torus) builder.start.packages = {"'etils[epath]'"};
  write_training_module(builder, "tensorflow", constants);
}

}  // namespace rehearse
