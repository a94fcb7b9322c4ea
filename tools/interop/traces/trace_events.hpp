#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/interop/traces/intervals.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

enum class KernelClass : std::uint8_t { matmul, attention, other, copy, communication };
constexpr auto names_of(KernelClass /*tag*/) {
  return spelled("matmul", "attention", "other", "copy", "communication");
}

/// What is kept of a trace of PyTorch's profiler. Times count from its first event.
struct TraceEvents {
  struct Work {
    Interval time;
    /// What ties it to its launch.
    std::uint32_t correlation;
    KernelClass kind;
  };
  struct Launch {
    std::uint32_t correlation;
    Seconds time;
  };
  struct Annotation {
    Interval time;
    /// Its place in `names`.
    std::size_t name;
  };

  std::optional<Count> rank;
  std::optional<Count> world_size;
  std::string backend;
  /// Empty on a machine without one.
  std::string gpu;
  /// Python's calls were recorded too, which slows the host.
  bool has_stacks = false;

  Intervals steps;
  std::deque<Work> kernels;
  std::deque<Launch> launches;
  /// For a job on CPUs: the outermost operators, the matmuls within them, and the collectives.
  std::deque<Work> operators;
  /// The host waits for a batch, and for the driver to allocate or free.
  Intervals loader;
  Intervals allocator;
  std::deque<Annotation> annotations;
  std::vector<std::string> names;
};

/// By its name and its first bytes.
bool is_trace(const Files& files, const std::filesystem::path& path);

/// Streams the file, and reports the bytes that it has read. Throws `InputError` for one that is
/// cut short or of another kind.
TraceEvents read_trace_events(const std::filesystem::path& path, const Host& host);

}  // namespace rehearse
