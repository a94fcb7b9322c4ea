#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// The catalog's name for a model of the Hugging Face Hub or, where it has none, what is left of
/// the Hub's without its owner and release.
std::string name_without_release(const std::string& hub_name, const Catalog& catalog);

/// The config.json of `owner/name` that Hugging Face's libraries have downloaded.
std::optional<std::filesystem::path> cached_config(const std::string& hub_name, const Files& files);

}  // namespace rehearse
