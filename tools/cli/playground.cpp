#include "tools/cli/playground.hpp"

#include <cstdlib>
#include <ostream>

#include "tools/playground/server.hpp"

namespace rehearse {

Status run_playground(const Arguments& arguments, const Console& console) {
#ifdef __APPLE__
  const std::string opener = "open";
#else
  const std::string opener = "xdg-open";
#endif
  serve_playground(arguments.port, arguments.threads, [&](const std::string& address) {
    console.out << address << std::endl;
    console.err << "The playground is at that address. Ctrl-C stops it.\n" << std::flush;
    if (arguments.no_open) return;
    // Without a browser, the address has been printed.
    std::ignore = std::system((opener + " " + address + " </dev/null >/dev/null 2>&1 &").c_str());
  });
  console.err << "error: the server has stopped\n";
  return Status::internal_error;
}

}  // namespace rehearse
