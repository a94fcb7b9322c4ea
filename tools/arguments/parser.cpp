#include "tools/arguments/parser.hpp"

#include <algorithm>
#include <sstream>

#include <CLI/CLI.hpp>

#include "tools/io/document/fields.hpp"
#include "tools/io/what_if/lesson_file.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kBeforeExample = "Example:\n  ";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "rehearse " REHEARSE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Example:\n  rehearse advise --model llama-3-8b --tokens 200B --max-devices 64");
    add_advise();
    add_simulate();
    add_what_ifs();
    add_playground();
    add_launch();
    add_trial();
    add_diagnose();
    add_draw();
    add_measured();

    CLI::App& model = add("model", "Count the parameters, FLOPs and memory of a model",
                          "llama-3-8b --set workload.seq_len=4096");
    model.add_option("model", arguments_.subject, "A catalog name, a config.json or a scenario")
        ->required();
    add_settings(model);

    add("catalog", "List the known hardware and models", "machines")
        .add_option("section", arguments_.subject, "List only this part")
        ->check(CLI::IsMember({"accelerators", "machines", "models", "families"}));
    add_helpers();
    for (const char* searches : {"advise", "simulate", "compare", "explain", "learn", "check",
                                 "export", "trial", "diagnose", "draw"})
      app_.get_subcommand(searches)
          ->add_option("--time-limit", arguments_.time_limit,
                       "Stop searching after this long, such as 10s, with the best plan so far")
          ->type_name("DURATION");
  }

  Arguments parse(std::vector<std::string> words) && {
    const std::string first = words.empty() ? "--help" : words.front();
    const bool is_known = std::ranges::count(names_, first) > 0;
    if (!first.starts_with('-') && !is_known)
      throw InputError(
          unknown_name({std::make_shared<const Source>(Source{"rehearse", first}), 0, first.size()},
                       first, "command", names_));
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text, text);
      arguments_.help = text.str();
      return std::move(arguments_);
    } catch (const CLI::ParseError& error) {
      fail({}, error.what(),
           "`rehearse " + (is_known ? first + " " : "") + "--help` lists the flags");
    }
    if (app_.get_subcommands().empty())
      fail({}, "no command is given", "`rehearse --help` lists them");
    arguments_.command = app_.get_subcommands().front()->get_name();
    return std::move(arguments_);
  }

  [[nodiscard]] std::vector<CommandHelp> help() const {
    std::vector<CommandHelp> commands;
    for (const CLI::App* command : app_.get_subcommands({})) {
      commands.push_back({command->get_name(),
                          command->get_description(),
                          command->get_footer().substr(kBeforeExample.size()),
                          {}});
      for (const CLI::Option* option : command->get_options())
        commands.back().flags.push_back(flag_help(*option));
    }
    return commands;
  }

 private:
  CLI::App& add_bare(const std::string& name, const std::string& purpose,
                     const std::string& example) {
    names_.push_back(name);
    return *app_.add_subcommand(name, purpose)
                ->footer(std::string(kBeforeExample) + "rehearse " + name + " " + example);
  }

  /// With the flags that all but the helpers share.
  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example) {
    CLI::App& command = add_bare(name, purpose, example);
    command.add_flag("--json", arguments_.json, "Print one JSON document");
    command
        .add_option("--catalog", arguments_.catalogs,
                    "Your own hardware, prices, models and families")
        ->type_name("DIR")
        ->allow_extra_args(false);
    if (name != "fit" && name != "calibrate") {
      command.add_option("--profile", arguments_.profile, "A profile from `calibrate`")
          ->type_name("FILE");
      command
          .add_option("--measured", arguments_.measured,
                      "Measured runs or logs to predict from; repeatable")
          ->type_name("FILE")
          ->allow_extra_args(false);
    }
    add_threads(command);
    return command;
  }

  void add_threads(CLI::App& command) {
    command.add_option("--threads", arguments_.threads, "Threads to use (default: one per core)")
        ->check(CLI::Range(1, 1024))
        ->option_text("N");
  }

  void add_settings(CLI::App& command) {
    command
        .add_option("--set", arguments_.settings,
                    "Set a scenario key, as in cluster.nodes=4; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  CLI::Option* add_html(CLI::App& command) {
    return command.add_option("--html", arguments_.html, "Also write a page with pictures")
        ->type_name("FILE");
  }

  void add_shortcut(CLI::App& command, const std::string& flag, const std::string& key,
                    const std::string& example) {
    command.add_option_function<std::string>(
        flag,
        [this, flag, key](const std::string& value) {
          arguments_.shortcuts.push_back({key + "=" + value, flag});
        },
        "Sets " + key + ", as in " + example);
  }

  /// For each command that chooses a plan, so that all can be asked the same question.
  void add_question(CLI::App& command) {
    add_shortcut(command, "--model", "workload.model", "llama-3-8b or config.json");
    add_shortcut(command, "--finetune", "workload.finetune.method", "full, lora or qlora");
    add_shortcut(command, "--tokens", "workload.tokens", "200B");
    add_shortcut(command, "--max-devices", "limits.max_devices", "64");
    add_shortcut(command, "--budget", "limits.budget", "20000");
    add_shortcut(command, "--deadline", "limits.deadline", "14d");
    command
        .add_option_function<std::string>(
            "--objective",
            [this](const std::string& name) {
              arguments_.advise.objective = name == "cost"   ? Objective::cost
                                            : name == "time" ? Objective::time
                                                             : Objective::value;
            },
            "The fastest plan that is worth its price (default), the fastest, or the cheapest")
        ->check(CLI::IsMember({"value", "time", "cost"}));
  }

  CLI::Option* add_as_given(CLI::App& command) {
    return command.add_flag("--as-given", arguments_.as_given,
                            "Use defaults for the strategy keys that are left out");
  }

  void add_left_out(CLI::App& command) {
    command
        .add_flag("--search", arguments_.searches,
                  "Search for the strategy keys that are left out, as `advise` does")
        ->excludes(add_as_given(command));
  }

  void add_advise() {
    CLI::App& advise = add("advise", "Recommend hardware and a strategy for a workload",
                           "--model llama-3-8b --tokens 200B --deadline 7d");
    advise.add_option("file", arguments_.subject, "A scenario, or - for standard input");
    add_settings(advise);
    add_html(advise);
    add_question(advise);
    advise.add_flag("-v,--verbose", arguments_.verbose,
                    "Also list the next best plans, and all that was ruled out");

    advise
        .add_option("--top", arguments_.advise.top,
                    "How many plans --verbose and --json list (default: 5)")
        ->check(CLI::Range(1, 100'000))
        ->option_text("N");

    advise
        .add_option("--why-not", arguments_.advise.why_not,
                    "Say why an option loses, as in kind=cpu, devices=1 or sync=all_reduce")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    advise.add_flag("--exhaustive", arguments_.advise.exhaustive,
                    "Simulate every plan; slower, with the same answer");
  }

  void add_simulate() {
    CLI::App& simulate = add("simulate", "Predict the step time, memory and cost of one scenario",
                             "job.yaml --set cluster.machine=a3-highgpu-8g");
    CLI::Option* file =
        simulate.add_option("file", arguments_.subject, "A scenario, or - for standard input");
    add_settings(simulate);
    add_left_out(simulate);
    add_shortcut(simulate, "--model", "workload.model", "llama-3-8b or config.json");
    add_shortcut(simulate, "--finetune", "workload.finetune.method", "full, lora or qlora");
    add_shortcut(simulate, "--tokens", "workload.tokens", "200B");
    CLI::Option* trace =
        simulate.add_option("--trace", arguments_.trace, "Write a trace of the step, for Perfetto")
            ->type_name("FILE");
    CLI::Option* html = add_html(simulate);
    simulate
        .add_option("--batch", arguments_.batch,
                    "Read one scenario per line, and print one JSON result per line")
        ->type_name("FILE")
        ->excludes(file, html, trace);
    CLI::Option* no_fold =
        simulate.add_flag("--no-fold", arguments_.no_fold,
                          "Simulate every device and micro-batch; slower, with the same result");
    simulate
        .add_flag("--nearest", arguments_.nearest,
                  "If the plan cannot run, simulate the nearest that can")
        ->excludes(no_fold);
  }

  void add_what_ifs() {
    CLI::App& compare = add("compare", "Compare options, and say why the fastest wins",
                            "job.yaml --vary cluster.machine=a2-ultragpu-8g,a3-highgpu-8g");
    compare.add_option("files", arguments_.files, "Scenarios, or a file with `variants`");
    compare
        .add_option("--vary", arguments_.variations,
                    "Try several values of a key, as in cluster.nodes=1,2,4; repeatable")
        ->type_name("KEY=VALUES")
        ->allow_extra_args(false);
    add_as_given(compare);
    compare.add_flag("--no-flips", arguments_.no_flips,
                     "Skip the search for values at which another option would win");
    compare
        .add_option("--workload", arguments_.workloads,
                    "Compare on this scenario's workload; repeat it for a mix, with weights")
        ->type_name("FILE[:WEIGHT]")
        ->allow_extra_args(false);
    compare.add_option("--budget", arguments_.budget, "The most to spend on buying, as in 40000")
        ->type_name("DOLLARS");
    compare
        .add_option("--owned", arguments_.owned,
                    "The option that you own, of which the others are upgrades")
        ->type_name("NAME");
    CLI::App& explain = add("explain", "Find the bottleneck of a step, and what would speed it up",
                            "job.yaml --html why.html");
    explain.add_option("file", arguments_.subject, "A scenario, or - for standard input");
    add_question(explain);
    add_left_out(explain);
    CLI::App& learn = add("learn", "Take a lesson that runs on the simulator", "pipeline-bubble");
    learn.add_option("lesson", arguments_.subject,
                     "A lesson's name or file; leave it out to list the lessons");
    for (CLI::App* command : {&compare, &explain, &learn}) {
      add_settings(*command);
      add_html(*command);
    }
  }

  void add_playground() {
    CLI::App& playground =
        add_bare("playground", "Open advice, what-ifs and lessons in the browser", "--no-open");
    playground
        .add_option("--port", arguments_.port, "The port on 127.0.0.1 (default: any free one)")
        ->check(CLI::Range(0, 65535))
        ->option_text("N");
    playground.add_flag("--no-open", arguments_.no_open, "Only print the address");
    add_threads(playground);
  }

  void add_launch() {
    CLI::App& check =
        add("check", "Find faults in a Vertex AI job spec", "config.yaml --workload job.yaml");
    check.add_option("spec", arguments_.subject, "gcloud's YAML, REST JSON or the SDK's list")
        ->required();
    check
        .add_option("--workload", arguments_.workload,
                    "A scenario to simulate on the spec, and on its corrected form")
        ->type_name("FILE");

    check.add_option("-o,--output", arguments_.output, "Write the corrected spec")
        ->type_name("FILE");

    CLI::App& exporter = add("export", "Write a launch script or configuration for a plan",
                             "job.yaml --to vertex -o config.yaml");
    exporter.add_option("file", arguments_.subject,
                        "A scenario, the --json of advise, or - for standard input");
    constexpr auto kTargets = names_of(Target{});
    exporter
        .add_option_function<std::string>(
            "--to",
            [this](const std::string& name) {
              arguments_.target = read_enum<Target>({Node::Kind::scalar, name});
            },
            "The framework or launcher to write for")
        ->check(CLI::IsMember(std::vector<std::string>(kTargets.begin(), kTargets.end()),
                              CLI::ignore_case))
        ->required();

    add_question(exporter);
    add_left_out(exporter);
    CLI::App& importer =
        add("import",
            "Turn a job's command, configuration or log, or a cluster's topology, into a scenario",
            "pretrain.sh --machine dgx-h100 -o imported.yaml");
    importer
        .add_option("file", arguments_.subject,
                    "A script, a YAML or JSON file, or - for standard input")
        ->required();
    add_shortcut(importer, "--model", "workload.model", "llama-3-8b or config.json");
    add_shortcut(importer, "--machine", "cluster.machine", "dgx-h100");
    importer.add_option("--scenario", arguments_.base, "A scenario that a topology is added to")
        ->type_name("FILE");
    for (CLI::App* command : {&check, &exporter, &importer}) add_settings(*command);
    for (CLI::App* command : {&exporter, &importer})
      command->add_option("-o,--output", arguments_.output, "Write to this file")
          ->type_name("FILE");
  }

  void add_trial() {
    CLI::App& trial =
        add("trial", "Write a script that measures the best plans for a few steps each",
            "job.yaml -o trial");
    trial.add_option("file", arguments_.subject, "A scenario, or - for standard input");
    trial.add_option("-o,--output", arguments_.output, "The folder to write")
        ->type_name("DIR")
        ->required();
    add_settings(trial);
    add_question(trial);
    trial.add_option("--plans", arguments_.trial.plans, "How many plans to run (default: 3)")
        ->check(CLI::Range(1, 20))
        ->option_text("N");
    trial
        .add_option("--nodes", arguments_.trial.nodes, "Run them on this many nodes (default: all)")
        ->check(CLI::Range(1, 1'000'000))
        ->option_text("N");
  }

  void add_diagnose() {
    CLI::App& diagnose = add("diagnose", "Find out why a job is slow",
                             "job.yaml --set cluster.machine=dgx-h100 --step-time 6.8");
    diagnose.add_option(
        "files", arguments_.files,
        "A log, PyTorch profiler traces or their folder, or a scenario with `measured`");
    diagnose
        .add_option("--scenario", arguments_.subject, "The job, as a scenario or a launch script")
        ->type_name("FILE");
    add_shortcut(diagnose, "--step-time", "measured.step_time", "6.8 or 450ms");
    add_settings(diagnose);
    add_html(diagnose);
  }

  void add_draw() {
    CLI::App& draw = add("draw", "Draw a cluster as SVG, with the load on its links",
                         "job.yaml --set cluster.machine=dgx-h100 -o cluster.svg");
    draw.add_option("file", arguments_.subject,
                    "A scenario, or only its `cluster`; or - for standard input");
    draw.add_option("-o,--output", arguments_.output, "Write to this file")->type_name("FILE");
    add_shortcut(draw, "--model", "workload.model", "llama-3-8b or config.json");
    add_settings(draw);
    add_left_out(draw);
  }

  void add_measured() {
    CLI::App& validate =
        add("validate", "Check predictions against measured runs", "runs.csv --plot accuracy.svg");
    CLI::App& calibrate =
        add("calibrate", "Fit the simulator to your own runs", "runs.csv -o profile.yaml");
    CLI::App& fit = add("fit", "Refit the built-in coefficients, and cross-validate by study",
                        "runs/ -o fitted.yaml");
    fit.add_flag("--five-runs", arguments_.checks_calibration,
                 "Also find what a few measured runs, and a trial, are worth on each study");
    for (CLI::App* command : {&validate, &calibrate, &fit}) {
      command
          ->add_option("runs", arguments_.files,
                       "Training logs, JSON Lines, CSV or nccl-tests output, or a folder")
          ->required(command != &validate);
      if (command != &fit)
        command
            ->add_option("--scenario", arguments_.subject,
                         "A scenario with what the log does not say about the job")
            ->type_name("FILE");
      add_settings(*command);
      if (command != &validate)
        command->add_option("-o,--output", arguments_.output, "The profile to write")
            ->required(command == &calibrate);
      if (command != &calibrate)
        command->add_option("--plot,--html", arguments_.plot,
                            "Predicted against measured, as .svg or .html");
    }
  }

  void add_helpers() {
    add_bare("init", "Write a commented scenario to start from", "job.yaml")
        .add_option("file,-o,--output", arguments_.output,
                    "A new file to write (default: standard output)")
        ->type_name("FILE");
    add_bare("schema", "Print the JSON Schema of a scenario, for editors", "> scenario.schema.json")
        .add_option("--catalog", arguments_.catalogs, "Also offer your own names")
        ->type_name("DIR")
        ->allow_extra_args(false);
    add_bare("completion", "Print tab completion for a shell", "bash > rehearse.bash")
        .add_option("shell", arguments_.subject, "The shell")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}))
        ->required();
    add_bare("man", "Print the man page", "> rehearse.1");
  }

  static CommandHelp::Flag flag_help(const CLI::Option& option) {
    CommandHelp::Flag flag{{}, {}, option.get_description(), {}};
    for (const std::string& name : option.get_snames()) flag.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) flag.names.push_back("--" + name);
    // CLI11 tells the choices only in the name of the type, as in `TEXT:{time,cost}`.
    const std::string type = option.get_type_name();
    if (option.get_items_expected_max() > 0)
      flag.value = flag.names.empty() ? option.get_name() : type.substr(0, type.find(':'));
    if (const std::size_t open = type.find('{'); open != std::string::npos)
      flag.choices = CLI::detail::split(type.substr(open + 1, type.size() - open - 2), ',');
    if (flag.value == "lesson") {
      for (const Lesson& lesson : built_in_lessons()) flag.choices.push_back(lesson.name);
    }
    return flag;
  }

  CLI::App app_{"Rehearse a training job before you rent the cluster.", "rehearse"};
  Arguments arguments_;
  std::vector<std::string> names_;
};

}  // namespace

Arguments parse_arguments(std::vector<std::string> words) {
  return CommandLine().parse(std::move(words));
}

std::vector<CommandHelp> command_help() { return CommandLine().help(); }

}  // namespace rehearse
