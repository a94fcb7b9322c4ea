#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/training/job/job.hpp"

namespace rehearse {

/// PyTorch reads it from version 2.1 to 2.13, under ROCm too.
inline constexpr std::string_view kAllocatorVariable = "PYTORCH_CUDA_ALLOC_CONF";
inline constexpr std::string_view kExpandableSegments = "expandable_segments:True";

/// How an export starts on each node, where NODE_RANK and MASTER_ADDR are set. An export's own
/// script, a Slurm job and a SkyPilot task are all made of it.
struct StartCommand {
  /// Adds a file that is written into the job's folder first. `text` holds no line `END`.
  void add_file(std::string_view name, const std::string& text);
  /// Shell lines that write the files, and set the variables.
  [[nodiscard]] std::string setup(const Job& job) const;
  /// The lines after the launcher's. They end with the user's arguments.
  [[nodiscard]] std::vector<std::string> arguments() const;
  [[nodiscard]] std::string command(const Job& job) const;

  std::string files;
  /// `export` lines.
  std::string environment;
  /// Empty for the one that the framework takes.
  std::vector<std::string> launcher;
  /// With its flags. Empty where it is the user's own, and so the first of their arguments.
  std::vector<std::string> program;
  std::string last_arguments;
  /// What the user might give.
  std::string example = "train.py";
  /// As pip names them.
  std::vector<std::string> packages;
  /// A container that has what pip cannot install.
  std::string image;
};

/// The start of a script that writes files into `folder`.
std::string script_prelude(std::string_view folder = "rehearse-job");

/// Under DiLoCo, each site is started by itself.
inline Count nodes_of_launch(const Job& job) {
  return node_count(*job.cluster) / island_count(job);
}

bool takes_torchrun(const Job& job);
/// For every node, up to the program.
std::string torchrun_command(const Job& job);
/// The `export` lines from which TensorFlow and JAX learn their peers. TensorFlow's need
/// NODE_HOSTS, with every node's address.
std::string peer_environment(const Job& job);

/// The framework as pip names it, in a build for the job's devices.
std::string framework_package(const Job& job);

/// Words that a shell takes as they are, one to a line after the first.
std::string continued(const std::vector<std::string>& lines);

}  // namespace rehearse
