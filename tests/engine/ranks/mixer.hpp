#pragma once

#include <random>

#include "comm/doze.hpp"
#include "engine/harness.hpp"

namespace larmor::harness {

// A small model with every kind of traffic: sides, edges and corners, a stencil that reaches one
// way only, an aux field, a static field, a `next` rule, a time step, sums and maxima.
inline const acc::Program& mixer() {
    static const acc::Program program =
        program_for({.model = R"(
            field c; field d; field source;
            aux m = c * c + d;
            ddt c = m[3, 0, 0] - m[-2, 1, 0] + m[0, -3, 1] - m[1, 1, -2] + m[0, 0, 2] - m;
            next d = (d[-1, 2, -1] + source[0, 0, 3] + m[0, 1, 1] - m[0, 0, -1] + x * z) / 8;
            timestep = 0.01 / max(abs(m[1, 0, 1]));)",
                     .geometry = {.cells = {41, 14, 15}, .size = {1, 1, 1}},
                     .measured = {"mean(c[1, 1, 1] * d[-2, 0, -2])", "max(c[0, -1, 0] - c)"},
                     .adaptive = true});
    return program;
}

inline Fields noisy_fields(const acc::Program& program) {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    Fields fields;
    for (const acc::Field& field : program.equations.fields) {
        std::vector<double>& values = fields[field.name];
        values.resize(program.equations.geometry.cells.product());
        for (double& value : values) value = static_cast<double>(random()) * 0x1p-64;
    }
    return fields;
}

// Two steps from noise.
inline Fields outcome_of(const acc::Program& program, Device& device, const Spread& spread = {}) {
    Rig rig(program, device, spread);
    rig.set_fields(noisy_fields(program));
    return rig.run(2, 0.005);
}

// What one rank gets on the CPU. Collective: rank 0 goes first, and leaves the kernels in the
// cache.
inline Fields serial_outcome(const acc::Program& program) {
    const Communicator world = Communicator::world();
    if (!world.is_root()) doze_until_all_arrive(world);
    Fields outcome = outcome_of(program, *cpu());
    if (world.is_root()) doze_until_all_arrive(world);
    return outcome;
}

}  // namespace larmor::harness
