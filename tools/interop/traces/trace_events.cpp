#include "tools/interop/traces/trace_events.hpp"

#include <array>
#include <cmath>
#include <unordered_map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "tools/io/text/diagnostic.hpp"
#include "tools/io/text/gzip.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kHowToTrace =
    "give a file that `export_chrome_trace` or `tensorboard_trace_handler` of torch.profiler wrote";

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// By the names in CUDA 11 to 13 and ROCm 6 and 7.
KernelClass class_of_kernel(const std::string& given) {
  const std::string name = boost::to_lower_copy(given);
  if (has_any(name, {"nccl", "rccl", "msccl", "deep_ep::"})) return KernelClass::communication;
  // It is named after all the operators that it came from.
  if (name.starts_with("triton_")) return KernelClass::other;
  if (has_any(name, {"flash", "fmha", "sdpa", "attn_fwd", "attn_bwd"}))
    return KernelClass::attention;
  if (has_any(name, {"gemm", "gemv", "matmul", "nvjet", "xmma", "cijk_", "fprop", "dgrad", "wgrad",
                     "scudnn", "winograd", "convol", "conv2d", "conv3d", "conv_", "sp3asmconv"}))
    return KernelClass::matmul;
  return KernelClass::other;
}

KernelClass class_of_operator(std::string_view name) {
  if (name.starts_with("aten::_scaled_dot_product_") && !name.ends_with("_math"))
    return KernelClass::attention;
  constexpr auto kMatmuls =
      std::to_array<std::string_view>({"aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm",
                                       "aten::convolution", "aten::convolution_backward"});
  return std::ranges::count(kMatmuls, name) > 0 ? KernelClass::matmul : KernelClass::other;
}

/// The keys of an event that matter.
struct ChromeEvent {
  std::string category;
  std::string name;
  std::optional<double> start;
  std::optional<double> duration;
  double thread = 0;
  double correlation = 0;
};

/// Sorts events into `TraceEvents`. Up to PyTorch 1.12, the categories had capitals.
class EventSorter {
 public:
  explicit EventSorter(TraceEvents& events) : events_(events) {}

  void add(const ChromeEvent& event) {
    if (!event.start || !event.duration || !std::isfinite(*event.start + *event.duration)) return;
    origin_ = origin_.value_or(*event.start);
    const Seconds start = kMicrosecond * (*event.start - *origin_);
    const Interval time{start, start + kMicrosecond * std::max(0.0, *event.duration)};
    const std::string_view category = event.category;
    const auto correlation = static_cast<std::uint32_t>(std::fmod(event.correlation, 0x1p32));
    if (category == "kernel" || category == "Kernel") {
      events_.kernels.push_back({time, correlation, class_of(event.name)});
    } else if (category == "gpu_memcpy" || category == "gpu_memset" || category == "Memcpy" ||
               category == "Memset") {
      events_.kernels.push_back({time, correlation, KernelClass::copy});
    } else if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime") {
      if (has_any(event.name, {"Launch", "Memcpy", "Memset"}))
        events_.launches.push_back({correlation, start});
      else if (has_any(event.name, {"Malloc", "Free", "MemMap", "MemUnmap", "MemCreate",
                                    "MemRelease", "MemSetAccess"}))
        events_.allocator.push_back(time);
    } else if (category == "user_annotation" || category == "cpu_op" || category == "Operator") {
      add_host_event(event, time);
    } else if (category == "python_function") {
      events_.has_stacks = true;
      if (event.name.ends_with("__next__") && has_any(event.name, {"dataloader.py"}))
        events_.loader.push_back(time);
    }
  }

 private:
  /// Until when a thread is inside an operator that was kept.
  struct Thread {
    Seconds operator_end{-HUGE_VAL};
    Seconds matmul_end{-HUGE_VAL};
  };

  void add_host_event(const ChromeEvent& event, Interval time) {
    const std::string& name = event.name;
    if (name.starts_with("ProfilerStep#")) return events_.steps.push_back(time);
    if (name.starts_with("enumerate(DataLoader)")) return events_.loader.push_back(time);
    if (name.starts_with("gloo:"))
      return events_.operators.push_back({time, 0, KernelClass::communication});
    if (event.category == "user_annotation" || name.starts_with("Optimizer.step#")) {
      const std::string label = name.substr(0, kLongestName);
      if (places_.size() >= kMostNames && !places_.contains(label)) return;
      const auto [place, is_new] = places_.try_emplace(label, places_.size());
      if (is_new) events_.names.push_back(label);
      return events_.annotations.push_back({time, place->second});
    }
    if (!events_.gpu.empty() && events_.backend != "gloo") return;
    Thread& thread = threads_[event.thread];
    const KernelClass kind = class_of_operator(name);
    Seconds& inside_until = kind == KernelClass::other ? thread.operator_end : thread.matmul_end;
    if (time.end <= inside_until) return;
    inside_until = time.end;
    events_.operators.push_back({time, 0, kind});
  }

  KernelClass class_of(const std::string& name) {
    if (classes_.size() > kMostNames) classes_.clear();
    const auto [known, is_new] = classes_.try_emplace(name);
    if (is_new) known->second = class_of_kernel(name);
    return known->second;
  }

  static constexpr std::size_t kMostNames = 10'000;
  static constexpr std::size_t kLongestName = 60;

  TraceEvents& events_;
  std::optional<double> origin_;
  std::unordered_map<std::string, KernelClass> classes_;
  std::unordered_map<std::string, std::size_t> places_;
  std::unordered_map<double, Thread> threads_;
};

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names.
/// Follows `{distributedInfo: {…}, deviceProperties: [{…}], traceEvents: [{…, args: {…}}]}`.
class TraceHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TraceHandler> {
 public:
  explicit TraceHandler(TraceEvents& events) : events_(events), sorter_(events) {}

