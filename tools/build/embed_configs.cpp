// embed_configs OUTPUT ROOT FILE... writes the source of `embedded_files()`.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

namespace {

nlohmann::ordered_json to_json(const YAML::Node& node) {
  if (node.IsNull()) return nullptr;
  if (node.IsScalar()) return node.Scalar();
  auto json = node.IsMap() ? nlohmann::ordered_json::object() : nlohmann::ordered_json::array();
  for (const auto& entry : node) {
    if (node.IsMap()) {
      json[entry.first.Scalar()] = to_json(entry.second);
    } else {
      json.push_back(to_json(entry));
    }
  }
  return json;
}

std::string text_of(const std::filesystem::path& path) {
  if (path.extension() == ".yaml") return to_json(YAML::LoadFile(path)).dump();
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

int main(int argc, char** argv) {
  const std::span<char*> arguments(argv, argc);
  std::ostringstream source;
  source << "#include \"tools/io/text/embedded_files.hpp\"\n"
            "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
            "std::span<const rehearse::EmbeddedFile> rehearse::embedded_files() {\n"
            "  using namespace std::literals;\n"
            "  static constexpr EmbeddedFile kFiles[]{\n";
  for (const std::filesystem::path file : arguments.subspan(3)) {
    try {
      // A file from outside the root goes by its own name.
      const std::filesystem::path relative = file.lexically_relative(arguments[2]);
      source << "{" << (*relative.begin() == ".." ? file.filename() : relative) << ", R\"embedded("
             << text_of(file) << ")embedded\"sv},\n";
    } catch (const std::exception& error) {
      std::cerr << file.string() << ": " << error.what() << '\n';
      return 1;
    }
  }
  source << "};\n  return kFiles;\n}\n";
  std::ofstream output(arguments[1]);
  return output << source.str() << std::flush ? 0 : 1;
}
