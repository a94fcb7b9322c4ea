#include "models/workload/workload.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {

Count positions_of(const Patches& patches, const Workload& workload) {
  const ImageSize own{patches.image, patches.image};
  const ImageSize size = patches.fixed_size ? own : workload.image_size.value_or(own);
  const auto along = [&](Count pixels) { return std::max<Count>(1, pixels / patches.patch); };
  return along(size.width) * along(size.height) + (patches.class_token ? 1 : 0);
}

Count positions_of(const Latents& latents, const Workload& workload) {
  const ImageSize size = *workload.image_size;
  // A video's autoencoder keeps the first frame by itself.
  return ceil_div(size.width, latents.patch) * ceil_div(size.height, latents.patch) *
         (1 + (workload.frames - 1) / latents.frames);
}

Count clips_of(const Patches& patches, const Workload& workload) {
  return ceil_div(workload.frames, patches.frames);
}

Count image_tokens(const Workload& workload) {
  if (workload.images == 0) return 0;
  const VisionTower& tower = *workload.model.vision;
  const Patches& patches = *tower.stack.patches;
  return workload.images * clips_of(patches, workload) *
         std::max<Count>(1, positions_of(patches, workload) / (tower.merge * tower.merge));
}

Count length_of(const Stack& stack, const Workload& workload) {
  if (stack.patches) return positions_of(*stack.patches, workload);
  if (stack.audio) return ceil_div(stack.audio->frames, Count{2});
  if (stack.latents)
    return positions_of(*stack.latents, workload) + (stack.latents->joint ? workload.seq_len : 0);
  return &stack == &workload.model.layer_stack->stack
             ? workload.target_len.value_or(workload.seq_len)
             : workload.seq_len;
}

Count context_length(const Workload& workload) {
  const auto& model = workload.model.layer_stack;
  return model && model->stack.latents ? length_of(model->stack, workload) : workload.seq_len;
}

// Lengths are taken to follow a Beta(1, k) distribution up to `seq_len`, which is exponential where
// the mean is far below it.
double longest_of(const Workload& workload, Count sequences) {
  const auto longest = static_cast<double>(workload.seq_len);
  const auto mean = static_cast<double>(filled_length(workload));
  const double k = longest / mean - 1;
  constexpr Count kMostDrawn = 4096;
  double left = 1;
  for (Count drawn = 1; drawn <= std::min(sequences, kMostDrawn); ++drawn)
    left *= drawn * k / (drawn * k + 1);
  return longest * (1 - left);
}

double attention_span(const Workload& workload) {
  const auto longest = static_cast<double>(workload.seq_len);
  const double mean = workload.mean_seq_len ? static_cast<double>(*workload.mean_seq_len)
                                            : longest * (workload.packing ? kUsualPackedShare : 1);
  return 2 * longest * mean / (longest + mean);
}

std::optional<double> step_count(const Workload& workload) {
  if (!workload.length) return std::nullopt;
  const auto batch = static_cast<double>(workload.global_batch);
  const double amount = workload.length->amount;
  const double samples =
      batch * filled_length(workload) / workload.mean_seq_len.value_or(workload.seq_len);
  // A data set holds prompts.
  const double epoch = static_cast<double>(workload.dataset_samples.value_or(0)) *
                       (generates(workload) ? workload.generation.samples_per_prompt : 1);
  const Table<LengthUnit, double> steps{{amount / (batch * tokens_per_sample(workload)),
                                         amount / samples, amount, amount * epoch / samples}};
  return std::ceil(steps[workload.length->unit]);
}

}  // namespace rehearse
