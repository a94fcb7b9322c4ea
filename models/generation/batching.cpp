#include "models/generation/batching.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace rehearse {
namespace {

constexpr double kNoResponses = 1e-9;

/// Responses are counted by their age in strides, as if none had ended yet.
class Scheduler {
 public:
  Scheduler(const Requests& requests, const ResponseLengths& lengths, const BatchCosts& costs)
      : requests_(requests), lengths_(lengths), costs_(costs), ages_(lengths.alive.size()) {
    const double own_prompt = requests.prompt / requests.sharing;
    for (std::size_t index = 0; index < ages_.size(); ++index) {
      const double end = lengths.stride * (requests.reserves_cache ? ages_.size() : index + 1);
      ages_[index] = {
          .share = std::max(lengths.at_start[index], 1e-30),
          .cache = costs.cache(own_prompt + end),
          .attention = costs.attention(requests.prompt + lengths.stride * (index + 0.5)),
          .log_ended = std::log1p(-std::min(lengths.alive[index], 1 - 1e-12)),
          .prefill = own_prompt + lengths.stride * index};
    }
    ages_.front().waiting = requests.responses;
  }

  Drained run() && {
    for (bool goes_on = true; goes_on; goes_on = advance()) {
      if (!preempt()) admit();
      done_.cache = std::max(done_.cache, used_);
      done_.sequences = std::max(done_.sequences, sequences_);
      decode();
    }
    return done_;
  }

 private:
  struct Age {
    /// Of the responses, those that get this old.
    double share = 0;
    Bytes cache{};
    Seconds attention{};
    double log_ended = 0;
    double prefill = 0;
    double running = 0;
    double waiting = 0;
  };

  void start(Age& age, double responses) {
    age.running += responses;
    age.waiting -= responses;
    sequences_ += responses * age.share;
    used_ += responses * age.share * age.cache;
  }

  bool preempt() {
    const double before = done_.preemptions;
    for (Age& age : std::span(ages_).subspan(youngest_, end_ - youngest_)) {
      if (used_ <= requests_.cache * (1 + 1e-9)) break;
      const double responses =
          std::min(age.running, (used_ - requests_.cache) / (age.share * age.cache));
      start(age, -responses);
      done_.preemptions += responses * age.share;
    }
    return done_.preemptions > before;
  }

  void admit() {
    double tokens = 0;
    double contexts = 0;
    for (std::size_t index = end_; index-- > youngest_;) {
      Age& age = ages_[index];
      if (age.waiting < kNoResponses) continue;
      const double room =
          std::min(requests_.max_sequences - sequences_, (requests_.cache - used_) / age.cache);
      const double responses = std::clamp(room / age.share, 0.0, age.waiting);
      start(age, responses);
      tokens += responses * age.share * age.prefill;
      contexts +=
          responses * age.share * age.prefill * (requests_.prompt + lengths_.stride * index);
      if (age.waiting >= kNoResponses) break;
    }
    if (tokens > kNoResponses) done_.time += costs_.prefill(tokens, contexts / tokens);
  }

  void decode() {
    double sequences = 0;
    double log_none = 0;
    Seconds attention;
    for (std::size_t index = youngest_; index < end_; ++index) {
      const Age& age = ages_[index];
      sequences += age.running * lengths_.alive[index];
      attention += age.running * lengths_.alive[index] * age.attention;
      log_none += age.running * age.log_ended;
    }
    if (sequences < kNoResponses) return;
    // The chance that any engine still has a response to go on with.
    const double busy = -std::expm1(log_none * requests_.all_responses / requests_.responses);
    const double batch = std::max(1.0, sequences);
    done_.time += costs_.decode(batch, attention * (batch / sequences)) * (lengths_.stride * busy);
  }

  /// Returns whether any response is left.
  bool advance() {
    bool is_any_left = false;
    sequences_ = 0;
    used_ = {};
    end_ = std::min(end_ + 1, ages_.size());
    for (std::size_t index = end_; index-- > youngest_;) {
      Age& age = ages_[index];
      age.running = index > youngest_ ? ages_[index - 1].running : 0;
      sequences_ += age.running * age.share;
      used_ += age.running * age.share * age.cache;
      is_any_left = is_any_left || age.running + age.waiting >= kNoResponses;
    }
    while (is_any_left && ages_[youngest_].running == 0 && ages_[youngest_].waiting < kNoResponses)
      ++youngest_;
    return is_any_left;
  }

  const Requests& requests_;
  const ResponseLengths& lengths_;
  const BatchCosts& costs_;
  std::vector<Age> ages_;
  /// The ages outside these have no responses.
  std::size_t youngest_ = 0;
  std::size_t end_ = 1;
  double sequences_ = 0;
  Bytes used_;
  Drained done_;
};

}  // namespace

Drained drain(const Requests& requests, const ResponseLengths& lengths, const BatchCosts& costs) {
  double mean = 0;
  for (const double share : lengths.alive) mean += share * lengths.stride;
  const double at_once =
      std::min(requests.max_sequences,
               requests.cache / costs.cache(requests.prompt / requests.sharing + mean));
  // After this many batches in a row, each further response adds the same.
  constexpr double kSampledBatches = 16;
  const double sample = std::ceil(kSampledBatches * at_once);
  if (requests.responses <= 2 * sample) return Scheduler(requests, lengths, costs).run();
  const auto of = [&](double responses) {
    Requests fewer = requests;
    fewer.all_responses *= responses / requests.responses;
    fewer.responses = responses;
    return Scheduler(fewer, lengths, costs).run();
  };
  const Drained first = of(sample);
  Drained all = of(2 * sample);
  const double more = requests.responses / sample - 2;
  all.time += (all.time - first.time) * more;
  all.preemptions += (all.preemptions - first.preemptions) * more;
  return all;
}

}  // namespace rehearse
