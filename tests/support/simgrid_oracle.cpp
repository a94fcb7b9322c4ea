// simgrid_oracle FILE prints when each flow of FILE ends under SimGrid's max-min model.
// FILE holds the number of links and their bytes a second, then the number of flows and, for each,
// its start, its bytes, the number of its links and their indices.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include <simgrid/s4u.hpp>

namespace s4u = simgrid::s4u;

int main(int /*argc*/, char** argv) {
  std::ifstream input(argv[1]);
  s4u::Engine engine("oracle");
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0",
        "maxmin/precision:1e-12", "surf/precision:1e-12", "contexts/factory:thread"}) {
    s4u::Engine::set_config(setting);
  }
  s4u::NetZone* zone = s4u::create_full_zone("zone");
  std::size_t count = 0;
  input >> count;
  std::vector<s4u::Link*> links;
  for (double capacity = 0; links.size() < count && input >> capacity;) {
    // With any latency, SimGrid weights its shares by it.
    links.push_back(
        zone->create_link("link" + std::to_string(links.size()), capacity)->set_latency(0)->seal());
  }
  input >> count;
  std::vector<double> ends(count);
  for (std::size_t flow = 0; flow < count; ++flow) {
    double start = 0;
    std::uint64_t bytes = 0;
    std::size_t hops = 0;
    input >> start >> bytes >> hops;
    std::vector<s4u::LinkInRoute> route;
    for (std::size_t link = 0; route.size() < hops && input >> link;)
      route.emplace_back(links[link]);
    s4u::Host* from = zone->create_host("from" + std::to_string(flow), 1e9)->seal();
    s4u::Host* to = zone->create_host("to" + std::to_string(flow), 1e9)->seal();
    zone->add_route(from->get_netpoint(), to->get_netpoint(), nullptr, nullptr, route, false);
    s4u::Actor::create("flow", from, [=, &ends] {
      s4u::this_actor::sleep_until(start);
      s4u::Comm::sendto(from, to, bytes);
      ends[flow] = s4u::Engine::get_clock();
    });
  }
  zone->seal();
  engine.run();
  for (const double end : ends) std::cout << std::setprecision(17) << end << '\n';
}
