#pragma once

#include "tools/io/scenario/layer_keys.hpp"

namespace rehearse {

/// The keys of `kind: layer_stack`.
const Keys<LayerStack>& layer_stack_keys();
void read_shape(Fields& fields, LayerStack& shape, bool based, const Catalog& catalog);

ValueType<VisionTower> vision_tower_type();

}  // namespace rehearse
