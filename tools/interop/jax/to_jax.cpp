#include "tools/interop/launch/python_module.hpp"

namespace rehearse {
void write_jax(ExportBuilder& builder) {
  builder.require_support();
  write_python_module(builder, "jax", plan_constants(builder), "python3 train.py");
}

}  // namespace rehearse
