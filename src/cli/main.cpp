#include <CLI/CLI.hpp>
#include <map>
#include <memory>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "comm/launcher.hpp"

namespace larmor {
namespace {

constexpr const char* overview =
    R"(Larmor runs stencil models, such as MHD dynamos, on CPUs and GPUs.

  larmor new dynamo
  larmor run dynamo.toml
  mpirun -n 4 larmor run dynamo.toml grid.cells=128 parameters.nu=1e-3 -o big
)";

constexpr const char* statuses = R"(Exit status:
  0 finished   1 failed   2 bad input   3 diverged   4 stopped by the user
  75 paused with a checkpoint: run it again with --resume)";

// Under a launcher, a command that needs no ranks is left to the first task, and starts no MPI.
enum class RunsOn { all_ranks, first_task };

// Each command's arguments live in its callback, which sets the status.
class CommandLine {
public:
    explicit CommandLine(Job& job) : job_(job) {
        app_.footer(statuses);
        app_.set_version_flag("--version", "larmor " LARMOR_VERSION);
        app_.require_subcommand(0, 1);
        add_new();
        add_run();
        add_branch();
        add_python("scan", "scan", "Run a case for each of several values, and compare the runs");
        add_check();

        add_bench();
        add_verify();
        add_plan();
        add_python("plot", "plot", "Draw one page about a run or several, and a movie of slices");
        add_python("import", "pencil", "Turn a snapshot of the Pencil Code into a state file");
        add_python("scaling", "scaling", "Measure strong and weak scaling, here or as Slurm jobs");
        add_doctor();
    }

    Status execute(int count, char** words) {
        if (count > 1 && python_modules_.contains(words[1])) {
            become_python(python_modules_.at(words[1]), {words + 2, words + count});
        }
        if (count > 1 && words[1][0] != '-') require_command(words[1]);
        try {
            app_.parse(count, words);
        } catch (const CLI::Success& request) {
            if (is_first_task()) app_.exit(request);
            return Status::finished;
        } catch (const CLI::ParseError& error) {
            throw InputError(std::string(error.what()) + "; see larmor --help");
        }
        if (app_.get_subcommands().empty()) throw InputError("name a command\n\n" + app_.help());
        return status_;
    }

private:
    void require_command(const std::string& word) const {
        std::vector<std::string> names;
        for (const CLI::App* command : app_.get_subcommands({})) {
            if (command->get_name() == word) return;
            names.push_back(command->get_name());
        }
        const std::string nearest = suggestion(word, names);
        throw InputError("there is no command '" + word + "'" +
                         (nearest.empty() ? "; see larmor --help" : nearest));
    }

    template <class Arguments>
    std::pair<CLI::App&, Arguments&> add(const char* name, const char* summary,
                                         Status (*command)(const Arguments&, Job&),
                                         RunsOn runs_on = RunsOn::all_ranks) {
        const auto arguments = std::make_shared<Arguments>();
        CLI::App* app = app_.add_subcommand(name, summary);
        const bool on_all = runs_on == RunsOn::all_ranks;
        if (on_all) app->preparse_callback([this](std::size_t /*words*/) { job_.expect_ranks(); });
        if (on_all || is_first_task()) {
            app->callback([this, arguments, command] { status_ = command(*arguments, job_); });
        } else {
            app->callback([arguments] {});  // the options are still parsed into them
        }
        return {*app, *arguments};
    }

    // A command that python/larmor runs, and whose arguments it parses.
    void add_python(const char* name, const char* module, const char* summary) {
        app_.add_subcommand(name, summary);
        python_modules_[name] = module;
    }

    static CLI::Option* add_case(CLI::App& app, CaseArguments& input, const std::string& first) {
        return app.add_option("ARGUMENTS", input.words,
                              first + "KEY=VALUE for each change, such as grid.cells=64");
    }

    static CLI::Option* add_folder(CLI::App& app, RunArguments& arguments, const char* summary) {
        CLI::Option* folder = app.add_option("-o,--output", arguments.folder, summary)
                                  ->type_name("DIR")
                                  ->check([](const std::string& name) {
                                      return name.empty() ? "the name is empty" : "";
                                  });
        CLI::Option* resume = app.add_flag("--resume", arguments.resume,
                                           "Continue from the folder's checkpoint, if it has one");
        app.add_flag("--overwrite", arguments.overwrite, "Replace the run in the folder")
            ->excludes(resume);
        return folder;
    }

