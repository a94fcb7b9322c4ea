#pragma once

#include "tools/analysis/response.hpp"

namespace rehearse {

/// What a web page shows of an answer: its `title`, a `summary`, its `text` and `details` as
/// blocks, and its `figures`. Null for an answer that has no pictures. Timelines need
/// `Detail::html`.
Json response_view(const Response& response);

}  // namespace rehearse
