#pragma once

#include <string>

#include "models/training/lowering/step_trace.hpp"
#include "models/training/result.hpp"
#include "tools/io/hardware_phrases.hpp"

namespace rehearse {

/// "8-bit Adam".
std::string_view title_of(Optimizer optimizer);
std::string_view title_of(EngineKind engine);
/// For a task that generates: which phase limits the step, and what the GPUs wait for.
std::string phases_sentence(const Result& result);

/// "llama-3-8b: 8.03B parameters, full training with Adam. 47,684 steps of 512 x 8,192 tokens."
std::string workload_sentence(const Workload& workload, const ModelFacts& facts);

/// "data parallel 32, tensor parallel 2, sharded optimizer, micro-batch 1".
std::string strategy_phrase(const Job& job);
/// "DP 32, TP 2, ZeRO-1", for a table.
std::string strategy_cell(const Job& job);

/// "8.4 h (likely 7.3 to 9.7)". A range of 10% or so justifies two digits.
std::string ranged_time(Seconds time, TimeRange range);

/// "all-reduce", "sum by reducers".
std::string_view operation_phrase(Operation operation);
std::string_view phase_phrase(StepPhase phase);
std::string_view category_phrase(TimeCategory category);
std::string_view memory_part_phrase(MemoryPart part);
/// "forward 3", "recompute 3", "tensor_comm": what a span is called on a timeline.
std::string name_of(const StepTrace::Span& span);
/// "91% compute, 6% data-parallel traffic, 3% optimizer".
std::string breakdown_phrase(const Result& result);
/// "43 of 79.7 GiB per GPU", without the cache of the allocator.
std::string memory_phrase(const Result& result);
/// The same for a plan that fits, with the host, and why it is tight if it is.
std::string fit_sentence(const Result& result);
/// "9.4 h (likely 6.2 to 14), about $29,000", or the step and the hourly price where the run has no
/// length.
std::string outcome_phrase(const Result& result);
/// "on demand", "by reservation, for at least 14 days". The result must have a price.
std::string terms_phrase(const Result& result);
/// The run with its overheads, each apart. The result must have a `whole_run`.
std::string whole_run_sentence(const Result& result);

/// "12% slower" or "3.1 times faster", for a ratio and the words for above and below one.
std::string ratio_phrase(double ratio, std::string_view more, std::string_view less);

/// What overflows, by how much, and the parts that fill it.
std::string shortfall_sentence(const Result& result);

}  // namespace rehearse
