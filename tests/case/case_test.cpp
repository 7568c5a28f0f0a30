#include "case/case.hpp"

#include <locale>
#include <numbers>

#include "io/helpers.hpp"
#include "support/paths.hpp"
#include "support/temp_folder.hpp"

namespace larmor {
namespace {

constexpr const char* full_case = R"toml(model = "heat.ac"
seed = 9007199254740993
[constants]
n = 4
[grid]
cells = ["2*n", 32.0, 1e1]
size = ["2*pi", 1, "kappa"]
origin = -1
order = 4
precision = "single"
[parameters]
kappa = "n / 8"
[initial]
file = "in/state.h5"
time = 2
c = "sin(x)"
[boundary]
x = "periodic"
[forcing]
kind = "helical"
amplitude = 0.07
helicity = -1
shell = [2.5, "n"]
[time]
end = 400
steps = 1e3
dt = "dy / 2"
dt_max = 1
courant = 0.5
walltime = "1-02:03:04"
stop_when = "top > 1"
[diagnostics]
top = "max(c)"
bottom = "min(c)"
[output]
series_every = 1
snapshot_every = 2
checkpoint_every = 3
checkpoint_walltime = 00:30:00
snapshot_fields = { twice = "2 * c" }
snapshot_precision = "single"
timeline = true
[parallel]
device = "cpu"
threads = 2
ranks = [2, 3, 1]
ranks_per_node = 3
overlap = false
mapping = "rows"
buffers = "staged"
tune = false
transport = "p2p"
)toml";

class Cases : public testing::Test {
protected:
    Cases() {
        folder.write("heat.ac",
                     "field c;\nparam kappa = 1;\nddt c = -kappa * c;\nfield vec3 u;\nforced u "
                     "with speed 1;\n");
    }

    LoadedCase load(const std::string& text, const std::vector<std::string>& overrides = {}) const {
        CaseDocument document = CaseDocument::from_text(text, "c.toml", folder.path());
        for (const std::string& assignment : overrides) document.set(assignment);
        return load_case(document);
    }

    std::string refusal(const std::string& tables) const {
        return message_of([&] { load("model = 'heat.ac'\n" + tables); });
    }

