#pragma once

#include "models/collective/lone_collective.hpp"
#include "models/config/scenario_writer.hpp"
#include "tools/advise/remedies.hpp"
#include "tools/report/page.hpp"

namespace rehearse {

inline constexpr int kSchemaVersion = 1;

/// One line, or indented. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& document, bool indented);

Json result_json(const Result& result);
Json remedies_json(const std::vector<Remedy>& remedies);
std::string result_text(const Result& result, const std::vector<Remedy>& remedies, TextStyle style);
void add_remedies(Page& page, const std::vector<Remedy>& remedies);
void add_assumptions(Page& page, const std::vector<std::string>& assumptions);

Json collective_json(const CollectiveResult& result, const Cluster& cluster);
std::string collective_text(const CollectiveResult& result, const Transfer& transfer,
                            const Cluster& cluster, TextStyle style);

}  // namespace rehearse
