#include "tools/io/text/decoding.hpp"

#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <rapidjson/encodedstream.h>

namespace rehearse {

struct TextDecoder::Stream {
  /// What RapidJSON writes to.
  struct Output {
    using Ch = char;
    std::string& text;
    void Put(char byte) { text += byte; }
  };

  /// What it reads from. Its own wrapper of a stream puts bytes back, which a pipe cannot do.
  struct Input {
    using Ch = char;
    std::istream& stream;
    std::string ahead{};
    bool ended = false;
    std::string first{};

    const char* Peek4() {
      for (char byte = 0; ahead.size() < 4 && stream.get(byte);) ahead += byte;
      // Padded, so that a file of a byte-order mark alone is told too.
      return (first = ahead + "    ").data();
    }
    char Take() {
      char byte = ahead.empty() ? '\0' : ahead.front();
      ended = ahead.empty() && !stream.get(byte);
      ahead.erase(0, 1);
      return byte;
    }
  };

  explicit Stream(std::istream& stream) : input{stream}, units(input) {}

  Input input;
  /// It tells the encoding, and skips a byte-order mark.
  rapidjson::AutoUTFInputStream<unsigned, Input> units;
};

TextDecoder::TextDecoder(std::istream& bytes) : stream_(std::make_unique<Stream>(bytes)) {}
TextDecoder::~TextDecoder() = default;

bool TextDecoder::append_line(std::string& text, std::size_t most) {
  auto& units = stream_->units;
  Stream::Output output{text};
  const std::size_t start = text.size();
  while ((units.Peek() != 0 || !stream_->input.ended) && text.size() - start < most) {
    // UTF-8 is not validated, so that a Latin-1 comment does no harm.
    if (units.GetType() == rapidjson::kUTF8) {
      output.Put(static_cast<char>(units.Take()));
    } else {
      rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(units,
                                                                                        output);
    }
    if (text.size() > start && text.back() == '\n') break;
  }
  return text.size() > start;
}

std::string with_plain_spaces(std::string text) {
  for (const char* space : {"\u00A0", "\u202F"}) boost::replace_all(text, space, " ");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string decode_text(const std::string& bytes) {
  std::istringstream input(bytes);
  TextDecoder decoder(input);
  std::string text;
  while (decoder.append_line(text, SIZE_MAX)) {
  }
  return with_plain_spaces(std::move(text));
}

}  // namespace rehearse
