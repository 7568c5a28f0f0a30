// From a model's text to a running engine, and whole fields back.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.hpp"

namespace larmor::harness {

using Expressions = std::vector<std::pair<std::string, std::string>>;  // by name

struct Recipe {
    std::string model;  // its text, such as "import mhd;"
    Geometry geometry;
    Expressions parameters, initial;
    std::vector<std::string> measured, sampled;  // group 0 of each, if there are any
    bool adaptive = false;
};

acc::Program program_for(const Recipe& recipe);

// Without `vector_bytes`, or if the CPU has none so wide, it uses its widest.
std::unique_ptr<Device> cpu(int threads = 1, std::optional<int> vector_bytes = {});
// Only one may be open at a time. Any four successive seeds cover every style of ordering.
std::unique_ptr<Device> doubles(int seed = 0);
// Null if there is none.
std::unique_ptr<Device> real_gpu();

// Each field over the whole grid, x fastest. Widening from single precision keeps every bit.
using Fields = std::map<std::string, std::vector<double>>;

// Zeros of opposite sign differ, and all NaNs are alike. A failure names the first that differs.
testing::AssertionResult same_bits(const Fields& found, const Fields& expected);

struct Spread {
    Communicator ranks = Communicator::self();
    Int3 parts = Int3::all(1);
    EngineOptions options;
};

// An engine whose initial values are in place. Everything here is collective.
class Rig {
public:
    // The program and the device outlive it.
    Rig(const acc::Program& program, Device& device, Spread spread = {});

    Engine& engine() { return engine_; }

    Fields fields() { return whole(engine_.state()); }
    Fields samples(double time = 0) { return whole(engine_.sample(0, time, 0)); }
    std::vector<double> measure(double time = 0) { return engine_.measure(0, time, 0); }
    void set_fields(const Fields& fields);

    // Takes steps of `dt`, or of the lagged stable step if the program has one. Gives the fields,
    // and beside them the "step sizes" and what was "measured" after each step.
    Fields run(int steps, double dt);

private:
    Fields whole(FieldStore& store) const;

    const acc::Program& program_;
    Spread spread_;
    Decomposition decomposition_;
    KernelCache cache_;
    Engine engine_;
};

}  // namespace larmor::harness
