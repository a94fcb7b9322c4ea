#include "tools/io/scenario/samples.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kUsualImageSide = 1024;
/// As long as `seq_len` may be.
constexpr Count kMostPositions = 100'000'000;

Count usual_seq_len(const Model& model) {
  const LayerStack& layers = *model.layer_stack;
  const Count table = layers.stack.max_positions;
  const auto fitting = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(table)));
  const Count usual = layers.encoder || layers.stack.latents ? 512 : 4096;
  return model.usual_seq_len.value_or(table > 0 ? std::min(fitting, usual) : usual);
}

class SampleSettler {
 public:
  SampleSettler(Workload& workload, Fields& fields)
      : workload_(workload), model_(workload.model), fields_(fields), kind_(kind_of(model_)) {}

  void settle() {
    check_text_keys();
    settle_lengths();
    settle_images();
    if (has_tokens(model_)) check_tokens();
  }

 private:
  void refuse_if(bool is_given, const char* key, const char* whom,
                 const char* help = "remove it") const {
    if (is_given)
      fail(fields_.node().locate(key),
           fmt::format("`{}` is for {}, and the model is not one", key, whom), help);
  }

  void check_text_keys() {
    if (has_tokens(model_)) return;
    const char* whom = model_.layer_stack ? "a model that predicts text" : "transformers";
    refuse_if(!model_.layer_stack && workload_.seq_len > 1, "seq_len", whom);
    refuse_if(workload_.mean_seq_len.has_value(), "mean_seq_len", whom);
    refuse_if(workload_.packing, "packing", whom);
    refuse_if(workload_.task != Task::language_modeling, "task", whom);
    refuse_if(workload_.loss != Loss::plain, "software.loss", whom);
    refuse_if(workload_.length && workload_.length->unit == LengthUnit::tokens, "tokens", whom,
              "use `samples`, `steps` or `epochs`");
    refuse_if(!model_.layer_stack && workload_.finetune.method != FinetuneMethod::full, "finetune",
              whom);
    if (!reads_text(model_) && std::exchange(workload_.seq_len, 1) > 1)
      workload_.notes.warn(NoteKind::unused_key,
                           "`seq_len` has no effect: the model's front end sets the length.");
  }

  void settle_lengths() {
    const bool has_encoder = model_.layer_stack && model_.layer_stack->encoder;
    refuse_if(workload_.target_len && !has_encoder, "target_len", "an encoder-decoder");
    // Where the encoder reads no text, the decoder's tokens are the only ones.
    const bool has_source = has_encoder && model_.layer_stack->encoder->embeds_tokens();
    if (has_encoder && !has_source && workload_.target_len) {
      workload_.seq_len = *std::exchange(workload_.target_len, std::nullopt);
    } else if (reads_text(model_) && fields_.find("seq_len") == nullptr) {
      workload_.seq_len = usual_seq_len(model_);
      note(fmt::format("seq_len {}{}", workload_.seq_len,
                       has_tokens(model_) ? "" : " for the prompt"));
    }
    if (!has_source || workload_.target_len) return;
    // T5's span corruption leaves 114 target tokens for 512.
    workload_.target_len = ceil_div(workload_.seq_len, Count{4});
    note(fmt::format("target_len {}", *workload_.target_len));
  }

  void settle_images() {
    const bool diffuses = kind_ == ModelKind::diffusion;
    if (workload_.images > 0 && !model_.vision)
      fail(fields_.node().locate("images"),
           "`images` is for a model with a vision tower, and this one has none that is known",
           "remove it, or describe the tower under the model's `vision`; docs/models.md shows how");
    for (const char* key : {"image_size", "frames", "vision_tower"}) {
      if (fields_.find(key) != nullptr && workload_.images == 0 &&
          (!diffuses || key == std::string_view("vision_tower")))
        fail(fields_.node().locate(key),
             fmt::format("`{}` has no effect {}", key,
                         model_.vision ? "without `images`" : "on this model"),
             model_.vision                            ? "add `images`, the number in a sample"
             : kind_ == ModelKind::vision_transformer ? "change the model's `image`"
                                                      : "remove it");
    }
    if (diffuses) return settle_latents();
    if (workload_.images > 0) return add_tower();
    if (model_.vision)
      note("no `images`, so only the language model is counted, not the vision tower");
  }

  void settle_latents() {
    if (!workload_.image_size) {
      workload_.image_size = {kUsualImageSide, kUsualImageSide};
      note(fmt::format("image_size {}", kUsualImageSide));
    }
    const Latents& latents = *model_.layer_stack->stack.latents;
    if (latents.frames > 1 && fields_.find("frames") == nullptr) note("one frame");
    if (latents.frames == 1 && workload_.frames > 1)
      workload_.notes.warn(
          NoteKind::workload,
          "The model's latents are of single images, so the frames make one long sequence.");
    note("latents and prompts come encoded");
    if (positions_of(latents, workload_) > kMostPositions)
      fail(fields_.node().locate("image_size"),
           fmt::format("a sample has more than {} tokens", exact_text(kMostPositions)),
           "lower `image_size` or `frames`");
  }