    TempFolder folder;
};

TEST_F(Cases, GridAndPhysicsAreRead) {
    const Case read = load(full_case).settings;
    EXPECT_EQ(read.seed, 9007199254740993U);
    EXPECT_EQ(read.grid.cells, (Int3{8, 32, 10}));
    EXPECT_THAT(read.grid.size, ElementsAre(2 * std::numbers::pi, 1, 0.5));
    EXPECT_THAT(read.grid.origin, ElementsAre(-1, -1, -1));
    EXPECT_EQ(read.grid.order, 4);
    EXPECT_EQ(read.grid.precision, Precision::float32);
    EXPECT_EQ(read.initial.file, folder / "in/state.h5");
    EXPECT_EQ(read.initial.time, 2);
    EXPECT_EQ(read.initial.values.at(0).value.at(0).text, "sin(x)");
    ASSERT_EQ(read.forcings.size(), 1);
    EXPECT_EQ(read.forcings[0].module.name, "helical");
    EXPECT_EQ(read.forcings[0].parameters.back().value.at(0).text, "n");
}

TEST_F(Cases, TimeOutputAndParallelAreRead) {
    const Case read = load(full_case).settings;
    const TimeSettings& time = read.time;
    EXPECT_EQ(std::tie(time.end, time.steps, time.dt, time.dt_max, time.courant, time.walltime),
              std::tuple(400, 1000, 1.0 / 64, 1, 0.5, 93784));
    EXPECT_EQ(time.stop_when.value_or(Snippet{}).text, "top > 1");
    EXPECT_EQ(read.diagnostics.at(0).name + read.diagnostics.at(1).name, "topbottom");
    const OutputSettings& output = read.output;
    EXPECT_EQ(std::tie(output.series_every.value().interval, output.snapshot_every.value().interval,
                       output.checkpoint_every.value().interval, output.checkpoint_walltime,
                       output.snapshot_precision, output.timeline),
              std::tuple(1, 2, 3, 1800, Precision::float32, true));
    EXPECT_EQ(output.snapshot_fields.at(0).name, "twice");
    const ParallelSettings& parallel = read.parallel;
    EXPECT_EQ(std::tie(parallel.threads, parallel.ranks, parallel.ranks_per_node, parallel.overlap,
                       parallel.tune),
              std::tuple(2, Int3{2, 3, 1}, 3, false, false));
    EXPECT_EQ(parallel.device, ParallelSettings::Device::cpu);
    EXPECT_EQ(parallel.mapping, ParallelSettings::Mapping::rows);
    EXPECT_EQ(parallel.buffers, ParallelSettings::Buffers::staged);
    EXPECT_EQ(read.place_of("time.dt").line, 27);
    EXPECT_EQ(read.place_of("time.other").line, 24);
}

TEST_F(Cases, OverridesWinAndTheirPathsStartHere) {
    const Case read =
        load(full_case, {"grid.cells=16", "constants.n=8", "initial.file=s.h5", "forcing.kind=none",
                         "output.snapshot_fields=[c]", "parallel.tune=auto"})
            .settings;
    EXPECT_EQ(read.grid.cells, Int3::all(16));
    EXPECT_EQ(read.grid.size[2], 1);
    EXPECT_EQ(read.initial.file, "s.h5");
    EXPECT_FALSE(!read.forcings.empty() || read.parallel.tune);
    EXPECT_EQ(read.output.snapshot_fields.at(0).value.at(0).text, "c");
}

TEST_F(Cases, EveryMisspeltKeyIsRefusedWithTheRightOne) {
    const std::string text = full_case;
    for (std::size_t line = 0; line < text.size(); line = text.find('\n', line) + 1) {
        const std::size_t begin = line + (text[line] == '[' ? 1 : 0);
        const std::string key = text.substr(begin, text.find_first_of(" ]", begin) - begin);
        if (key == "n" || key == "c" || key == "top" || key == "bottom")
            continue;  // the user's own
        std::string misspelt = text;
        misspelt.insert(begin, 1, key[0]);
        if (key == "kappa") misspelt.replace(misspelt.find("\"kappa\""), 7, "1");
        const std::string message = message_of([&] {
            LoadedCase loaded = load(misspelt);
            loaded.model.initial_values(loaded.settings.initial.values, true);
        });
        EXPECT_THAT(message, AllOf(HasSubstr("c.toml:"), HasSubstr("did you mean '" + key + "'")));
    }
}

TEST_F(Cases, AKeyInTheWrongTableIsToldItsOwn) {
    EXPECT_THAT(refusal("[output]\nend = 1"), HasSubstr("'end' belongs in [time]"));
    EXPECT_THAT(refusal("[time]\nseed = 1"), HasSubstr("at the top of the file"));
    EXPECT_THAT(refusal("kappa = 1"), HasSubstr("'kappa' belongs in [parameters]"));
    EXPECT_THAT(refusal("[parameters]\ndt = 1"), HasSubstr("'dt' belongs in [time]"));
    EXPECT_THAT(refusal("[parameters]\nc = 1"), HasSubstr("'c' belongs in [initial]"));
    EXPECT_THAT(refusal("[initial]\nkappa = 1"), HasSubstr("'kappa' belongs in [parameters]"));
}

TEST_F(Cases, BadValuesAreRefusedByKey) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"grid = 3", "'grid' must be a table"},
        {"seed = -1", "seed must be at least 0"},
        {"grid.cells = 0", "grid.cells must be at least 1"},
        {"grid.cells = 7.5", "whole number"},
        {"grid.cells = 1e300", "grid.cells must be from 1 to"},
        {"grid.cells = 1000000000", "too large"},
        {"grid.cells = [8, 8]", "3 elements"},
        {"grid.cells = '8,8,8'", "write [8,8,8]"},
        {"grid.cells = true", "must be a number, not true"},
        {"grid.size = [1, 0, 1]", "grid.size must be positive"},
        {"grid.size = 1e-200", "other units"},
        {"grid.origin = 1e30", "same position"},
        {"grid.order = 5", "2, 4, 6 or 8"},
        {"grid.precision = 'Double'", "did you mean 'double'"},
        {"parameters.kappa = nan", "parameters.kappa must be finite"},
        {"parameters.kappa = '0,5'", "write 0.5"},
        {"parameters.kappa = ''", "is empty"},
        {"parameters.kappa = []", "empty list"},
        {"parameters.kappa.x = 1", "not a table"},
        {R"(initial.file = 'in\s.h5')", "forward slashes"},
        {R"(initial.file = "in\run.h5")", "forward slashes"},
        {"boundary.z_low = 'outflow'", "z_low is a wall but z_high is periodic"},
        {"forcing.amplitude = 1", "needs the key 'shell'"},
        {"forcing = { amplitude = 1, shell = [3, 2] }", "shell is empty"},
        {"forcing = { amplitude = 1, shell = [2,5, 3,5] }", "never a comma"},
        {"forcing = { amplitude = 1, shell = [1, 2], helicity = 2 }", "at most 1"},
        {"time.end = -1", "before the start"},
        {"time.dt = 0", "time.dt must be positive"},
        {"time.dt = '1/0'", "finite"},
        {"time.walltime = '12:30'", "HH:MM:SS"},
        {"time.walltime = '1:99:00'", "HH:MM:SS"},
        {"time.walltime = '2h'", "HH:MM:SS"},
        {"time.walltime = '0:00:00'", "longer than zero"},
        {"diagnostics.dt = 'max(c)'", "already has a column"},
        {"diagnostics.'a,b' = 'max(c)'", "can't be a name"},
        {"output.snapshot_fields = ['2*c']", "name it in a table"},
        {"output.snapshot_fields = ['c', 'c']", "'c' twice"},
        {"parallel.device = 'gpu'", R"("auto" or "cpu" or "cuda")"},
        {"parallel.overlap = 'True'", "true or false"},
    };
    for (const auto& [line, cause] : mistakes) {
        EXPECT_THAT(refusal(line), AllOf(HasSubstr("c.toml:2:"), HasSubstr(cause)));
    }
    EXPECT_THAT(message_of([&] { load(""); }), HasSubstr("c.toml: the case needs the key 'model'"));
}

