#include <array>

#include "models/schedule/schedule.hpp"

namespace rehearse {

extern const Schedule kGPipe;
extern const Schedule kZeroBubble;
extern const Schedule kZeroBubbleV;

std::span<const Schedule* const> schedules() {
  static constexpr std::array kAll{&kGPipe, &kOneFOneB, &kInterleaved, &kZeroBubble, &kZeroBubbleV};
  return kAll;
}

}  // namespace rehearse
