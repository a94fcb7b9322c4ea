#include "tools/playground/server.hpp"

#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>

#include <fmt/format.h>
#include <httplib.h>

#include "tools/io/text/words.hpp"
#include "tools/playground/messages.hpp"
#include "tools/report/html/pages.hpp"

namespace rehearse {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kLoopback = "127.0.0.1";
constexpr const char* kJsonLines = "application/x-ndjson";
constexpr std::size_t kLargestRequest = std::size_t{64} << 20U;
/// Far more than may work, so that slow or busy connections leave room to answer the others.
constexpr std::size_t kMostConnections = 256;
constexpr long kMostAtWork = 16;
constexpr std::chrono::seconds kLongestUpload{10};
constexpr std::chrono::seconds kLongestAnswer{120};

void refuse(httplib::Response& response, int status, const std::string& cause,
            const std::string& fix) {
  response.status = status;
  response.set_content(refusal_line({{}, cause, fix}), kJsonLines);
}

/// Another site's page reaches a local port under its own `Origin`, or through DNS under its own
/// `Host`.
bool is_own_page(const httplib::Request& request, int port) {
  const std::string host = request.get_header_value("Host");
  const std::string ending = port == 80 ? "" : fmt::format(":{}", port);
  return (host == kLoopback + ending || host == "localhost" + ending) &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

/// The lines of one answer. The page cancels it by closing the connection, which a write finds out.
class AnswerStream {
 public:
  explicit AnswerStream(httplib::DataSink& sink) : sink_(sink) {}

  void send(const std::string& line) {
    const std::lock_guard lock(lock_);
    if (!is_closed_) is_closed_ = !sink_.write(line.data(), line.size());
  }

  [[nodiscard]] bool is_late() const { return Clock::now() > start_ + kLongestAnswer; }

  bool is_over() {
    if (const Clock::time_point now = Clock::now(); now > next_check_.load()) {
      next_check_ = now + kBetweenChecks;
      send("\n");
    }
    return is_closed_ || is_late();
  }

 private:
  static constexpr std::chrono::milliseconds kBetweenChecks{50};

  httplib::DataSink& sink_;
  std::mutex lock_;
  Clock::time_point start_ = Clock::now();
  std::atomic<Clock::time_point> next_check_{start_ + kBetweenChecks};
  std::atomic<bool> is_closed_ = false;
};

void answer_into(httplib::DataSink& sink, const std::string& message, unsigned threads) {
  AnswerStream stream(sink);
  Host host = local_host(threads);
  host.is_cancelled = [&] { return stream.is_over(); };
  const std::string reply =
      answer_message(message, host, [&](const std::string& line) { stream.send(line); });
  stream.send(
      stream.is_late()
          ? refusal_line({{},
                          fmt::format("the playground stops after {} s", kLongestAnswer.count()),
                          "narrow the search with `limits`, or use the command line"})
          : reply);
  sink.done();
}

std::optional<std::string> read_message(const httplib::Request& request,
                                        httplib::Response& response,
                                        const httplib::ContentReader& read) {
  if (request.get_header_value("Content-Type") != "application/json") {
    refuse(response, 415, "the request is not JSON", "send it as `application/json`");
    return std::nullopt;
  }
  std::string message;
  const Clock::time_point deadline = Clock::now() + kLongestUpload;
  // The library's own limit does not hold for a body in chunks, nor after it is decompressed.
  if (read([&](const char* data, std::size_t size) {
        return message.append(data, size).size() <= kLargestRequest && Clock::now() < deadline;
      }))
    return message;
  refuse(response, 413,
         fmt::format("a request may hold {} and take {} s to arrive",
                     memory_text(Bytes{kLargestRequest}), kLongestUpload.count()),
         "use smaller files, or the command line");
  return std::nullopt;
}

}  // namespace

void serve_playground(int port, unsigned threads,
                      const std::function<void(const std::string&)>& on_ready) {
  const std::string page = playground_html();
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kMostConnections); };
  // Each answer holds a copy for as long as it works.
  const auto at_work = std::make_shared<const bool>();
  // The library's default lets a second server share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  // The unread body of a refused request must not be taken for the next request.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(kLargestRequest);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (!is_own_page(request, port)) {
      refuse(response, 403, "the request comes from another site",
             fmt::format("open http://{}:{}/", kLoopback, port));
    } else if (request.method == "GET" && request.path == "/") {
      // A provider, since the library would spend a second compressing a plain body.
      response.set_content_provider(
          page.size(), "text/html; charset=utf-8",
          [&](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
            return offset + size <= page.size() && sink.write(page.data() + offset, size);
          });
    } else if (request.method == "POST" && request.path == "/run") {
      return httplib::Server::HandlerResponse::Unhandled;
    } else {
      refuse(response, 404, "there is no such page",
             "open the address that `rehearse playground` printed");
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post("/run", [&](const httplib::Request& request, httplib::Response& response,
                          const httplib::ContentReader& read) {
    auto place = at_work;
    if (place.use_count() > kMostAtWork + 1)
      return refuse(response, 503, "the playground is busy with other requests",
                    "try again in a moment");
    std::optional<std::string> message = read_message(request, response, read);
    if (!message) return;
    response.set_chunked_content_provider(
        kJsonLines, [&, message = std::move(message), place = std::move(place)](
                        std::size_t /*offset*/, httplib::DataSink& sink) {
          answer_into(sink, *message, threads);
          return true;
        });
  });

  const int asked = port;
  if (asked == 0) port = server.bind_to_any_port(kLoopback);
  if (asked == 0 ? port < 0 : !server.bind_to_port(kLoopback, port))
    fail({},
         errno == EADDRINUSE ? fmt::format("port {} is in use", asked)
                             : fmt::format("port {} cannot be opened: {}", asked,
                                           std::generic_category().message(errno)),
         "name another with `--port`, or leave it out to get a free one");
  on_ready(fmt::format("http://{}:{}/", kLoopback, port));
  server.listen_after_bind();
}

}  // namespace rehearse
