// The front end of a diffusion transformer. Its latents and its prompt come encoded.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const Latents& latents, LayerWriter& out) {
  const double prompt = out.sequences * out.source_length / out.split.context;
  out.add_projection("latents", out.tokens - (latents.joint ? prompt : 0),
                     static_cast<double>(latents.channels), out.hidden, true);
  if (latents.text_width > 0)
    out.add_projection("prompt", prompt, static_cast<double>(latents.text_width), out.hidden, true);
  // The embeddings of the timestep run once a sample.
  out.add({.name = "timestep", .launches = 12},
          static_cast<double>(out.stack.embedding_parameters));
}

}  // namespace rehearse
