#include "tools/io/text/checksum.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr std::string_view kChecksumLabel = "# rehearse checksum: ";

}  // namespace

std::string checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", checksum.checksum());
}

std::string with_checksum(const std::string& text) {
  return fmt::format("{}{}{}\n", text, kChecksumLabel, checksum_of(text));
}

bool was_edited(std::string_view text) {
  const std::size_t label = text.rfind(kChecksumLabel);
  return label != std::string_view::npos &&
         text != with_checksum(std::string(text.substr(0, label)));
}

}  // namespace rehearse
