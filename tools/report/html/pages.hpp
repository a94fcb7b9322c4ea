#pragma once

#include <string>

#include "tools/analysis/response.hpp"

namespace rehearse {

/// One page that needs no other file and is barred from the network; empty for an answer that has
/// no pictures. Timelines need `Detail::html`.
std::string response_html(const Response& response);

/// The page for a `response_view`. Without scripts, it shows `text`.
std::string report_html(const Json& view, const std::string& text);

/// The same page without an answer, which makes it the playground.
std::string playground_html();

}  // namespace rehearse
