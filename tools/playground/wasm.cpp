// The playground's simulator in a browser. Only Emscripten builds this file.
#include <emscripten/bind.h>

#include "tools/playground/messages.hpp"

namespace {

std::string answer(const std::string& message, const emscripten::val& send) {
  return rehearse::answer_message(message, rehearse::local_host(1),
                                  [&](const std::string& line) { send(line); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(rehearse) { emscripten::function("answer", &answer); }
