#include "tools/io/scenario/network_keys.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "models/network/drawn_fabric.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using End = DrawnNetwork::End;
using EndKind = DrawnNetwork::EndKind;

constexpr Count kMaxDrawnNodes = 4096;
constexpr std::size_t kMaxCables = 200'000;

/// `3]` or `0-7]`.
std::optional<std::pair<Count, Count>> parse_range(std::string_view text) {
  Count first = 0;
  const char* end = text.data() + text.size();
  auto parsed = std::from_chars(text.data(), end, first);
  Count last = first;
  if (parsed.ec == std::errc{} && parsed.ptr != end && *parsed.ptr == '-') {
    parsed = std::from_chars(parsed.ptr + 1, end, last);
  }
  const bool closed = parsed.ec == std::errc{} && std::string_view(parsed.ptr, end) == "]";
  if (!closed || first < 0 || last < first) return std::nullopt;
  return std::pair{first, last};
}

/// A link with the names of its ends, each of which may be a range.
struct NamedLink {
  std::string from;
  std::string to;
  BytesPerSecond bandwidth;
  Seconds latency;
};

const Keys<NamedLink>& link_keys() {
  static const Keys<NamedLink> kKeys{
      key("from", &NamedLink::from, text_type()).required().read_apart(),
      key("to", &NamedLink::to, text_type()).required().read_apart(),
      key("bandwidth", &NamedLink::bandwidth, bandwidth_type(true)).required(),
      key("latency", &NamedLink::latency, duration_type(true))};
  return kKeys;
}

Json write_links(const DrawnNetwork& network) {
  Json links = Json::array();
  for (const DrawnNetwork::Cable& cable : network.links)
    links.push_back(
        write_keys(link_keys(), NamedLink{name_of(cable.from, network), name_of(cable.to, network),
                                          cable.bandwidth, cable.latency}));
  return links;
}

const Keys<DrawnNetwork>& network_keys() {
  static const Keys<DrawnNetwork> kKeys{
      key("switches", &DrawnNetwork::switches, list_type(text_type())).read_apart(),
      Key<DrawnNetwork>{"links", list_type(map_type(link_keys)).format, {}, write_links}
          .required()};
  return kKeys;
}

class NetworkReader {
 public:
  NetworkReader(const Cluster& cluster, const Catalog& catalog)
      : cluster_(cluster), catalog_(catalog) {}

  DrawnNetwork read(const Node& node) && {
    Fields fields(node);
    read_keys(fields, network_keys(), network_, catalog_);
    fields.optional("switches", list_of([&](const Node& name) { return add_switch(name); }));
    fields.optional("links", list_of([&](const Node& link) { return add_links(link); }));
    fields.finish();
    return std::move(network_);
  }

 private:
  bool add_switch(const Node& node) {
    const std::string name = read_text(node);
    if (!switches_.try_emplace(name, switches_.size()).second) {
      fail(node.at, fmt::format("the switch `{}` is named twice", name), "remove one of the two");
    }
    network_.switches.push_back(name);
    return true;
  }

  [[nodiscard]] std::vector<End> read_ends(const Node& node) const {
    const std::string text = read_text(node);
    if (const auto found = switches_.find(text); found != switches_.end()) {
      return {{EndKind::network_switch, found->second}};
    }
    const bool is_node = text.starts_with("node[");
    const auto range = is_node || text.starts_with("server[")
                           ? parse_range(std::string_view(text).substr(text.find('[') + 1))
                           : std::nullopt;
    if (!range) {
      std::vector<std::string> known = network_.switches;
      known.emplace_back("node[0]");
      Diagnostic unknown = unknown_name(node.at, text, "end", known);
      unknown.help =
          "an end is one of `switches`, `node[i]`, `server[i]` or a range such as `node[0-7]`";
      throw InputError(std::move(unknown));
    }
    const bool has_servers = cluster_.servers && !cluster_.servers->colocated;
    const Count count =
        is_node ? node_count(cluster_) : (has_servers ? cluster_.servers->nodes : 0);
    if (range->second >= count) {
      fail(node.at,
           fmt::format("unknown end `{}`: the cluster has {}", text,
                       plural(count, is_node ? "node" : "separate server")),
           "they are numbered from 0");
    }
    std::vector<End> ends;
    for (Count index = range->first; index <= range->second; ++index) {
      ends.push_back({is_node ? EndKind::node : EndKind::server, index});
    }
    return ends;
  }

  /// A range against one end fans out, and two ranges of one length pair off.
  bool add_links(const Node& node) {
    std::vector<End> from;
    std::vector<End> to;
    NamedLink link;
    Fields fields(node);
    read_keys(fields, link_keys(), link, catalog_);
    fields.read("from", from, [&](const Node& end) { return read_ends(end); });
    fields.read("to", to, [&](const Node& end) { return read_ends(end); });
    fields.finish();
    DrawnNetwork::Cable cable{{}, {}, link.bandwidth, link.latency};
    if (from.size() > 1 && to.size() > 1 && from.size() != to.size()) {
      fail(node.locate("to"),
           fmt::format("ranges of {} and {} ends cannot pair off", from.size(), to.size()),
           "make them as long as each other, or make one a single end");
    }
    for (std::size_t i = 0; i < std::max(from.size(), to.size()); ++i) {
      cable.from = from[i % from.size()];
      cable.to = to[i % to.size()];
      if (cable.from.kind == cable.to.kind && cable.from.index == cable.to.index) {
        fail(node.locate("to"),
             fmt::format("this link joins `{}` to itself", name_of(cable.to, network_)),
             "change one of its ends");
      }
      if (network_.links.size() == kMaxCables) {
        fail(node.at, fmt::format("a drawn network has at most {} links", kMaxCables),
             "use `fabric`");
      }
      network_.links.push_back(cable);
    }
    return true;
  }

  const Cluster& cluster_;
  const Catalog& catalog_;
  DrawnNetwork network_;
  std::map<std::string, Count> switches_;
};

}  // namespace

std::string name_of(End end, const DrawnNetwork& network) {
  if (end.kind == EndKind::network_switch) return network.switches[end.index];
  return fmt::format("{}[{}]", end.kind == EndKind::node ? "node" : "server", end.index);
}

ValueType<DrawnNetwork> network_type() { return map_type(network_keys); }

void read_network(const Node& node, Cluster& cluster, const Catalog& catalog) {
  if (cluster.torus) {
    fail(node.key_at, "a TPU slice has its own links",
         "remove `network`; `fabric` describes the network between slices");
  }
  if (node_count(cluster) > kMaxDrawnNodes) {
    fail(node.key_at, fmt::format("a drawn network joins at most {} nodes", kMaxDrawnNodes),
         "use `fabric`");
  }
  cluster.network = NetworkReader(cluster, catalog).read(node);
  if (const auto lost = DrawnFabric(cluster).first_unreachable()) {
    const std::string name = name_of(*lost, *cluster.network);
    fail(node.locate("links"), fmt::format("`{}` cannot be reached from `node[0]`", name),
         fmt::format("add a link from \"{}\" to a switch that `node[0]` reaches", name));
  }
}

}  // namespace rehearse
