#pragma once

#include "models/workload/model.hpp"
#include "tools/io/scenario/layer_keys.hpp"

namespace rehearse {

/// The keys of `kind: transformer`.
const Keys<Transformer>& transformer_keys();
/// Reads them into a model that has that shape, and finishes the map.
void read_transformer(Fields& fields, Model& model, bool based, const Catalog& catalog);

const Keys<VisionTransformer>& vision_transformer_keys();
const Keys<EncoderDecoder>& encoder_decoder_keys();
void read_shape(Fields& fields, VisionTransformer& shape, bool based, const Catalog& catalog);
void read_shape(Fields& fields, EncoderDecoder& shape, bool based, const Catalog& catalog);

}  // namespace rehearse
