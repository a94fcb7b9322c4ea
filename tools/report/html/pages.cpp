#include "tools/report/html/pages.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/html/view.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kNoNetwork =
    R"(<meta http-equiv="Content-Security-Policy" content="connect-src 'none'">)";

std::string accuracy_html(const Validation& validation) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<title>Predictions against measured runs</title></head>
<body>{}</body></html>
)",
                     accuracy_plot(validation.report, validation.method));
}

std::string preformatted(const std::string& text) {
  std::string html;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) html += escaped(line) + '\n';
  return "<pre>" + html + "</pre>";
}

}  // namespace

std::string playground_html() { return embedded_sources("page.html").front()->text; }

std::string response_html(const Response& response) {
  if (const auto* its = std::get_if<Validation>(&response.answer)) return accuracy_html(*its);
  const Json view = response_view(response);
  return view.is_null() ? "" : report_html(view, response_text(response, {.verbose = true}));
}

std::string report_html(const Json& view, const std::string& text) {
  std::string page = playground_html();
  // No text of a user can then close the element.
  const std::string data = boost::replace_all_copy(json_text(view, false), "<", "\\u003c");
  boost::replace_first(
      page, "<!--data-->",
      fmt::format(
          R"(<script type="application/json" id="report">{}</script><noscript>{}</noscript>)", data,
          preformatted(text)));
  boost::replace_first(
      page, "<title>rehearse playground</title>",
      fmt::format("{}<title>{}</title>", kNoNetwork, escaped(view["title"].get<std::string>())));
  return page;
}

}  // namespace rehearse
