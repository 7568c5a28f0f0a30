#include "spectral/lone_transform.hpp"

#include <cstring>

#include "base/threads.hpp"
#include "spectral/fftw.hpp"
#include "spectral/sheet_copier.hpp"

namespace larmor {
namespace {

double* doubles_in(const Buffer& buffer) { return reinterpret_cast<double*>(buffer.get()); }

}  // namespace

LoneTransform::LoneTransform(const Pencils& pencils, const Team& team)
    : pencils_(pencils),
      threads_(team.threads),
      modes_(AxisOrder{{pencils.axis(0), pencils.axis(1), pencils.axis(2)}}.turned(
          lines_of(pencils).box.extent())),
      all_modes_(team.allocate(16 * modes_.product(), Memory::device)) {
    const std::array counts{modes_.y, modes_.x, batch};
    for (int stage = 0; stage < 3 && pencils.transforms(stage); ++stage) {
        Lines lines{pencils.cells()[pencils.axis(stage)], counts.at(stage), stage == 0};
        forward_.at(stage) = fftw_planner(1)(lines);
        lines.inverse = true;
        inverse_.at(stage) = fftw_planner(1)(lines);
    }
    const std::int64_t bytes = 16 * std::max(modes_.x * modes_.y, batch * modes_.z);
    for (int thread = 0; thread < threads_; ++thread) {
        workspaces_.push_back(
            {team.allocate(bytes, Memory::device), team.allocate(bytes, Memory::device)});
        team.zero(workspaces_.back().one.get(), bytes);
    }
}

Block LoneTransform::lines_of(const Pencils& pencils) {
    return {pencils.modes(2, 0).box, {pencils.axis(2), pencils.axis(1), pencils.axis(0)}, 2};
}

void LoneTransform::run(const FieldCells& field, const ModeSolver& solver, const Twister* twister,
                        Twister::Turn turn) {
    const std::int64_t plane_modes = modes_.x * modes_.y;
    set_twist(twister, turn);
    parallel_for(threads_, modes_.z, [&](std::int64_t plane, int thread) {
        double *one = doubles_in(workspaces_[thread].one),
               *other = doubles_in(workspaces_[thread].other);
        copy_on_host(field.read_as(), field.packing(one, samples_in(plane)));
        forward_[0]->run(one, other);
        twist(other);
        transpose(other, one, /*backwards=*/false);
        forward_[1]->run(one, doubles_in(all_modes_) + 2 * plane * plane_modes);
    });

    parallel_for(threads_, divide_up(plane_modes, batch), [&](std::int64_t number, int thread) {
        solve_batch(number * batch, solver, thread);
    });

    turn.undoes = true;
    set_twist(twister, turn);
    parallel_for(threads_, modes_.z, [&](std::int64_t plane, int thread) {
        double *one = doubles_in(workspaces_[thread].one),
               *other = doubles_in(workspaces_[thread].other);
        inverse_[1]->run(doubles_in(all_modes_) + 2 * plane * plane_modes, one);
        transpose(one, other, /*backwards=*/true);
        twist(other);
        inverse_[0]->run(other, one);
        copy_on_host(field.written_as(), field.unpacking(one, samples_in(plane)));
    });
}

void LoneTransform::set_twist(const Twister* twister, Twister::Turn turn) {
    factors_.clear();
    if (twister == nullptr) return;
    const prelude::Twist whole = twister->twist_for(turn);
    for (std::int64_t mode = 0; mode < whole.plane; ++mode) factors_.push_back(whole.factor(mode));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written as complex numbers
void LoneTransform::twist(double* modes) const {
    const prelude::Twist plane{.modes = reinterpret_cast<prelude::ComplexNumber*>(modes)};
    for (std::int64_t mode = 0; mode < std::ssize(factors_); ++mode)
        plane.apply(mode, factors_[mode]);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the copy writes it
void LoneTransform::transpose(const double* from, double* to, bool backwards) const {
    const auto columns = static_cast<int>(backwards ? modes_.y : modes_.x),
               rows = static_cast<int>(backwards ? modes_.x : modes_.y);
    copy_on_host(prelude::CopiedElement::complex, {.from = from,
                                                   .to = to,
                                                   .from_row = columns,
                                                   .to_row = rows,
                                                   .columns = columns,
                                                   .rows = rows,
                                                   .sheets = 1,
                                                   .transposes = true});
}

Block LoneTransform::samples_in(std::int64_t plane) const {
    Block block = pencils_.samples(0);
    block.box.begin[pencils_.axis(2)] = plane;
    block.box.end[pencils_.axis(2)] = plane + 1;
    return block;
}

void LoneTransform::solve_batch(std::int64_t first, const ModeSolver& solver, int thread) const {
    using Complex = prelude::ComplexNumber;
    const std::int64_t plane_modes = modes_.x * modes_.y, length = modes_.z,
                       count = std::min(batch, plane_modes - first);
    double *one = doubles_in(workspaces_[thread].one),
           *other = doubles_in(workspaces_[thread].other);
    auto* const lines = reinterpret_cast<Complex*>(one);
    Complex* const columns = reinterpret_cast<Complex*>(all_modes_.get()) + first;
    for (std::int64_t along = 0; along < length; ++along) {
        // No prefetcher follows so long a stride, so the next batch is asked for here.
        __builtin_prefetch(columns + along * plane_modes + batch);
        __builtin_prefetch(columns + along * plane_modes + batch + batch / 2);
        for (std::int64_t line = 0; line < count; ++line)
            lines[line * length + along] = columns[along * plane_modes + line];
    }
    if (forward_[2]) forward_[2]->run(one, other);
    solver.solve_lines(forward_[2] ? other : one, first, count, thread);
    if (inverse_[2]) inverse_[2]->run(other, one);
    for (std::int64_t along = 0; along < length; ++along) {
        for (std::int64_t line = 0; line < count; ++line)
            columns[along * plane_modes + line] = lines[line * length + along];
    }
}

}  // namespace larmor
