#pragma once

#include <string>
#include <string_view>

#include "models/hardware/cluster.hpp"

namespace rehearse {

std::string machine_name(const Machine& machine);
/// "64 x NVIDIA H100 (8 x a3-highgpu-8g, Google Cloud) with 13 x n1-highcpu-16".
std::string hardware_phrase(const Cluster& cluster);
/// "64 x H100" and "a3-highgpu-8g", for a table.
std::string hardware_cell(const Cluster& cluster);
std::string machine_cell(const Cluster& cluster);
/// "Google Cloud"; empty where none rents it out.
std::string provider_title(const Cluster& cluster);
std::string provider_title(const std::string& provider);
/// "NVIDIA H100".
std::string accelerator_title(const Cluster& cluster);
/// What has one memory: "GPU", "TPU chip".
std::string_view device_noun(const Cluster& cluster);
/// The catalog name of the accelerator, or its kind; `mixed` where the pools differ.
std::string accelerator_name(const Cluster& cluster);
std::string kind_name(const Cluster& cluster);

}  // namespace rehearse
