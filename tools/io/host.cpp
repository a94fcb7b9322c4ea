#include "tools/io/host.hpp"

#include <optional>

#include "tools/io/workers.hpp"

namespace rehearse {

void Host::for_each(std::size_t count, const Work& work) const {
  const Work unless_cancelled = [&](std::size_t item) {
    stop_if_cancelled();
    work(item);
  };
  if (parallel_for) return parallel_for(count, unless_cancelled);
  for (std::size_t item = 0; item < count; ++item) unless_cancelled(item);
}

Host local_host(unsigned threads, std::shared_ptr<const Files> files) {
  return {std::move(files), [threads, workers = std::make_shared<std::optional<Workers>>()](
                                std::size_t count, const Host::Work& work) {
            if (!*workers) workers->emplace(threads);
            (*workers)->for_each(count, work);
          }};
}

}  // namespace rehearse
