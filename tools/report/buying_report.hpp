#pragma once

#include "tools/analysis/compare/comparison.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/report/page.hpp"

namespace rehearse {

Json purchase_json(const std::optional<Purchase>& purchase);
std::string purchase_sentence(const Purchase& purchase);

/// These two are for a comparison that has `buying`.
Json buying_json(const WhatIf& comparison);
void add_buying(Page& page, const WhatIf& comparison, const std::vector<std::string>& labels);

}  // namespace rehearse
