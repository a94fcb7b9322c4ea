#pragma once

#include <mutex>

#include "models/training/job/job.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

/// Adds up what a command's searches report, each of them since its own last report.
class ProgressTotal {
 public:
  explicit ProgressTotal(const Host& host) : host_(host) {}

  void add(const Progress& more) {
    const std::lock_guard lock(lock_);
    total_.candidates += more.candidates;
    total_.simulated += more.simulated;
    total_.read += more.read;
    total_.to_read += more.to_read;
    if (more.best.job != nullptr) total_.best = {&(best_ = *more.best.job), more.best.step_time};
    host_.on_progress(total_);
  }

 private:
  const Host& host_;
  std::mutex lock_;
  Progress total_;
  Job best_;
};

}  // namespace rehearse
