#include <algorithm>
#include <numeric>
#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/topology/cluster_import.hpp"
#include "tools/io/document/csv.hpp"
#include "tools/io/text/colour_codes.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Words = std::vector<std::string>;

bool is_numbered(const std::string& word, std::string_view stem) {
  return word.starts_with(stem) && word.size() > stem.size() && word.size() < stem.size() + 4 &&
         boost::all(word.substr(stem.size()), boost::is_digit());
}

/// Without the terminal's codes that underline the heading.
Words words_of(const Source& line) {
  constexpr std::size_t kLongestLine = 4096;
  Words words;
  boost::split(words, boost::to_upper_copy(without_colour_codes(line.text.substr(0, kLongestLine))),
               boost::is_any_of(" \t,;"), boost::token_compress_on);
  std::erase(words, "");
  return words;
}

/// The GPUs' rows, each without its name.
struct Matrix {
  std::size_t gpus = 0;
  std::size_t nics = 0;
  std::vector<Words> rows;
};

std::optional<Matrix> matrix_in(const Source& source) {
  Matrix matrix;
  Location heading;
  for (const auto& line : lines_of(source)) {
    if (!boost::icontains(line->text, "GPU")) continue;
    const Words words = words_of(*line);
    const Location at{line, 0, line->text.size()};
    if (matrix.gpus == 0) {
      if (words.size() < 2 || words[0] != "GPU0" ||
          (words[1] != "GPU1" && !boost::icontains(line->text, "Affinity")))
        continue;
      heading = at;
      matrix.gpus = std::ranges::find_if_not(
                        words, [](const std::string& its) { return is_numbered(its, "GPU"); }) -
                    words.begin();
      matrix.nics = std::ranges::find(words, "CPU") - words.begin() - matrix.gpus;
    } else if (matrix.rows.size() < matrix.gpus &&
               words[0] == fmt::format("GPU{}", matrix.rows.size())) {
      if (words.size() <= matrix.gpus + matrix.nics || words[matrix.rows.size() + 1] != "X")
        fail(at, "this row does not match the heading of the matrix",
             "paste the output of `nvidia-smi topo -m` whole, without wrapped lines");
      matrix.rows.emplace_back(words.begin() + 1, words.end());
    }
  }
  if (matrix.gpus == 0) return std::nullopt;
  if (matrix.rows.size() < matrix.gpus)
    fail(heading,
         fmt::format("the heading has {} GPUs, and the matrix {}", matrix.gpus,
                     plural(std::ssize(matrix.rows), "row")),
         "paste the output of `nvidia-smi topo -m` whole");
  return matrix;
}

void add_interconnect(const Matrix& matrix, ClusterFacts& facts) {
  std::vector<Count> links;
  for (std::size_t peer = 1; peer < matrix.gpus; ++peer) {
    const std::string& cell = matrix.rows[0][peer];
    links.push_back(is_numbered(cell, "NV") ? std::stoll(cell.substr(2)) : 0);
  }
  const auto linked = std::ranges::count_if(links, [](Count its) { return its > 0; });
  const Count sum = std::reduce(links.begin(), links.end());
  // Through a switch, each pair shows all of a GPU's links, and no GPU has more than 18.
  const bool has_switch = linked == std::ssize(links) && sum > 18;
  const Count own = has_switch ? links.front() : sum;
  // Bridges join a few cards each, and a ring through all still crosses PCIe.
  const bool has_nvlink =
      linked > 0 && 2 * linked >= std::ssize(links) && (linked == std::ssize(links) || own <= 6);
  const char* likely = !has_nvlink ? (linked > 0 ? "a100-pcie-80gb" : "l40s")
                       : own > 12  ? "h100-sxm"
                       : own > 6   ? "a100-80gb"
                                   : "v100-32gb";
  facts.gaps.push_back(
      {"cluster.machine.accelerator", likely,
       fmt::format("the GPUs are {}{}", likely,
                   has_nvlink ? fmt::format(", going by their {} NVLinks", own) : "")});
  if (!has_nvlink) {
    if (linked > 0)
      facts.simplified.emplace_back(
          "only PCIe joins the GPUs, since NVLink joins only some of them");
    if (matrix.gpus > 1) facts.settings.emplace_back("cluster.machine.interconnect.kind=pcie");
    return;
  }
  facts.settings.push_back(
      fmt::format("cluster.machine.interconnect.kind={}", has_switch ? "nvswitch" : "nvlink"));
  // Eighteen links are all that Hopper and Blackwell have, and their rate is the GPU's own.
  if (own != 18)
    facts.gaps.push_back({"cluster.machine.interconnect.bandwidth",
                          fmt::format("{} GB/s", 25 * own), "25 GB/s for each NVLink"});
}

/// Those that train sit on a GPU's own PCIe switch, where any does.
void add_nics(const Matrix& matrix, ClusterFacts& facts) {
  std::size_t near = 0;
  for (std::size_t nic = matrix.gpus; nic < matrix.gpus + matrix.nics; ++nic)
    near +=
        std::ranges::any_of(
            matrix.rows, [&](const Words& row) { return row[nic] == "PIX" || row[nic] == "PXB"; })
            ? 1
            : 0;
  const std::size_t count = std::min(near > 0 ? near : matrix.nics, matrix.gpus);
  if (count == 0)
    return facts.gaps.push_back(
        {"cluster.machine.nics", "", "no NIC for RDMA; for Ethernet's, its rate is needed"});
  facts.settings.push_back(fmt::format("cluster.machine.nics.count={}", count));
  if (count < matrix.nics)
    facts.simplified.push_back(fmt::format("{} of the {} NICs carry training", count, matrix.nics));
  facts.gaps.push_back({"cluster.machine.nics.bandwidth", "200 Gbit/s", "200 Gbit/s for each NIC"});
  facts.gaps.push_back({"cluster.machine.nics.transport", "infiniband", "InfiniBand"});
}

}  // namespace

std::optional<ClusterFacts> from_nvidia_smi(const std::shared_ptr<const Source>& source) {
  const std::optional<Matrix> matrix = matrix_in(*source);
  if (!matrix) return std::nullopt;
  ClusterFacts facts{"nvidia-smi topo -m",
                     {fmt::format("cluster.machine.devices={}", matrix->gpus)}};
  add_interconnect(*matrix, facts);
  add_nics(*matrix, facts);
  facts.gaps.push_back({"cluster.machine.host_memory", "", "no limit on the host's memory"});
  facts.gaps.push_back({"cluster.nodes", "1", "one node"});
  return facts;
}

}  // namespace rehearse
