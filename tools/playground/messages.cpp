#include "tools/playground/messages.hpp"

#include <chrono>

#include "tools/api/run.hpp"
#include "tools/arguments/parser.hpp"
#include "tools/arguments/requests.hpp"
#include "tools/report/html/view.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse {
namespace {

std::string reply_line(const Response& response) {
  Json reply = outcome_json(response);
  reply["answer"] = response_json(response);
  reply["view"] = response_view(response);
  return json_text(reply, false);
}

}  // namespace

std::string refusal_line(const Diagnostic& error) {
  return reply_line({Status::bad_input, {}, {error}});
}

std::string answer_message(const std::string& message, Host host,
                           const std::function<void(const std::string& line)>& send) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kBetweenReports{100};
  try {
    const auto fields = nlohmann::json::parse(message);
    host.files =
        std::make_shared<MemoryFiles>(fields.value("files", std::map<std::string, std::string>{}));
    const Request request =
        request_of(parse_arguments(fields.at("arguments").get<std::vector<std::string>>()),
                   fields.value("timelines", false) ? Detail::html : Detail::json);
    Clock::time_point next = Clock::now() + kBetweenReports;
    host.on_progress = [&](const Progress& progress) {
      if (Clock::now() < next) return;
      next = Clock::now() + kBetweenReports;
      send(json_text({{"progress", progress_sentence(progress)}}, false));
    };
    return reply_line(run(request, host));
  } catch (const InputError& error) {
    return reply_line({Status::bad_input, {}, error.diagnostics()});
  } catch (const nlohmann::json::exception& error) {
    return refusal_line(
        {{}, std::string("the request is malformed: ") + error.what(), "reload the page"});
  }
}

}  // namespace rehearse
