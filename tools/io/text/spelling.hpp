#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rehearse {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Lower case, without the separators that spellings differ in: `ResNet_50` is `resnet50`.
std::string normalised(std::string_view name);

/// The same, but digits stay apart: `llama-2-7b` is not `llama-27b`.
std::string normalised_name(std::string_view name);

/// Known names, the most like `word` first.
std::vector<std::string> nearest(std::string_view word, const std::vector<std::string>& known,
                                 std::size_t most);
/// The one that `word` is probably a slip for.
std::optional<std::string> likely_meant(std::string_view word,
                                        const std::vector<std::string>& known);

}  // namespace rehearse
