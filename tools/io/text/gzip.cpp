#include "tools/io/text/gzip.hpp"

#include <array>
#include <new>

#include <zlib.h>

namespace rehearse {

struct GzipReader::State {
  std::istream& compressed;
  z_stream stream{};
  std::array<char, 1U << 16U> buffer{};
};

GzipReader::GzipReader(std::istream& compressed) : state_(new State{compressed}) {
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&state_->stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() { inflateEnd(&state_->stream); }

std::size_t GzipReader::read(std::span<char> into) {
  z_stream& stream = state_->stream;
  stream.next_out = reinterpret_cast<Bytef*>(into.data());
  stream.avail_out = into.size();
  for (int status = Z_OK; status == Z_OK && stream.avail_out > 0;) {
    if (stream.avail_in == 0) {
      auto& buffer = state_->buffer;
      stream.next_in = reinterpret_cast<Bytef*>(buffer.data());
      stream.avail_in = state_->compressed.read(buffer.data(), std::ssize(buffer)).gcount();
    }
    status = inflate(&stream, Z_NO_FLUSH);
    // A file may have several members, as those of parallel compressors do.
    if (status == Z_STREAM_END) status = inflateReset(&stream);
  }
  return into.size() - stream.avail_out;
}

const char* GzipReader::fault() const { return state_->stream.msg; }

}  // namespace rehearse
