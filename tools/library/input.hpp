#pragma once

#include <rehearse/rehearse.hpp>

#include "tools/analysis/response.hpp"

namespace rehearse {

struct Input::Parts : Loaded {
  static Input wrap(Loaded loaded) {
    return Input(std::make_shared<const Parts>(Parts{std::move(loaded)}));
  }
  static const Parts& of(const Input& input) { return *input.parts_; }
};

/// Throws its errors, if it has any, as the public header promises.
void throw_errors(const Response& response);

}  // namespace rehearse
