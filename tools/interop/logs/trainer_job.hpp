#pragma once

#include <map>

#include "tools/interop/logs/training_log.hpp"

namespace rehearse {

/// Reads what the messages of Trainer, and of the libraries around it, tell of the job.
void read_trainer_messages(std::span<const LogLine> lines, TrainingLog& log);

/// The names of a run's metrics, each with its first place. They tell what kind of training it is.
using MetricNames = std::map<std::string, Location>;
void add_printed_metrics(std::span<const LogLine> lines, MetricNames& names);
void read_metric_names(const MetricNames& names, Imported& job);

}  // namespace rehearse