    static void add_json(CLI::App& app, bool& json) {
        app.add_flag("--json", json, "Print one JSON object instead");
    }

    void add_new() {
        auto [app, arguments] = add("new", "Copy a shipped case to start from, or list them",
                                    new_command, RunsOn::first_task);
        CLI::Option* name = app.add_option("NAME", arguments.name, "The case, such as dynamo");
        app.add_option("-o,--output", arguments.file, "The copy; by default NAME.toml, here")
            ->type_name("FILE")
            ->needs(name);
    }

    void add_run() {
        auto [app, arguments] = add("run", "Run a case", run_command);
        add_case(app, arguments.input, "The case file, then ")->required();
        add_folder(app, arguments, "The run's folder; by default the case's name, here");
    }

    void add_branch() {
        auto [app, arguments] =
            add("branch", "Start a new run from another's latest state and case", branch_command);
        add_case(app, arguments.input, "The parent's folder, then ")->required();
        add_folder(app, arguments, "The new run's folder")->required();
    }

    void add_check() {
        auto [app, arguments] =
            add("check", "Validate a case, compile its kernels and print the plan", check_command);
        add_case(app, arguments, "The case file, then ")->required();
    }

    void add_bench() {
        auto [app, arguments] =
            add("bench", "Time the standard benchmark, or a case", bench_command);
        add_case(app, arguments.input, "A case file if any, then ");
        app.add_option("--steps", arguments.steps, "The steps to time, after a warm-up")
            ->check(CLI::Range(1, 10'000'000))
            ->capture_default_str();
        app.add_flag("--split", arguments.split,
                     "Split a step into computation, packing, exchange and waiting");
        app.add_flag("--corners", arguments.corners,
                     "Also send the edges and corners that no stencil reads");
        add_json(app, arguments.json);
    }

    void add_verify() {
        auto [app, arguments] =
            add("verify", "Compare a step with an independent solver, in ulps", verify_command);
        add_case(app, arguments.input, "");
        add_json(app, arguments.json);
    }

    void add_plan() {
        auto [app, arguments] = add("plan", "Show how a case would be split, and model its scaling",
                                    plan_command, RunsOn::first_task);
        add_case(app, arguments.input, "A case file if any, then ");
        app.add_option("--nodes", arguments.machine.nodes, "The number of nodes")->required();
        app.add_option("--devices-per-node", arguments.machine.devices_per_node,
                       "The ranks on each node")
            ->required();
        app.add_option("--compute-ns", arguments.rates.compute_ns,
                       "A device's time for a step of one cell")
            ->capture_default_str();
        app.add_option("--link-ns", arguments.rates.link_ns,
                       "A node's time to send or receive one halo cell, over a step")
            ->capture_default_str();
        app.add_option("--copy-gb-per-s", arguments.copy_gb_per_s,
                       "A device's memory bandwidth, which sets the forecast's packing time")
            ->capture_default_str();
        app.add_option("--launch-us", arguments.launch_us,
                       "The host's time to launch a kernel; by default measured, or assumed");
        app.add_option("--wait-us", arguments.wait_us,
                       "Its time for a stream's wait, or any other call to the device");
        app.add_option("--network", arguments.network_file,
                       "The forecast's links and calls, from doctor --save-network")
            ->type_name("FILE");
        app.add_flag("--curve", arguments.curve, "Add the scaling from one device to a million");
        add_json(app, arguments.json);
    }

    void add_doctor() {
        auto [app, arguments] =
            add("doctor", "Show what works on this machine; on several ranks, time the network too",
                doctor_command);
        app.add_option("--ranks-per-node", arguments.ranks_per_node,
                       "Treat each run of so many ranks as a node")
            ->check(CLI::Range(1, 1'000'000));
        app.add_option("--save-network", arguments.network_file,
                       "Write the network's and the device's figures for plan --network")
            ->type_name("FILE");
    }

    Job& job_;
    CLI::App app_{overview, "larmor"};
    std::map<std::string, std::string> python_modules_;  // by command
    Status status_ = Status::finished;
};

}  // namespace
}  // namespace larmor

int main(int count, char** words) {
    larmor::Job job;
    try {
        return static_cast<int>(larmor::CommandLine(job).execute(count, words));
    } catch (const std::exception& error) {
        return static_cast<int>(job.fail(error));
    }
}
