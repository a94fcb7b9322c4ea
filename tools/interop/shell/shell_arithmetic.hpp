#pragma once

#include <functional>
#include <optional>
#include <string>

#include "models/names.hpp"

namespace rehearse {

/// The value of `$((text))`, for whole numbers, variables, brackets and `+ - * / %`. Nothing for
/// any other text, an unknown variable or an overflow.
std::optional<Count> shell_arithmetic(
    std::string_view text, const std::function<std::string(const std::string&)>& value_of);

}  // namespace rehearse
