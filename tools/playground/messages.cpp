#include "tools/playground/messages.hpp"

#include <algorithm>
#include <chrono>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "tools/api/run.hpp"
#include "tools/arguments/parser.hpp"
#include "tools/arguments/requests.hpp"
#include "tools/report/html/choices.hpp"
#include "tools/report/html/view.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse {
namespace {

std::string reply_line(const Response& response) {
  Json reply = outcome_json(response);
  reply["answer"] = response_json(response);
  reply["view"] = response_view(response);
  reply["choices"] = choices_in(response.answer);
  return json_text(reply, false);
}

std::string from_base64(std::string_view text) {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  text = text.substr(0, text.find('='));
  std::string bytes(text.size() * 3 / 4, '\0');
  std::copy_n(Decoder(text.data()), bytes.size(), bytes.begin());
  return bytes;
}

std::shared_ptr<MemoryFiles> files_of(const nlohmann::json& message) {
  using Named = std::map<std::string, std::string>;
  Named files = message.value("files", Named{});
  for (const auto& [name, text] : message.value("base64_files", Named{}))
    files[name] = from_base64(text);
  return std::make_shared<MemoryFiles>(std::move(files));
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
    host.files = files_of(fields);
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
  } catch (const boost::archive::iterators::dataflow_exception&) {
    return refusal_line({{}, "a file of the request is not in base64", "reload the page"});
  }
}

}  // namespace rehearse
