#pragma once

#include "tools/interop/launch/export_builder.hpp"

namespace rehearse {

/// The figures of the plan, as constants of the Python code that sets it up.
Json plan_constants(const ExportBuilder& builder);

/// The same, with what `transformers_data.py` and `check_shape` hold the data and the model to.
Json data_constants(const ExportBuilder& builder);
/// For a program that takes a model, its data and a learning rate.
std::string example_arguments(const Workload& workload);
std::string model_need(const Workload& workload);

/// `configs/exports/NAME.py` as one file: each of its relative imports gives way to that module's
/// code, and each of its constants that `constants` has is filled in.
std::string python_program(std::string_view name, const Json& constants);

/// That program as `plan.py`, below the header.
void write_python_module(ExportBuilder& builder, std::string_view name, const Json& constants);
/// One that the user's own program calls, with their model.
void write_training_module(ExportBuilder& builder, std::string_view name, const Json& constants);

}  // namespace rehearse
