#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

enum class DeviceKind : std::uint8_t { gpu, tpu, cpu };
constexpr auto names_of(DeviceKind /*tag*/) { return spelled("gpu", "tpu", "cpu"); }

enum class Precision : std::uint8_t { fp64, fp32, tf32, fp16, bf16, fp8 };
constexpr auto names_of(Precision /*tag*/) {
  return spelled("fp64", "fp32", "tf32", "fp16", "bf16", "fp8");
}

/// Trained beside master weights in fp32.
constexpr bool is_mixed(Precision precision) { return precision >= Precision::fp16; }

constexpr Bytes width_of(Precision precision) {
  constexpr Table<Precision, double> kWidths{{8, 4, 4, 2, 2, 1}};
  return Bytes{kWidths[precision]};
}

/// The size of an activation or a working weight. fp8 is for the inputs of matmuls alone.
constexpr Bytes working_width(Precision precision) {
  return width_of(precision == Precision::fp8 ? Precision::bf16 : precision);
}

enum class AttentionKernel : std::uint8_t { unfused, flash1, flash2, flash3 };
constexpr auto names_of(AttentionKernel /*tag*/) {
  return spelled("unfused", "flash1", "flash2", "flash3");
}

enum class InterconnectKind : std::uint8_t { nvswitch, nvlink, xgmi, pcie, ici };
constexpr auto names_of(InterconnectKind /*tag*/) {
  return spelled("nvswitch", "nvlink", "xgmi", "pcie", "ici");
}

struct Interconnect {
  InterconnectKind kind = InterconnectKind::pcie;
  /// One direction, summed over all the links of one device.
  BytesPerSecond bandwidth;
  /// Without it, GPUs on PCIe exchange data through host memory.
  bool peer_to_peer = true;

  [[nodiscard]] bool goes_through_host() const {
    return kind == InterconnectKind::pcie && !peer_to_peer;
  }
};

/// Where a catalog entry comes from, and what else it is called.
struct Provenance {
  /// As its maker writes it: "NVIDIA H100".
  std::string title;
  std::string maker;
  std::vector<std::string> aliases;
  std::vector<std::string> sources;
  std::vector<std::string> unverified;
  std::string note;
  /// True for an unchanged entry of the shipped catalog, which its name alone reproduces.
  bool built_in = false;
};

/// How the chips of a TPU generation make up a slice.
struct TorusTraits {
  Count axes = 3;
  /// With three axes, all wrap when each is a multiple of this. With two, one of this length does.
  Count wrap_length = 4;
  Count chips_per_host = 4;
  /// Data-centre network bandwidth of one chip.
  BytesPerSecond dcn_bandwidth = 25 * kGigabitPerSecond;
};

/// A GPU, a TPU chip or a CPU socket.
struct Accelerator {
  std::string name;
  DeviceKind kind = DeviceKind::gpu;
  /// Selects the coefficients of a generation.
  std::string architecture;
  /// When that generation came to market.
  std::optional<Count> year;
  /// Dense peaks; zero where the precision is not supported.
  Table<Precision, FlopsPerSecond> flops;
  /// The share of the matrix-unit peak that power and clocks let the best matmul reach.
  double sustained = 0.8;
  /// Its matrix units are held to half their rate, as on GeForce cards, and so are easily kept
  /// busy.
  bool half_rate = false;
  /// Zero for a CPU, which uses the memory of its machine.
  Bytes memory;
  BytesPerSecond memory_bandwidth;
  /// Streaming multiprocessors, compute units, TensorCores or CPU cores.
  Count cores = 108;
  /// The side of a TPU's matrix unit, to which operands are padded.
  Count matrix_size = 128;
  /// What software sees of one chip. Each device has its own part of the memory.
  Count devices_per_chip = 1;
  AttentionKernel best_attention = AttentionKernel::flash2;
  /// Whether its switch can add, as NVSwitch does from Hopper on.
  bool switch_reduction = false;
  /// It comes only with Arm CPUs, as in NVIDIA's Grace systems.
  bool arm_host = false;
  Interconnect interconnect{InterconnectKind::pcie, 31.5 * kGigabytePerSecond};
  BytesPerSecond host_bandwidth = 31.5 * kGigabytePerSecond;
  TorusTraits torus;
  Provenance provenance;
};

/// The rate of matrix work in a precision, or nothing when the device cannot train in it.
inline std::optional<FlopsPerSecond> peak_of(const Accelerator& device, Precision precision) {
  if (device.flops[precision] > FlopsPerSecond{}) return device.flops[precision];
  // XLA runs an fp32 matmul as one bf16 pass by default.
  if (device.kind == DeviceKind::tpu && precision == Precision::fp32) {
    return peak_of(device, Precision::bf16);
  }
  return std::nullopt;
}

inline bool needs_rocm(const Accelerator& device) {
  return device.architecture.starts_with("cdna");
}

}  // namespace rehearse
