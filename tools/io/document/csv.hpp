#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tools/io/document/document.hpp"

namespace rehearse {

/// A line of a source is a source of its own.
using Lines = std::vector<std::shared_ptr<const Source>>;
Lines lines_of(const Source& source);

/// The cells of one line. Nothing where a quote is never closed.
std::optional<std::vector<Node>> cells_of(const std::shared_ptr<const Source>& line,
                                          char separator);
/// A quoted cell may go on over the following lines, in which case `line` moves to the last.
std::vector<Node> row_at(Lines::const_iterator& line, Lines::const_iterator end, char separator);

}  // namespace rehearse
