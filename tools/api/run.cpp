#include "tools/api/run.hpp"

#include <new>

#include "sim/task_graph.hpp"
#include "tools/api/commands.hpp"
#include "tools/api/environment.hpp"
#include "tools/api/progress_total.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {

namespace {

Deadline deadline_after(const std::string& limit) {
  // The clock's count would overflow within centuries.
  constexpr Seconds kLongest{1e9};
  const Seconds time = std::min(read_duration(flag_value("--time-limit", limit)), kLongest);
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<Deadline::duration>(
                                                std::chrono::duration<double>(time.count()));
}

Response answer(const Request& request, Host& host, std::vector<Diagnostic>& warnings) {
  const auto failure = [](Status status, std::string message, std::string help = {}) {
    return Response{status, {}, {{{}, std::move(message), std::move(help)}}};
  };
  if (!host.files) return failure(Status::internal_error, "the host has no `files`");
  try {
    Call call{host, request.environment, request.detail, request, warnings};
    if (!call.environment) call.environment = environment_for(request, host, warnings);
    host.stop_if_cancelled();
    if (!request.time_limit.empty()) {
      host.time_limit = std::make_shared<TimeLimit>();
      host.time_limit->deadline = deadline_after(request.time_limit);
    }
    return std::visit([&](const auto& command) { return respond(command, call); }, request.command);
  } catch (const InputError& error) {
    return {Status::bad_input, {}, error.diagnostics()};
  } catch (const Cancelled&) {
    return failure(Status::cancelled, "cancelled");
  } catch (const sim::LimitExceeded& limit) {
    return failure(Status::bad_input, limit.what(),
                   "use a smaller batch, or allow faster hardware");
  } catch (const std::bad_alloc&) {
    return failure(Status::bad_input, "out of memory",
                   "narrow the search with `limits`, use fewer `--threads`, or drop `--no-fold` "
                   "and `--exhaustive`");
  } catch (const std::exception& error) {
    return failure(Status::internal_error,
                   std::string("this is a bug in rehearse: ") + error.what());
  }
}

}  // namespace

Response run(const Request& request, const Host& host) {
  std::vector<Diagnostic> warnings;
  ProgressTotal total(host);
  Host inner = host;
  if (host.on_progress) inner.on_progress = [&](const Progress& more) { total.add(more); };
  Response response = answer(request, inner, warnings);
  // Advice says so itself, with how much may be left.
  if (inner.time_limit && inner.time_limit->has_cut_a_search &&
      !std::holds_alternative<AdviseRequest>(request.command))
    warnings.push_back(
        {{}, "the time limit cut a search short, so a better plan may be left", "allow more time"});
  response.warnings = std::move(warnings);
  return response;
}

}  // namespace rehearse
