#pragma once

#include <string>
#include <string_view>

#include "tools/interop/launch/export_builder.hpp"

namespace rehearse {
/// The constants that describe the plan, for a module of `configs/exports/` to take its own from.
Json plan_constants(const ExportBuilder& builder);
/// Fills `text` with that module: the heading, how to start it, and these values for its constants.
void write_python_module(ExportBuilder& builder, std::string_view name, const Json& constants,
                         const std::string& command);

}  // namespace rehearse
