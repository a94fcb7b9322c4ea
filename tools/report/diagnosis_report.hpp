#pragma once

#include "tools/analysis/diagnose/diagnosis.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json diagnosis_json(const Diagnosis& diagnosis);
std::string diagnosis_text(const Diagnosis& diagnosis, TextStyle style);

Json suspects_json(const Diagnosis& diagnosis);
void add_suspects(Page& page, const Diagnosis& diagnosis);
/// The measured time against the predicted one, which it must have.
std::string gap_sentence(const Diagnosis& diagnosis);
std::string_view part_phrase(StepPart part);

}  // namespace rehearse
