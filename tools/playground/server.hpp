#pragma once

#include <functional>
#include <string>

namespace rehearse {

/// Serves the playground on 127.0.0.1 until the process ends. Port 0 is any that is free.
/// `on_ready` gets the address. Throws `InputError` where the port cannot be had.
void serve_playground(int port, unsigned threads,
                      const std::function<void(const std::string&)>& on_ready);

}  // namespace rehearse
