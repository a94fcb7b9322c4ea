#pragma once

#include "tools/analysis/launch/export.hpp"
#include "tools/interop/import.hpp"
#include "tools/interop/vertex/spec_check.hpp"
#include "tools/report/page.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json check_json(const SpecCheck& check);
std::string check_text(const SpecCheck& check, TextStyle style);

Json export_json(const Export& exported);
/// What goes beside the configuration: its notes, or why it is refused and what would do.
std::string export_remarks(const Export& exported, TextStyle style);

Json import_json(const Imported& job);
/// The scenario, under comments on what was assumed and what was left.
std::string import_text(const Imported& job);
std::string import_remarks(const Imported& job);

}  // namespace rehearse
