#include <cmath>

#include "models.hpp"

namespace larmor::acc {
namespace {

// The error at one point, with unequal spacings in proportion to `h`. The wave is short enough for
// truncation to outweigh rounding at order 8.
double operator_error(const std::string& difference, int order, double h) {
    const Geometry geometry{.cells = Int3::all(2),
                            .size = {2 * h, 1.6 * h, 2.4 * h},
                            .origin = {0.3 - 0.5 * h, 0.2 - 0.4 * h, 0.1 - 0.6 * h},
                            .order = order};
    Model model = model_from(
        "import calculus; field c; field vec3 u; let k = vec3(2, 3, 1.5);"
        "let phase = dot(k, vec3(x, y, z)); let e = vec3(3, -1, 2);",
        {.geometry = geometry});
    return std::abs(
        Probe(model, {{"c", "sin(phase)"}, {"u", "e * sin(phase)"}}).value(difference, {}));
}

TEST(Library, OperatorsConvergeAtTheGridsOrder) {
    for (const std::string difference :
         {"length(grad(c) - k * cos(phase))", "ddxx(c) + k.x^2 * c", "ddyy(c) + k.y^2 * c",
          "ddzz(c) + k.z^2 * c", "ddxy(c) + k.x * k.y * c", "ddxz(c) + k.x * k.z * c",
          "ddyz(c) + k.y * k.z * c", "div(u) - dot(k, e) * cos(phase)",
          "length(curl(u) - cross(k, e) * cos(phase))", "length(laplace(u) + dot(k, k) * u)",
          "length(grad_div(u) + k * dot(k, u))", "grad(u).x.y - k.x * e.y * cos(phase)",
          "length(advection(u, u) - dot(u, k) * e * cos(phase))",
          "length(div(outer(u, k)) - dot(k, e) * k * cos(phase))"}) {
        for (const int order : {2, 4, 6, 8}) {
            const double ratio =
                operator_error(difference, order, 0.1) / operator_error(difference, order, 0.05);
            EXPECT_NEAR(std::log2(ratio), order, 0.1) << difference;
        }
    }
}

TEST(Library, HasTheTextbookWeights) {
    Model model = model_from("import differences;");
    const std::pair<std::string, double> weights[] = {
        {"first_weight(1)", 3.0 / 4},    {"first_weight(2)", -3.0 / 20},
        {"first_weight(3)", 1.0 / 60},   {"second_weight(1)", 3.0 / 2},
        {"second_weight(2)", -3.0 / 20}, {"second_weight(3)", 1.0 / 90}};
    for (const auto& [text, weight] : weights) EXPECT_DOUBLE_EQ(model.number({text}), weight);
}

TEST(Library, DerivativesOfWhatCannotVaryAreExactlyZero) {
    Model model =
        model_from("import calculus; field c;", {.geometry = Geometry{.cells = {8, 8, 1}}});
    for (const std::string text :
         {"laplace(0.1)", "laplace(sin(t))", "ddxx(sin(y))", "ddxy(sin(y))", "ddz(c)", "ddzz(c)",
          "ddxz(c)", "laplace(vec3(c, 0.3, x)).y"}) {
        EXPECT_EQ(model.number({text}), 0) << text;
    }
    EXPECT_DOUBLE_EQ(model.number({"inverse_spacing_sum(2) * dx^2"}), 2);
    EXPECT_DOUBLE_EQ(model.number({"crossing_rate(vec3(1, -2, 4)) * dx"}), 3);
}

}  // namespace
}  // namespace larmor::acc
