#include "tools/io/host.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <thread>

#include "tools/io/workers.hpp"

namespace rehearse {

namespace {

/// `SOURCE_DATE_EPOCH` stands in for the clock, so that output can be reproduced.
std::chrono::year_month_day current_day() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable.
  const char* fixed = std::getenv("SOURCE_DATE_EPOCH");
  const std::time_t now = fixed != nullptr ? std::strtoll(fixed, nullptr, 10) : std::time(nullptr);
  return std::chrono::floor<std::chrono::days>(std::chrono::sys_seconds(std::chrono::seconds(now)));
}

}  // namespace

void Host::for_each(std::size_t count, const Work& work) const {
  const Work unless_cancelled = [&](std::size_t item) {
    stop_if_cancelled();
    work(item);
  };
  if (parallel_for) return parallel_for(count, unless_cancelled);
  for (std::size_t item = 0; item < count; ++item) unless_cancelled(item);
}

Host local_host(unsigned threads, std::shared_ptr<const Files> files) {
  if (threads == 0) threads = std::max(1U, std::thread::hardware_concurrency());
  return {std::move(files),
          [threads, workers = std::make_shared<std::optional<Workers>>()](std::size_t count,
                                                                          const Host::Work& work) {
            if (!*workers) workers->emplace(threads);
            (*workers)->for_each(count, work);
          },
          {},
          {},
          current_day(),
          threads};
}

}  // namespace rehearse
