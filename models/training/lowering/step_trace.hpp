#pragma once

#include <string>

#include "models/training/lowering/step_run.hpp"

namespace rehearse {

/// What each class of devices and links does during a step.
struct StepTrace {
  struct Span {
    TimeCategory category;
    Seconds start;
    Seconds end;
    /// Of work and of the transfers that the device waits in.
    std::optional<Pass> pass{};
  };
  struct Stream {
    std::string name;
    std::vector<Span> spans;
  };
  struct Device {
    /// One device that stands for all that behave like it.
    Count device;
    Count stage;
    /// The first is the one on which it computes.
    std::vector<Stream> streams;
  };
  /// From each time on, the share of a link that is in use.
  using LoadChanges = std::vector<std::pair<Seconds, double>>;
  struct LinkLoad {
    /// One link that stands for all that behave like it.
    Link link;
    /// The share of its capacity that is used over the step.
    double mean = 0;
    /// Empty where the links are too many to follow one by one.
    LoadChanges changes{};
  };

  std::vector<Device> devices;
  std::vector<LinkLoad> links;
  /// Each link of the devices that were looked at, with its index in `links`. The others repeat
  /// them.
  std::vector<std::pair<Link, sim::ResourceId>> places;
  /// Of the busiest link of each kind.
  Table<LinkKind, LoadChanges> loads;
  Seconds length;
  /// The time of a long step's steady state that is left out, since it only repeats.
  Seconds left_out;
};

/// `input_time` is what the input pipeline needs for one step.
StepTrace trace_step(const Plan& plan, const Layout& layout, Seconds input_time);

}  // namespace rehearse