  void add_tower() {
    list_layers(model_, true);
    const Patches& patches = *model_.vision->stack.patches;
    if (patches.fixed_size && workload_.image_size)
      workload_.notes.warn(
          NoteKind::unused_key,
          fmt::format("`image_size` has no effect: the tower takes {0} x {0} pixels. Count each "
                      "tile as an image.",
                      patches.image));
    if (!patches.fixed_size && !workload_.image_size)
      note(fmt::format("image_size {}", patches.image));
    if (fields_.find("vision_tower") == nullptr) note("a frozen vision tower");
    const Count tokens = image_tokens(workload_);
    if (tokens > workload_.seq_len)
      fail(fields_.node().locate("images"),
           fmt::format("the images take {} tokens, and `seq_len` is {}", exact_text(tokens),
                       exact_text(workload_.seq_len)),
           "raise `seq_len`, which counts the tokens of images and text together");
    if (workload_.mean_seq_len && tokens > workload_.mean_seq_len)
      fail(fields_.node().locate("mean_seq_len"),
           fmt::format("the images alone take {} tokens", exact_text(tokens)),
           "raise `mean_seq_len`, which counts the tokens of images and text together");
    note(fmt::format("the images take {} of a sample's tokens", exact_text(tokens)));
  }

  void check_tokens() const {
    const Node& node = fields_.node();
    if (workload_.mean_seq_len > workload_.seq_len) {
      fail(node.locate("mean_seq_len"),
           fmt::format("`mean_seq_len` is above the `seq_len` of {}, which is the longest",
                       workload_.seq_len),
           "raise `seq_len`, or count the samples as they are cut");
    }
    if (workload_.task != Task::dpo) return;
    if (kind_ != ModelKind::decoder || !predicts_tokens(model_))
      fail(node.locate("task"), "DPO needs a decoder with its language head",
           "remove `task`, or use such a model");
    if (workload_.packing)
      fail(node.locate("packing"), "DPO compares whole pairs, which cannot be packed",
           "remove `packing`");
  }

  void note(std::string text) { workload_.notes.assume(NoteKind::workload, std::move(text)); }

  Workload& workload_;
  Model& model_;
  Fields& fields_;
  /// Without the vision tower.
  ModelKind kind_;
};

}  // namespace

void settle_samples(Workload& workload, Fields& fields) {
  SampleSettler(workload, fields).settle();
}

/// Published runs use half a million tokens a step below 1B parameters, and four million from 7B.
Count usual_batch(const Workload& workload, Count parameters) {
  if (workload.finetune.is_given || workload.task == Task::dpo ||
      library_of(workload) != Library::none) {
    // Each device needs a sample, and holds the training state of this many parameters.
    constexpr Count kParametersPerDevice = 4'000'000'000;
    const Count trained = workload.finetune.method == FinetuneMethod::full ? parameters : 0;
    return std::max<Count>(32, static_cast<Count>(std::bit_ceil(
                                   static_cast<std::uint64_t>(trained / kParametersPerDevice))));
  }
  if (workload.model.usual_batch) return *workload.model.usual_batch;
  if (!has_tokens(workload.model) || workload.model.layer_stack->encoder)
    return workload.model.recommender() != nullptr ? 8192 : 256;
  const Count tokens = Count{1} << (parameters < 1'000'000'000   ? 19U
                                    : parameters < 6'000'000'000 ? 21U
                                                                 : 22U);
  return static_cast<Count>(
      std::bit_ceil(static_cast<std::uint64_t>(ceil_div(tokens, workload.seq_len))));
}

void suit_batch(Workload& workload, Count least) {
  // With fewer, warm-up and decay leave little to train.
  constexpr double kEnoughSteps = 500;
  constexpr double kFewSteps = 100;
  Count& batch = workload.global_batch;
  const bool has_data = workload.length && workload.length->unit != LengthUnit::steps;
  // A fine-tune's usual batch is for little data.
  constexpr double kManySteps = 10'000;
  constexpr Count kLargeBatch = 512;
  while (has_data && workload.finetune.is_given && batch < kLargeBatch &&
         step_count(workload) > kManySteps)
    batch *= 2;
  // Beyond its usual batch a model is split instead, unless its library cannot do that.
  const bool is_shared =
      least <= batch || workload.finetune.is_given || library_of(workload) != Library::none;
  while (has_data && is_shared && batch > 1 && step_count(workload) < kEnoughSteps) batch /= 2;
  if (is_shared)
    batch = std::max<Count>(1, std::llround(static_cast<double>(batch) / least)) * least;
  workload.notes.drop(NoteKind::batch);
  workload.notes.assume(NoteKind::batch, fmt::format("global_batch {}", batch));
  if (has_data && step_count(workload) < kFewSteps)
    workload.notes.warn(
        NoteKind::batch,
        fmt::format("The data gives only {}, which is little to learn from. {}",
                    plural(std::llround(*step_count(workload)), "optimizer step"),
                    batch > 1 ? "Fewer devices would allow a smaller batch."
                              : "Train for several epochs, or on shorter samples."));
}

}  // namespace rehearse
