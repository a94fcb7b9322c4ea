#pragma once

#include "tools/io/document/document.hpp"

namespace rehearse {

/// How a checkpoint's weights are quantized: `gptq`, `awq` or `nf4` for those 4-bit formats,
/// `other` for any other, and empty if they are not.
std::string quantization_in_config(const Node& config_json);

/// The same by the custom of the Hugging Face Hub, whose names end in the format. It is cut off.
std::string quantization_in_name(std::string& name);

}  // namespace rehearse
