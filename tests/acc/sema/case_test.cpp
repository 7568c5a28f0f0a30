#include <cmath>
#include <numbers>
#include <set>

#include "acc/ir/evaluate.hpp"
#include "acc/ir/rewrite.hpp"
#include "models.hpp"

namespace larmor::acc {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

Model mhd_case(const Lines& parameters = {}, const Lines& constants = {}) {
    return {{"mhd"}, small_case(parameters, constants)};
}

Snippet snippet(const std::string& text) { return binding("v", text).value.front(); }

std::set<int> streams_of(Model& model, const Lines& table, std::size_t line) {
    const NodeId root = model.initial_values(bindings(table), false).at(line).value;
    const Graph& graph = model.equations().graph;
    std::set<int> streams;
    for (const NodeId node : reachable(graph, std::span(&root, 1))) {
        if (graph[node].op == Op::random) streams.insert(graph[node].id);
    }
    return streams;
}

TEST(Case, ParametersUseConstantsAndEachOther) {
    Settings settings =
        small_case({{"eta", "nu / Pm"}, {"nu", "1d-2"}, {"entropy", ".false."}, {"K", "x^2"}},
                   {{"Pm", "2 * T"}, {"T", "2"}});
    settings.parameters.push_back({"Omega", {}, {{"0"}, {"0"}, {"Pm"}}});
    const auto values = Model({"mhd"}, settings).parameter_values();
    EXPECT_THAT(values.front(), Pair("entropy", "false"));
    EXPECT_THAT(values, Contains(Pair("eta", "0.0025")));
    EXPECT_THAT(values, Contains(Pair("K", "x^2")));
    EXPECT_THAT(values, Contains(Pair("Omega", "[0, 0, 4]")));
}

TEST(Case, BadParametersAreShownInTheCase) {
    const std::pair<Lines, std::string> cases[] = {
        {{{"etaa", "1"}}, "1:1: unknown parameter 'etaa'; did you mean 'eta'?"},
        {{{"viscosity", "1"}}, "1:1: unknown parameter 'viscosity'; the model has entropy, "},
        {{{"nu", "2 * etaa"}}, "1:11: unknown name 'etaa'"},
        {{{"nu", "-1e-3"}}, "1:7: nu = -0.001: the viscosity cannot be negative"},
        {{{"gamma", "1"}}, "1:10: gamma = 1: gamma must exceed 1 with entropy"},
        {{{"cs0", "0"}}, "1:8: cs0 = 0: the sound speed must be positive"},
        {{{"entropy", "1"}}, "1:12: the parameter 'entropy' must be a condition (true, false"},
        {{{"nu", "true"}}, "1:7: the parameter 'nu' must be a number, not a condition"},
        {{{"Omega", "1"}}, "1:10: the parameter 'Omega' must be a vector"},
        {{{"cp", "1 + x"}}, "1:7: the parameter 'cp' must be constant"},
        {{{"nu", "eta"}, {"eta", "nu"}},
         "1:8: 'nu' depends on itself, in the cycle nu -> eta -> nu"},
        {{{"cs0", "cs2"}}, "1:8: in 'cs2': 'cs0' depends on itself"},
        {{{"entropy", "false"}, {"nu", "ss"}}, "1:7: 'ss' exists only when 'entropy' is true"},
    };
    for (const auto& entry : cases) {
        EXPECT_THAT(input_error_of([&] { mhd_case(entry.first); }),
                    HasSubstr("case.toml:" + entry.second));
    }
    EXPECT_THAT(input_error_of([] {
                    mhd_case({}, {{"nu", "1"}});
                }),
                HasSubstr("set it under [parameters]"));
    EXPECT_THAT(input_error_of([] {
                    Model({"mhd"}, {.parameters = {{"Omega", {}, {{"1"}, {"2"}}}}});
                }),
                HasSubstr("one value or a list of three, not of 2"));
    EXPECT_THAT(input_error_of([] {
                    model_from("let v = k;", small_case({}, {{"k", "1"}}));
                }),
                HasSubstr("unknown name 'k'"));
}

TEST(Case, NumbersNeedNoGrid) {
    Model model({"mhd"}, {bindings({{"Lx", "2 * pi"}}), bindings({{"nu", "0.5"}, {"eta", "dx"}})});
    EXPECT_EQ(model.number(snippet("Lx / nu")), 4 * std::numbers::pi);
    for (const std::string text : {"dx", "eta", "ux", "rho", "mean(1)", "ddx(1)"}) {
        EXPECT_THAT(input_error_of([&] { model.number(snippet(text)); }),
                    HasSubstr("before the grid is known"))
            << text;
    }
    EXPECT_THAT(input_error_of([&] { model.number(snippet("0 / 0")); }),
                HasSubstr("must be finite"));
    EXPECT_THAT(input_error_of([] { mhd_case().number(snippet("t")); }),
                HasSubstr("must be constant"));
}

TEST(Case, DiagnosticsAndConditionsBuildOnEachOther) {
    Model model = mhd_case();
    const Probe probe(model, {{"lnrho", "log(y)"}, {"ux", "2"}});
    const auto diagnostic = [&](const std::string& name, const std::string& text) {
        return probe.at(model.diagnostic(binding(name, text)).front().node);
    };
    EXPECT_NEAR(diagnostic("rho", "mean(rho)"), 3, 1e-13);
    EXPECT_NEAR(diagnostic("top", "max(rho) + urms"), 7.5, 1e-13);
    EXPECT_NEAR(diagnostic("twice", "2 * top"), 15, 1e-13);
    EXPECT_EQ(model.diagnostic(binding("um", "mean(u)")).at(2).name, "umz");
    EXPECT_EQ(probe.at(model.condition(snippet("rho < 3.1 && umx == 2 && t > 0"))), 1);
    EXPECT_EQ(probe.at(model.condition(snippet("twice > 16 || urms > 3"))), 0);
    EXPECT_THAT(input_error_of([&] { diagnostic("bad", "ux"); }), HasSubstr("reduce it with mean"));
    EXPECT_THAT(input_error_of([&] { model.condition(snippet("ux > 1")); }),
                HasSubstr("differs from cell to cell"));
    EXPECT_THAT(input_error_of([&] { model.condition(snippet("urms")); }),
                HasSubstr("must be a condition"));
}

TEST(Case, InitialValuesSeeEachOther) {
    Model model = model_from("field a, b, c, d; aux m = a + b; let twice = 2 * m;");
    Probe probe(model, {{"c", "twice[1, 0, 0] + d"}, {"b", "m + 1"}, {"a", "a + 4 * x"}});
    EXPECT_EQ(probe.value("b"), 2);
    EXPECT_EQ(probe.value("c"), 14);

    const NodeId over_file =
        model.initial_values(bindings({{"a", "5"}, {"b", "10 * a + b"}}), true).at(1).value;
    EXPECT_EQ(probe.at(over_file), 12);
}

TEST(Case, BadInitialValuesAreRefused) {
    const std::pair<Lines, std::string> cases[] = {
        {{{"cs2", "1"}}, "'cs2' is not a field; the fields are lnrho, ux, uy, uz, ax, ay, az"},
        {{{"lnro", "1"}}, "did you mean 'lnrho'?"},
        {{{"ss", "1"}}, "'ss' exists only when 'entropy' is true"},
        {{{"a", "noise()"}}, "the initial value of 'a' must be a vector"},
        {{{"lnrho", "log(0)"}}, "must be finite"},
        {{{"u", "0"}, {"uy", "1"}}, "'uy' is set twice"},
        {{{"ux", "uy"}, {"uy", "ux"}}, "in the cycle ux -> uy -> ux"},
    };
    Model model = mhd_case({{"entropy", "false"}});
    for (const auto& entry : cases) {
        EXPECT_THAT(input_error_of([&] { model.initial_values(bindings(entry.first), false); }),
                    HasSubstr(entry.second));
    }
}

TEST(Case, EachDrawHasItsOwnStream) {
    Model model = model_from("field a, b; fn draw() = uniform();");
    EXPECT_EQ(streams_of(model, {{"a", "noise() - noise()"}}, 0).size(), 4U);
    EXPECT_EQ(streams_of(model, {{"a", "draw() + sum(m in 1..2, draw())"}}, 0).size(), 3U);
    const std::set<int> alone = streams_of(model, {{"b", "noise()"}}, 0);
    EXPECT_EQ(streams_of(model, {{"a", "uniform()"}, {"b", "noise()"}}, 1), alone);
    for (const int stream : streams_of(model, {{"a", "noise()"}}, 0))
        EXPECT_FALSE(alone.contains(stream));
}

TEST(Case, NoiseHasTheMomentsOfAGaussian) {
    Model model = model_from("field a;");
    const int first = *streams_of(model, {{"a", "noise()"}}, 0).begin();
    const NodeId noise = model.initial_values(bindings({{"a", "noise()"}}), false).front().value;
    const Evaluator evaluator(model.equations().graph, std::span(&noise, 1));
    constexpr int points = 200;  // of a midpoint rule along each uniform number
    std::array<double, 5> moments{};
    for (int i = 0; i < points * points; ++i) {
        const double value = evaluator([&](NodeId, const Node& node) {
            const int point = node.id == first ? i % points : i / points;
            return (point + 0.5) / points;
        })[0];
        for (int n = 0; n < 5; ++n) moments[n] += std::pow(value, n) / (points * points);
    }
    EXPECT_NEAR(moments[1], 0, 1e-12);
    EXPECT_NEAR(moments[2], 1, 0.01);
    EXPECT_NEAR(moments[4], 3, 0.1);
}

}  // namespace
}  // namespace larmor::acc
