#include "tools/interop/launch/python_module.hpp"

namespace rehearse {
void write_tensorflow(ExportBuilder& builder) {
  builder.require_support();
  Json constants = plan_constants(builder);
  constants["STRATEGY"] = tensorflow_strategy(builder.job);
  write_python_module(builder, "tensorflow", constants, "python3 train.py");
}

}  // namespace rehearse
