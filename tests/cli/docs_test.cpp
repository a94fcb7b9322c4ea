#include <regex>
#include <sstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/traces.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse::testing {

namespace {

std::vector<std::filesystem::path> pages() {
  std::vector<std::filesystem::path> all = files_in(LocalFiles(), "docs", {".md"});
  all.emplace_back("README.md");
  return all;
}

std::vector<std::string> blocks_in(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  const std::string fence = "```" + language + "\n";
  for (std::size_t at = 0; (at = page.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

/// A folder with the files that commands in the docs and the help take for granted.
void furnish(const Scratch& folder) {
  const std::string setup = fmt::format(
      "cp -r '{0}/configs' . && mkdir tests && cp -r '{0}/tests/oracle' tests && mkdir runs && cp "
      "-r '{0}/tests/frozen/other/runs.csv' '{0}/tests/frozen/logs/'* . && head -qn 3 "
      "configs/runs/horovod.jsonl > runs/a.jsonl && "
      "head -qn 3 configs/runs/tfbench.jsonl > runs/b.jsonl && mkdir traces",
      std::filesystem::current_path().string());
  REQUIRE(run_in_shell(setup, folder.path()).status == 0);
  std::ignore = folder.write("traces/rank0.json", TracedRank{.all_reduce = 40}.text());
  std::ignore = folder.write("traces/rank1.json", TracedRank{.rank = 1, .loader = 30}.text());
}

/// Returns what it printed, with standard error first.
std::string check_runs(const std::string& line, const Scratch& folder) {
  // The server runs until it is stopped, which here is once it has printed its address.
  const std::string served = "coproc { exec " + boost::trim_copy(line) +
                             " --no-open; }; read -r url <&${COPROC[0]}; kill $COPROC_PID; [[ $url "
                             "== http://127.0.0.1:* ]]";
  const Outcome outcome =
      run_in_shell(contains(line, "rehearse playground") ? served : line, folder.path());
  INFO(line, "\n", outcome.err);
  CHECK(outcome.status == 0);
  return outcome.err + outcome.out;
}

/// A line of `...` stands for any lines.
void check_shows(const std::string& shown, const std::string& printed) {
  std::vector<std::string> parts;
  boost::iter_split(parts, "\n" + shown, boost::first_finder("\n..."));
  const std::string whole = "\n" + printed;
  std::size_t at = 0;
  for (const std::string& part : parts) {
    at = whole.find(part, at);
    REQUIRE_MESSAGE(at != std::string::npos, part, "\nis not in\n", printed);
  }
}

}  // namespace

TEST_CASE("every command in the docs runs, and prints the text that follows it") {
  // The commands that build and install are those of the scripts that CI runs.
  const std::string elsewhere = file("tests/check_install.sh") + file(".ci/run");
  const std::regex fence("(^|\n)```(\\w+)\n");
  for (const std::filesystem::path& path : pages()) {
    INFO(path.string());
    const Scratch folder;
    furnish(folder);
    const std::string page = file(path);
    std::string printed;
    for (std::sregex_iterator match(page.begin(), page.end(), fence), end; match != end; ++match) {
      const std::size_t start = match->position() + match->length();
      const std::string block = page.substr(start, page.find("```", start) - start);
      const std::string language = (*match)[2];
      if (language == "text" && !printed.empty()) check_shows(block, printed);
      printed.clear();
      // A file that the reader is to save starts with its name.
      if (std::smatch name;
          language == "yaml" && std::regex_search(block, name, std::regex("^# (\\S+\\.yaml)\n")))
        std::ignore = folder.write(name[1], block);
      std::istringstream lines(language == "sh" ? block : "");
      for (std::string line; std::getline(lines, line);) {
        line = std::regex_replace(line, std::regex(" +#.*"), "");
        if (line.starts_with("rehearse ")) {
          printed = check_runs(line, folder);
        } else {
          CHECK_MESSAGE(contains(elsewhere, line), line);
        }
      }
    }
  }
}

TEST_CASE("every command's help has an example that runs") {
  const Scratch folder;
  furnish(folder);
  const std::string manual = run({"man"}).out;
  const std::regex heading("\n.SS (\\w+)");
  for (std::sregex_iterator match(manual.begin(), manual.end(), heading), end; match != end;
       ++match) {
    const std::string name = (*match)[1];
    REQUIRE(run_in_shell("rm -f job.yaml; rehearse init job.yaml; rehearse export job.yaml --to "
                         "megatron --set cluster.machine=dgx-h100 -o pretrain.sh; "
                         "rehearse export job.yaml --to vertex --set cluster.machine=a3-highgpu-8g "
                         "-o config.yaml",
                         folder.path())
                .status == 0);
    const std::string help = run({name, "--help"}).out;
    REQUIRE(contains(help, "Example:\n  rehearse " + name));
    check_runs((name == "init" ? "rm job.yaml;" : "") + help.substr(help.find("Example:") + 9),
               folder);
    CHECK_MESSAGE(contains(file("docs/commands.md"), "`" + name), name);
  }
}

TEST_CASE("the README shows real output, and the docs real files") {
  const std::string shown = blocks_in(file("README.md"), "text").front();
  check_shows(shown, run({"advise", "configs/examples/llama-3-8b.yaml"}).out);
  CHECK(blocks_in(file("docs/install.md"), "cpp").front() == file("tests/consumer/example.cpp"));
  CHECK(blocks_in(file("docs/calibration.md"), "csv").front() ==
        file("tests/frozen/other/runs.csv"));
  const Scratch scratch;
  CHECK(run({"simulate",
             scratch.write("job.yaml", blocks_in(file("docs/format.md"), "yaml").front())})
            .status == 0);
  CHECK(run({"catalog", "--catalog",
             scratch.write("mine.yaml", blocks_in(file("docs/catalog.md"), "yaml").front())})
            .status == 0);
  const std::regex link(R"(\]\(([^):#]+)[)#])");
  for (const std::filesystem::path& page : pages()) {
    const std::string text = file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match)
      CHECK_MESSAGE(std::filesystem::exists(page.parent_path() / (*match)[1].str()),
                    (*match)[1].str());
  }
}

TEST_CASE("the architecture page names every folder") {
  const std::string page = file("docs/architecture.md");
  for (const char* layer : {"models", "tools", "configs", "tests"}) {
    const std::size_t start = page.find(fmt::format("\n| `{}/`", layer));
    const std::string row = page.substr(start, page.find('\n', start + 1) - start);
    for (const auto& entry : std::filesystem::directory_iterator(layer)) {
      if (entry.is_directory())
        CHECK_MESSAGE(contains(row, "`" + entry.path().filename().string() + "/`"),
                      entry.path().string());
    }
  }
}

}  // namespace rehearse::testing
