#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "models/names.hpp"

namespace rehearse {

enum class NoteKind : std::uint8_t {
  model,
  batch,
  workload,
  cluster,
  software,
  strategy,
  input,
  overheads,
  price,
  profile,
  unused_key
};
constexpr auto names_of(NoteKind /*tag*/) {
  return spelled("model", "batch", "workload", "cluster", "software", "strategy", "input",
                 "overheads", "price", "profile", "unused_key");
}

/// An assumption is major where it could change a decision, and so belongs on a first screen.
enum class NoteWeight : std::uint8_t { minor, major, warning };
constexpr auto names_of(NoteWeight /*tag*/) { return spelled("minor", "major", "warning"); }

struct Note {
  NoteKind kind;
  NoteWeight weight;
  /// A sentence for a warning, and else a clause.
  std::string text;
};

/// What was guessed, and what deserves a warning. Views choose among them by kind and weight.
struct Notes {
  void assume(NoteKind kind, std::string text) {
    list.push_back({kind, NoteWeight::major, std::move(text)});
  }
  void mention(NoteKind kind, std::string text) {
    list.push_back({kind, NoteWeight::minor, std::move(text)});
  }
  void warn(NoteKind kind, std::string text) {
    list.push_back({kind, NoteWeight::warning, std::move(text)});
  }
  void append(const Notes& more) { list.insert(list.end(), more.list.begin(), more.list.end()); }
  void drop(NoteKind kind) {
    std::erase_if(list, [=](const Note& its) { return its.kind == kind; });
  }

  [[nodiscard]] std::vector<std::string> assumptions(NoteWeight least = NoteWeight::minor) const {
    return texts(least, NoteWeight::major);
  }
  [[nodiscard]] std::vector<std::string> warnings() const {
    return texts(NoteWeight::warning, NoteWeight::warning);
  }
  [[nodiscard]] std::vector<std::string> texts(NoteWeight least, NoteWeight most) const {
    std::vector<std::string> found;
    for (const Note& its : list) {
      if (its.weight >= least && its.weight <= most) found.push_back(its.text);
    }
    return found;
  }

  std::vector<Note> list;
};

}  // namespace rehearse
