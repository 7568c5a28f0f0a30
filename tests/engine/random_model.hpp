// Random expressions as text, each with a plain evaluator that shares nothing with the compiler.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "engine/harness.hpp"

namespace larmor::harness {

// A value, and how far from it rounding may take a correct program. Near a jump that is far.
struct Estimate {
    double value = 0, error = 0;
};

struct RandomExpression {
    std::string text;
    std::function<Estimate(Int3 cell)> at;
};

// A model of three static fields with random values, and a chain of two random aux fields.
class RandomModel {
public:
    static constexpr double time = 0.625;

    RandomModel(const Geometry& geometry, unsigned seed);

    const std::string& text() const { return text_; }
    const Fields& fields() const { return fields_; }

    RandomExpression number(int depth);

private:
    struct Form;

    int below(std::size_t count) { return static_cast<int>(random_() % count); }
    std::size_t place_of(Int3 cell) const;
    void add_field(const std::string& name);
    void add_aux(const std::string& name);
    RandomExpression leaf();
    RandomExpression shifted(const RandomExpression& operand);
    RandomExpression operand(char kind, int depth);
    RandomExpression apply(const Form& form, int depth);

    Geometry geometry_;
    double rounding_;
    std::mt19937 random_;
    std::string text_;
    Fields fields_;
    std::vector<RandomExpression> stored_;
    std::map<int, std::vector<RandomExpression>> earlier_;  // by depth, to be used again
};

}  // namespace larmor::harness
