#pragma once

#include "models/workload/blocks.hpp"

namespace rehearse {

/// Sets what a layer takes and gives, and the traffic of splitting it over the tensor group.
void connect_layer(Block& block, Bytes input, Bytes output, const Split& split);

Block convolution_block(const Convolution& layer, const Split& split);

}  // namespace rehearse
