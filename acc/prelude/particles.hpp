// What kernels of particles are built from. They compute in double precision on any grid.
//
// The emitter writes a Shape: the type Stored of the fields, the doubles of a `record`, the
// `points` of a sample, whether the box `slides`, its row_axis and middle_axis in memory, and the
// axes X, Y and Z. Each axis has its number, cells, origin, size, the last coordinate inside, its
// stride in a field, and whether it is periodic or stretched.
#pragma once

#include "acc/prelude/math.hpp"
#include "acc/prelude/random.hpp"
#include "acc/prelude/unroll.hpp"

namespace larmor::prelude {

// What the host tells every kernel of particles.
struct ParticleLaunch {
    static constexpr int margin = 4;  // of the tables of centres

    double* records;  // each a particle's identity, its position and its other variables
    double* values;   // `capacity` places for each
    i64 count, capacity;
    i64 total;  // on all ranks
    i64 workers;
    const double* centres[3];  // of the cells of a stretched axis
    double shear_offset;
    u64 seed;
    int first[3], extent[3];  // the rank's cells
};

// A CPU's workers take runs of the items, and a GPU's take turns.
template <class Work>
LARMOR_FN void share_items(i64 worker, i64 workers, i64 count, Work work) {
#if defined(__CUDACC__) || defined(LARMOR_TWIN)
    for (i64 item = worker; item < count && worker < workers; item += workers) work(item);
#else
    const i64 end = count * (worker + 1) / workers;
    for (i64 item = count * worker / workers; item < end; ++item) work(item);
#endif
}

// Mirrors a coordinate at walls, or else wraps it and counts the turns. One inside keeps its bits.
template <class Axis>
LARMOR_FN double into_box(double x, double& turns) {
    turns = 0;
    if (x >= Axis::origin && x <= Axis::last) return x;
    if constexpr (Axis::periodic) {
        turns = floor((x - Axis::origin) / Axis::size);
        x -= turns * Axis::size;
    } else {
        const double rest =
            x - Axis::origin - 2 * Axis::size * floor((x - Axis::origin) / (2 * Axis::size));
        x = Axis::origin + (rest > Axis::size ? 2 * Axis::size - rest : rest);
    }
    return x < Axis::origin ? Axis::origin : x > Axis::last ? Axis::last : x;
}

struct Position {
    double x, y, z;
};

template <class Shape>
LARMOR_FN Position image_in_box(const ParticleLaunch& launch, const double* record) {
    double turns = 0;
    const double x = into_box<typename Shape::X>(record[1], turns);
    const double y = into_box<typename Shape::Y>(record[2] + turns * launch.shear_offset, turns);
    return {x, y, into_box<typename Shape::Z>(record[3], turns)};
}

// A coordinate in the box, by the last centre that isn't above it. That may be a ghost cell's.
template <class Axis>
struct Between {
    int low = -1;
    double fraction = 0;  // of the way to the next centre

    LARMOR_FN Between(const ParticleLaunch& launch, double x) {
        if constexpr (Axis::cells == 1) {
            low = 0;
        } else if constexpr (Axis::stretched) {
            const double* centres = launch.centres[Axis::number];
            for (int high = Axis::cells; high - low > 1;) {
                const int middle = (low + high) / 2;
                if (centres[middle] <= x)
                    low = middle;
                else
                    high = middle;
            }
            fraction = (x - centres[low]) / (centres[low + 1] - centres[low]);
        } else {
            const double place = (x - Axis::origin) * (Axis::cells / Axis::size) - 0.5;
            // NaN fails this test, and so stays in the grid.
            if (place >= 0) low = lesser(static_cast<int>(place), Axis::cells - 1);
            fraction = place - low;
        }
    }

    // The one that decides which rank has the particle.
    LARMOR_FN int cell() const {
        return greater(0, lesser(fraction < 0.5 ? low : low + 1, Axis::cells - 1));
    }
};

// Lagrange's weights along one axis.
template <class Axis, int Points>
struct AxisWeights {
    static constexpr int count = Axis::cells == 1 ? 1 : Points, below = (count - 1) / 2;
    double weight[count];
    i64 first;  // in an array

    LARMOR_FN AxisWeights(const ParticleLaunch& launch, double x) {
        const Between<Axis> place(launch, x);
        const int own = greater(
            -1, lesser(place.low - launch.first[Axis::number], launch.extent[Axis::number] - 1));
        first = (own - below) * Axis::stride;
        LARMOR_UNROLL
        for (int i = 0; i < count; ++i) {
            double above_line = 1, below_line = 1;
            LARMOR_UNROLL
            for (int j = 0; j < count; ++j) {
                if (j == i) continue;
                if constexpr (Axis::stretched) {
                    const double* centres = launch.centres[Axis::number] + place.low - below;
                    above_line *= x - centres[j], below_line *= centres[i] - centres[j];
                } else {
                    above_line *= place.fraction - (j - below), below_line *= i - j;
                }
            }
            weight[i] = Axis::stretched ? above_line / below_line : above_line * (1 / below_line);
        }
    }
};

// Interpolates fields to one particle.
template <class Shape>
class Sampler {
public:
    LARMOR_FN Sampler(const ParticleLaunch& launch, Position at)
        : x_(launch, at.x), y_(launch, at.y), z_(launch, at.z) {}

    LARMOR_FN double operator()(const typename Shape::Stored* field) const {
        const auto* corner = field + x_.first + y_.first + z_.first;
        double sum = 0;
        LARMOR_UNROLL
        for (int k = 0; k < z_.count; ++k) {
            double plane = 0;
            LARMOR_UNROLL
            for (int j = 0; j < y_.count; ++j) {
                const auto* cells = corner + j * Shape::Y::stride + k * Shape::Z::stride;
                double row = x_.weight[0] * cells[0];
                LARMOR_UNROLL
                for (int i = 1; i < x_.count; ++i)
                    row = fma(x_.weight[i], double{cells[i * Shape::X::stride]}, row);
                plane = j == 0 ? y_.weight[0] * row : fma(y_.weight[j], row, plane);
            }
            sum = k == 0 ? z_.weight[0] * plane : fma(z_.weight[k], plane, sum);
        }
        return sum;
    }

#ifndef __CUDACC__
    LARMOR_FN void prefetch(const typename Shape::Stored* field) const {
        const auto* corner = field + x_.first + y_.first + z_.first;
        const int counts[3] = {x_.count, y_.count, z_.count};
        const i64 strides[3] = {Shape::X::stride, Shape::Y::stride, Shape::Z::stride};
        constexpr int middle = Shape::middle_axis, outer = 3 - Shape::row_axis - middle;
        LARMOR_UNROLL
        for (int k = 0; k < counts[outer]; ++k) {
            LARMOR_UNROLL
            for (int j = 0; j < counts[middle]; ++j)
                __builtin_prefetch(corner + 1 + j * strides[middle] + k * strides[outer]);
        }
    }
#endif

private:
    AxisWeights<typename Shape::X, Shape::points> x_;
    AxisWeights<typename Shape::Y, Shape::points> y_;
    AxisWeights<typename Shape::Z, Shape::points> z_;
};

// Particles are too sparse for a CPU to foresee their cells, so it is told of a later one's.
LARMOR_FN i64 particle_ahead(const ParticleLaunch& launch, i64 particle) {
    return lesser(particle + 12, launch.count - 1);
}

template <class Shape>
LARMOR_FN void wrap_position(const ParticleLaunch& launch, double* record) {
    const Position image = image_in_box<Shape>(launch, record);
    record[1] = image.x, record[2] = image.y, record[3] = image.z;
}

}  // namespace larmor::prelude
