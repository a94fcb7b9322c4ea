#pragma once

#include "models/workload/workload.hpp"
#include "tools/io/document/fields.hpp"

namespace rehearse {

/// Whether `seq_len` means something for it: its tokens, or those of its prompt.
inline bool reads_text(const Model& model) {
  return has_tokens(model) || kind_of(model) == ModelKind::diffusion;
}

/// Fills in and notes the lengths and sizes of a sample that the workload leaves out, and throws
/// for those that its model does not have.
void settle_samples(Workload& workload, Fields& fields);

Count usual_batch(const Workload& workload, Count parameters);

/// Changes a batch that was assumed, so that the data gives enough steps and the job can share it
/// out, as a multiple of `least`.
void suit_batch(Workload& workload, Count least);

}  // namespace rehearse