TEST_F(Cases, TheCaretLandsInsideAnExpression) {
    EXPECT_THAT(refusal("[time]\nend = \"2 * kapa\""),
                AllOf(HasSubstr("c.toml:3:12:"), HasSubstr("'kappa'")));
    EXPECT_THAT(message_of([&] { load(full_case, {"time.end=2*kapa"}); }),
                HasSubstr("command line:1:12:"));
}

TEST_F(Cases, TheLocaleChangesNothing) {
    struct DecimalComma : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
    };
    const std::locale before = std::locale::global({std::locale::classic(), new DecimalComma});
    const double courant = load(full_case).settings.time.courant;
    std::locale::global(before);
    EXPECT_EQ(courant, 0.5);
}

TEST_F(Cases, TheBenchmarkIsTheStandardOne) {
    LoadedCase loaded = load_case(CaseDocument::benchmark());
    EXPECT_EQ(loaded.settings.grid.cells, Int3::all(128));
    EXPECT_EQ(loaded.settings.time.dt, 1.19209e-7);
    EXPECT_EQ(loaded.model.initial_values(loaded.settings.initial.values, false).size(), 8U);
}

TEST_F(Cases, EveryShippedAndDocumentedCaseLoads) {
    for (const auto& file : std::filesystem::directory_iterator(source_dir() / "config")) {
        if (file.path().extension() != ".toml") continue;
        EXPECT_NO_THROW(load_case(CaseDocument::from_file(file.path()))) << file.path();
    }
    const std::string page = contents_of(source_dir() / "docs/cases.md");
    const std::size_t begin = page.find("```toml\n") + 8;
    EXPECT_EQ(load(page.substr(begin, page.find("```", begin) - begin)).settings.forcings.size(),
              1);
}

}  // namespace
}  // namespace larmor
