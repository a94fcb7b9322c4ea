#include "tools/interop/launch/python_module.hpp"

namespace rehearse {
void write_jax(ExportBuilder& builder) {
  builder.require_support();
  if (!builder.has_text()) return;
  builder.start.packages = {"optax", "orbax-checkpoint"};
  write_training_module(builder, "jax", plan_constants(builder));
}

}  // namespace rehearse