  bool StartObject() { return ++depth_ < kDeepest; }
  bool StartArray() { return ++depth_ < kDeepest; }
  bool EndArray(rapidjson::SizeType /*count*/) { return --depth_ >= 0; }
  bool EndObject(rapidjson::SizeType /*count*/) {
    if (--depth_ != 2 || !in_events_) return true;
    sorter_.add(event_);
    event_.category.clear();
    event_.name.clear();
    event_.start = event_.duration = std::nullopt;
    event_.correlation = 0;
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copies*/) {
    (depth_ == 1 ? section_ : key_).assign(text, length);
    if (depth_ == 1) in_events_ = section_ == "traceEvents";
    return true;
  }
  bool String(const char* text, rapidjson::SizeType length, bool /*copies*/) {
    const std::string_view key = key_;
    if (in_events_) {
      if (depth_ == 3 && key == "cat") event_.category.assign(text, length);
      if (depth_ == 3 && key == "name") event_.name.assign(text, length);
    } else if (section_ == "deviceProperties" && key == "name") {
      events_.gpu.assign(text, length);
    } else if (section_ == "distributedInfo" && depth_ == 2 && key == "backend") {
      events_.backend.assign(text, length);
    }
    return true;
  }
  bool Double(double number) {
    const std::string_view key = key_;
    const bool is_count = number >= 0 && number < 0x1p53;
    if (in_events_ && depth_ == 3) {
      if (key == "ts") event_.start = number;
      if (key == "dur") event_.duration = number;
      if (key == "tid" && is_count) event_.thread = number;
    } else if (in_events_) {
      if (key == "correlation" && is_count) event_.correlation = number;
    } else if (section_ == "distributedInfo" && depth_ == 2 && is_count) {
      if (key == "rank") events_.rank = std::llround(number);
      if (key == "world_size") events_.world_size = std::llround(number);
    }
    return true;
  }
  bool Int(int number) { return Double(number); }
  bool Uint(unsigned number) { return Double(number); }
  bool Int64(std::int64_t number) { return Double(static_cast<double>(number)); }
  bool Uint64(std::uint64_t number) { return Double(static_cast<double>(number)); }

 private:
  /// The parser recurses.
  static constexpr int kDeepest = 64;

  TraceEvents& events_;
  EventSorter sorter_;
  ChromeEvent event_;
  int depth_ = 0;
  bool in_events_ = false;
  std::string section_;
  std::string key_;
};

/// A file as a stream of RapidJSON's, which counts its lines and reports its progress.
class TraceStream {
 public:
  using Ch = char;

