#include "engine/random_model.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace larmor::harness {

// In the text @ stands for a number, and # for a condition.
struct RandomModel::Form {
    std::string text;
    double (*compute)(double a, double b, double c);
    bool is_exact = false;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LARMOR_OF(result)                                                                 \
    []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { \
        using namespace std;                                                              \
        return static_cast<double>(result);                                               \
    }

RandomModel::RandomModel(const Geometry& geometry, unsigned seed)
    : geometry_(geometry),
      rounding_(geometry.precision == Precision::float32 ? 0x1p-21 : 0x1p-50),
      random_(seed) {
    for (const char* name : {"a", "b", "c"}) add_field(name);
    for (const char* name : {"p", "q"}) add_aux(name);
}

std::size_t RandomModel::place_of(Int3 cell) const {
    std::size_t place = 0;
    for (int axis = 2; axis >= 0; --axis) {
        const std::int64_t count = geometry_.cells[axis];
        place = place * count + (cell[axis] % count + count) % count;
    }
    return place;
}

void RandomModel::add_field(const std::string& name) {
    std::vector<double>& values = fields_[name];
    values.resize(geometry_.cells.product());
    for (double& value : values) value = below(1U << 22) * 0x1p-20 - 2;  // a float holds it
    text_ += fmt::format("field {};\n", name);
    stored_.push_back(
        {name, [this, &values](Int3 cell) { return Estimate{values[place_of(cell)]}; }});
}

// Unlike a let, an aux field is periodic even if it uses x.
void RandomModel::add_aux(const std::string& name) {
    const RandomExpression link = shifted(stored_.back()), rest = number(2);
    text_ += fmt::format("aux {} = {} + tanh({});\n", name, link.text, rest.text);
    const Int3 cells = geometry_.cells;
    stored_.push_back(
        {name, [=, this](Int3 cell) {
             const auto place = static_cast<std::int64_t>(place_of(cell));
             cell = {place % cells.x, place / cells.x % cells.y, place / cells.x / cells.y};
             const Estimate a = link.at(cell), b = rest.at(cell);
             return Estimate{a.value + std::tanh(b.value), a.error + b.error + 4 * rounding_};
         }});
}

RandomExpression RandomModel::leaf() {
    const int choice = below(10);
    if (choice < 6) return stored_[below(stored_.size())];
    if (choice == 6) return {"t", [](Int3) { return Estimate{time}; }};
    if (choice == 7) {
        const int axis = below(3);
        return {{axis_name(axis)}, [=, this](Int3 cell) {
                    const double centre = geometry_.centre(axis, cell[axis]);
                    return Estimate{centre, rounding_ * (std::abs(centre) + geometry_.size[axis])};
                }};
    }
    constexpr std::array constants{0., 1., -1., 2., 0.5, -3., 0.375, -1.25};
    const double value = constants.at(below(constants.size()));
    return {fmt::format("({})", value), [=](Int3) { return Estimate{value}; }};
}

RandomExpression RandomModel::shifted(const RandomExpression& operand) {
    Int3 offset{below(5) - 2, below(5) - 2, below(3) - 1};
    const std::string text =
        fmt::format("({})[{}, {}, {}]", operand.text, offset.x, offset.y, offset.z);
    for (int axis = 0; axis < 3; ++axis) {
        if (geometry_.cells[axis] == 1) offset[axis] = 0;
    }
    return {text, [at = operand.at, offset](Int3 cell) { return at(cell + offset); }};
}

RandomExpression RandomModel::number(int depth) {
    static const std::vector<Form> arithmetic{
        {"(@ + @)", LARMOR_OF(a + b)},
        {"(@ - @)", LARMOR_OF(a - b)},
        {"(@ * @)", LARMOR_OF(a * b)},
        {"(-@)", LARMOR_OF(-a), true},
        {"(@ / 3)", LARMOR_OF(a / 3)},
        {"(0.7 * @)", LARMOR_OF(0.7 * a)},
        {"(@ / (1 + @^2))", LARMOR_OF(a / (1 + b * b))},
        {"(# ? @ : @)", LARMOR_OF(a > 0.5 ? b : c), true},
        {"min(@, @)", LARMOR_OF(min(a, b)), true},
        {"max(@, @)", LARMOR_OF(max(a, b)), true},
    };
    static const std::vector<Form> functions{
        {"abs(@)", LARMOR_OF(abs(a)), true},
        {"floor(@)", LARMOR_OF(floor(a)), true},
        {"ceil(@)", LARMOR_OF(ceil(a)), true},
        {"(@^3)", LARMOR_OF(a * a * a)},
        {"((1 + abs(@))^(-2))", LARMOR_OF(pow(1 + abs(a), -2))},
        {"((1 + abs(@))^0.5)", LARMOR_OF(sqrt(1 + abs(a)))},
        {"((1 + abs(@))^(-1.3))", LARMOR_OF(pow(1 + abs(a), -1.3))},
        {"exp(-abs(@))", LARMOR_OF(exp(-abs(a)))},
        {"log(1 + abs(@))", LARMOR_OF(log(1 + abs(a)))},
        {"sin(@)", LARMOR_OF(sin(a))},
        {"cos(@)", LARMOR_OF(cos(a))},
        {"atan2(@, 1 + abs(@))", LARMOR_OF(atan2(a, 1 + abs(b)))},
        {"erf(@)", LARMOR_OF(erf(a))},
    };
    if (depth <= 0) return below(2) == 0 ? shifted(leaf()) : leaf();
    const int choice = below(16);
    std::vector<RandomExpression>& earlier = earlier_[depth];
    if (choice < 2 && !earlier.empty()) return earlier[below(earlier.size())];
    if (choice < 4) return shifted(number(depth - 1));
    if (choice < 5) return leaf();
    const std::vector<Form>& forms = choice < 7 ? functions : arithmetic;
    return earlier.emplace_back(apply(forms[below(forms.size())], depth));
}

RandomExpression RandomModel::operand(char kind, int depth) {
    static const std::vector<Form> conditions{
        {"(@ < @)", LARMOR_OF(a < b), true},
        {"(@ <= @)", LARMOR_OF(a <= b), true},
        {"(@ > @)", LARMOR_OF(a > b), true},
        {"(@ >= @)", LARMOR_OF(a >= b), true},
        {"(floor(@) == floor(@))", LARMOR_OF(floor(a) == floor(b)), true},
        {"(floor(@) != 0)", LARMOR_OF(floor(a) != 0), true},
        {"(# && #)", LARMOR_OF(a > 0.5 && b > 0.5), true},
        {"(# || #)", LARMOR_OF(a > 0.5 || b > 0.5), true},
        {"(!#)", LARMOR_OF(a < 0.5), true},
        {"(# ? # : #)", LARMOR_OF((a > 0.5 ? b : c) > 0.5), true},
    };
    constexpr std::size_t comparisons = 6;
    if (kind == '@') return number(depth);
    return apply(conditions[below(depth > 0 ? conditions.size() : comparisons)], depth);
}

// The error is the most that the result moves at the corners of the operands' ranges.
RandomExpression RandomModel::apply(const Form& form, int depth) {
    std::string text;
    std::vector<std::function<Estimate(Int3)>> operands;
    for (const char letter : form.text) {
        if (letter != '@' && letter != '#') {
            text += letter;
            continue;
        }
        const RandomExpression next = operand(letter, depth - 1);
        text += next.text;
        operands.push_back(next.at);
    }
    return {text, [this, &form, operands](Int3 cell) {
                std::array<Estimate, 3> in{};
                for (std::size_t i = 0; i < operands.size(); ++i) in.at(i) = operands[i](cell);
                Estimate out{form.compute(in[0].value, in[1].value, in[2].value)};
                for (unsigned corner = 0; corner < 1U << operands.size(); ++corner) {
                    const auto moved = [&](unsigned i) {
                        return in[i].value + ((corner >> i & 1U) != 0 ? 1 : -1) * in[i].error;
                    };
                    const double other = form.compute(moved(0), moved(1), moved(2));
                    out.error = std::max(out.error, std::abs(other - out.value));
                }
                if (!form.is_exact) out.error += rounding_ * (1 + std::abs(out.value));
                return out;
            }};
}

}  // namespace larmor::harness
