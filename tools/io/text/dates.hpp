#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace rehearse {

/// The days that a date may mean, in the ways that people write one: two for `03/04/2026`, and none
/// for other text. A month alone is its last day.
std::vector<std::chrono::year_month_day> readings_of_date(const std::string& text);

}  // namespace rehearse