  TraceStream(std::istream& file, bool is_compressed, const Host& host) : file_(file), host_(host) {
    if (is_compressed) gzip_.emplace(file);
    fill();
    if (std::string_view(next_, end_).starts_with("\xEF\xBB\xBF")) next_ += 3;
  }

  [[nodiscard]] char Peek() const { return *next_; }
  char Take() {
    const char taken = *next_;
    if (++next_ >= end_) fill();
    return taken;
  }
  [[nodiscard]] static std::size_t Tell() { return 0; }
  // The parser names these, and calls them only to parse in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  [[nodiscard]] bool is_at_end() const { return next_ == end_; }
  [[nodiscard]] Count line() const {
    return 1 + lines_ + std::count<const char*>(buffer_.data(), next_, '\n');
  }
  [[nodiscard]] const char* fault() const { return gzip_ ? gzip_->fault() : nullptr; }

 private:
  void fill() {
    host_.stop_if_cancelled();
    lines_ += std::count(buffer_.data(), end_, '\n');
    const std::span<char> room(buffer_.data(), buffer_.size() - 1);
    const std::size_t size =
        gzip_ ? gzip_->read(room) : file_.read(room.data(), std::ssize(room)).gcount();
    buffer_[size] = '\0';
    next_ = buffer_.data();
    end_ = next_ + size;
    if (const std::streamoff at = file_.tellg(); host_.on_progress && at > reported_)
      host_.on_progress({.read = Bytes{1} * (at - std::exchange(reported_, at))});
  }

  std::istream& file_;
  const Host& host_;
  std::optional<GzipReader> gzip_;
  std::vector<char> buffer_ = std::vector<char>(1U << 18U);
  char* next_ = buffer_.data();
  char* end_ = next_;
  Count lines_ = 0;
  std::streamoff reported_ = 0;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool is_trace(const Files& files, const std::filesystem::path& path) {
  if (files.kind_of(path) != Files::Kind::file || path == "-") return false;
  const std::string extension = boost::to_lower_copy(path.extension().string());
  if (extension != ".json") return extension == ".gz";
  std::string head(4096, '\0');
  try {
    head.resize(files.open(path)->read(head.data(), std::ssize(head)).gcount());
  } catch (const std::system_error&) {
    // The reader of other files says why.
    return false;
  }
  return has_any(head, {"\"traceEvents\"", "\"schemaVersion\"", "\"deviceProperties\"", "\"ph\""});
}

TraceEvents read_trace_events(const std::filesystem::path& path, const Host& host) {
  const auto refuse = [&](const std::string& cause, std::string_view help) {
    fail({}, fmt::format("{}: {}", path.string(), cause), std::string(help));
  };
  std::unique_ptr<std::istream> file;
  try {
    file = host.files->open(path);
  } catch (const std::system_error& error) {
    refuse("it cannot be read: " + error.code().message(), "check its permissions");
  }
  TraceEvents events;
  TraceHandler handler(events);
  TraceStream stream(*file, file->peek() == '\x1f', host);
  constexpr unsigned kFlags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag;
  const rapidjson::ParseResult parsed = rapidjson::Reader().Parse<kFlags>(stream, handler);
  constexpr std::string_view kCopyAgain =
      "copy it again, or record it again and let the job go on until the file is written";
  if (stream.fault() != nullptr)
    refuse(fmt::format("its compressed data is damaged ({})", stream.fault()), kCopyAgain);
  if (parsed.IsError() && stream.is_at_end())
    refuse(fmt::format("the trace is cut short, at line {}", exact_text(stream.line())),
           kCopyAgain);
  if (parsed.IsError())
    refuse(fmt::format("line {} is not the JSON of a trace: {}", exact_text(stream.line()),
                       rapidjson::GetParseError_En(parsed.Code())),
           kHowToTrace);
  const bool is_on_gpu = !events.gpu.empty() && events.backend != "gloo";
  if (events.kernels.empty() && is_on_gpu)
    refuse("the job has a GPU, and the trace has none of its kernels",
           "record it with `activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]`");
  if (events.kernels.empty() && events.operators.empty())
    refuse("it has no kernel or operator, as a trace of PyTorch's profiler would", kHowToTrace);
  return events;
}

}  // namespace rehearse
