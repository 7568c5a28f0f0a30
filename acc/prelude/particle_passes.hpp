// The work on particles that is the same for every model: sorting, sums and deposits. No result
// depends on the order of the particles in memory.
#pragma once

#include "acc/prelude/particles.hpp"
#include "acc/prelude/reduction.hpp"

namespace larmor::prelude {

struct ParticlePass {
    static constexpr int most_values = 4;
    static constexpr int scan_workers = 256;

    enum class Kind {
        // A counting sort. The bins are runs of this rank's cells, and then the other ranks.
        count_bins,
        total_chunks,
        start_bins,
        sort,
        // Of each value.
        find_largest,
        add_up,
        // A deposit. What falls into another rank's cells is sent there as a parcel: the cell's
        // number in the grid, and the values.
        count_parcels,
        spread,
        open_parcels,
        fill_fields,
    };

    ParticleLaunch launch;
    Kind kind;
    const int* parts[3];  // by cell, each times its stride in `ranks`
    const int* ranks;

    u32* tallies;  // by bin, or by rank for parcels
    u32* chunks;
    u32* places;  // two for each particle: its bin, and its place in that
    int bins, tally_count, bin_shift;
    int cell_strides[3];  // which number the rank's cells in the order of memory
    double* others;       // the sorted records, or parcels
    i64 items;            // if those aren't the particles

    int values;
    u32 signed_values;  // a bit for each whose maximum is wanted, and not its largest size
    u64* largest;       // the key of each
    u64* sums;          // two limbs for each value, and in a deposit for each cell
    void* fields[most_values];
};

// Two limbs hold a sum whatever its order. Their unit follows from the largest term alone.
struct FixedPoint {
    int bits = 50, exponent;
    bool is_finite;

    LARMOR_FN FixedPoint(u64 key_of_largest, i64 terms) {
        while (terms >> (62 - bits) != 0) --bits;
        const int biased = static_cast<int>(key_of_largest >> 52 & 0x7ff);
        exponent = greater(biased - 1022, -900);
        is_finite = biased != 0x7ff;
    }

    LARMOR_FN void split(double value, u64& upper, u64& lower) const {
        constexpr double rounder = 0x1.8p52;
        const double scaled = value * two_to(bits - exponent), shifted = scaled + rounder;
        upper = to_bits(shifted) - to_bits(rounder);
        lower = to_bits((scaled - (shifted - rounder)) * two_to(bits) + rounder) - to_bits(rounder);
    }

    LARMOR_FN double join(u64 upper, u64 lower) const {
        if (!is_finite) return from_bits(u64{0x7ff8} << 48);
        const double units = static_cast<double>(static_cast<i64>(upper)) +
                             static_cast<double>(static_cast<i64>(lower)) * two_to(-bits);
        return units * two_to(exponent - bits);
    }
};

template <class Shape>
class PassWorker {
    using X = typename Shape::X;
    using Y = typename Shape::Y;
    using Z = typename Shape::Z;

public:
    LARMOR_FN PassWorker(const ParticlePass& pass, i64 worker)
        : pass_(pass), launch_(pass.launch), worker_(worker) {}

    LARMOR_FN void run() const {
        using Kind = ParticlePass::Kind;
        switch (pass_.kind) {
            case Kind::count_bins: return each(launch_.count, [&](i64 i) { count_bin(i); });
            case Kind::total_chunks:
                return each(ParticlePass::scan_workers, [&](i64 i) { total_chunk(i); });
            case Kind::start_bins:
                return each(ParticlePass::scan_workers, [&](i64 i) { start_bins(i); });
            case Kind::sort: return each(launch_.count, [&](i64 i) { sort(i); });
            case Kind::find_largest: return find_largest();
            case Kind::add_up: return add_up();
            case Kind::count_parcels: return each(launch_.count, [&](i64 i) { count_parcels(i); });
            case Kind::spread: return spread();
            case Kind::open_parcels: return open_parcels();
            default: return fill_fields();
        }
    }

private:
    struct Cell {
        int x, y, z;
    };

    struct Units {
        FixedPoint of[ParticlePass::most_values];
    };

    template <class Work>
    LARMOR_FN void each(i64 count, Work work) const {
        share_items(worker_, launch_.workers, count, work);
    }

    // Returns what was there.
    template <class Word>
    LARMOR_FN Word add(Word* word, Word amount) const {
#if defined(__CUDACC__) || defined(LARMOR_TWIN)
        return atomicAdd(word, amount);
#else
        if (launch_.workers > 1) return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
        return (*word += amount) - amount;
#endif
    }

    LARMOR_FN static void raise(u64* word, u64 key) {
#if defined(__CUDACC__) || defined(LARMOR_TWIN)
        if (key > *static_cast<volatile u64*>(word)) atomicMax(word, key);
#else
        u64 seen = 0;
        while (key > seen && !__atomic_compare_exchange_n(word, &seen, key, true, __ATOMIC_RELAXED,
                                                          __ATOMIC_RELAXED)) {
        }
#endif
    }

    LARMOR_FN const double* record(i64 particle) const {
        return launch_.records + particle * Shape::record;
    }
    LARMOR_FN double value(int number, i64 particle) const {
        return launch_.values[number * launch_.capacity + particle];
    }

    // Negative for another rank's.
    LARMOR_FN i64 own_number(Cell cell) const {
        const int place[3] = {cell.x - launch_.first[0], cell.y - launch_.first[1],
                              cell.z - launch_.first[2]};
        i64 number = 0;
        LARMOR_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (static_cast<u32>(place[axis]) >= static_cast<u32>(launch_.extent[axis])) return -1;
            number += i64{place[axis]} * pass_.cell_strides[axis];
        }
        return number;
    }

    LARMOR_FN int rank_of(Cell cell) const {
        return pass_
            .ranks[pass_.parts[0][cell.x] + pass_.parts[1][cell.y] + pass_.parts[2][cell.z]];
    }

    LARMOR_FN void count_bin(i64 particle) const {
        const Position at = image_in_box<Shape>(launch_, record(particle));
        const Cell cell{Between<X>(launch_, at.x).cell(), Between<Y>(launch_, at.y).cell(),
                        Between<Z>(launch_, at.z).cell()};
        const i64 own = own_number(cell);
        const auto bin =
            static_cast<u32>(own >= 0 ? own >> pass_.bin_shift : pass_.bins + rank_of(cell));
        pass_.places[2 * particle] = bin;
        pass_.places[2 * particle + 1] = add(pass_.tallies + bin, 1U);
    }

    LARMOR_FN i64 chunk_start(i64 chunk) const {
        return pass_.tally_count * chunk / ParticlePass::scan_workers;
    }

    LARMOR_FN void total_chunk(i64 chunk) const {
        u32 total = 0;
        for (i64 bin = chunk_start(chunk); bin < chunk_start(chunk + 1); ++bin)
            total += pass_.tallies[bin];
        pass_.chunks[chunk] = total;
    }

    LARMOR_FN void start_bins(i64 chunk) const {
        u32 start = 0;
        for (i64 earlier = 0; earlier < chunk; ++earlier) start += pass_.chunks[earlier];
        for (i64 bin = chunk_start(chunk); bin < chunk_start(chunk + 1); ++bin) {
            const u32 tally = pass_.tallies[bin];
            pass_.tallies[bin] = start;
            start += tally;
        }
    }

    LARMOR_FN void sort(i64 particle) const {
        const i64 place =
            pass_.tallies[pass_.places[2 * particle]] + pass_.places[2 * particle + 1];
        for (int i = 0; i < Shape::record; ++i)
            pass_.others[place * Shape::record + i] = record(particle)[i];
    }

    LARMOR_FN void find_largest() const {
        for (int number = 0; number < pass_.values; ++number) {
            const bool is_signed = (pass_.signed_values >> number & 1U) != 0;
            u64 key = 0;
            each(launch_.count, [&](i64 i) {
                key = greater(key, key_of(is_signed ? value(number, i) : abs(value(number, i))));
            });
            raise(pass_.largest + number, key);
        }
    }

    LARMOR_FN Units units() const {
        const auto unit = [&](int number) {
            return FixedPoint(pass_.largest[number], launch_.total);
        };
        return {{unit(0), unit(1), unit(2), unit(3)}};
    }

    LARMOR_FN void add_up() const {
        for (int number = 0; number < pass_.values; ++number) {
            if ((pass_.signed_values >> number & 1U) != 0) continue;
            const FixedPoint unit(pass_.largest[number], launch_.total);
            u64 sums[2] = {};
            each(launch_.count, [&](i64 i) {
                u64 upper = 0, lower = 0;
                unit.split(value(number, i), upper, lower);
                sums[0] += upper, sums[1] += lower;
            });
            for (int limb = 0; limb < 2; ++limb)
                add(pass_.sums + i64{2} * number + limb, sums[limb]);
        }
    }

    // Calls visit(cell, weight, the face that it was beyond) for the cells on either side.
    template <class Axis, class Visit>
    LARMOR_FN void straddle(double x, Visit visit) const {
        const Between<Axis> place(launch_, x);
        LARMOR_UNROLL
        for (int side = 0; side < (Axis::cells > 1 ? 2 : 1); ++side) {
            const int cell = place.low + side, beyond = cell < 0 ? -1 : cell == Axis::cells ? 1 : 0;
            visit(cell - beyond * (Axis::periodic ? Axis::cells : 1),
                  side == 0 ? 1 - place.fraction : place.fraction, beyond);
        }
    }

    // The cloud in cell. The part of it that is beyond a sheared face lands further along y.
    template <class Visit>
    LARMOR_FN void cloud(i64 particle, Visit visit) const {
        const Position at = image_in_box<Shape>(launch_, record(particle));
        straddle<X>(at.x, [&](int x, double along_x, int beyond) {
            double turns = 0;
            const double slid = Shape::slides && beyond != 0
                                    ? into_box<Y>(at.y + beyond * launch_.shear_offset, turns)
                                    : at.y;
            straddle<Y>(slid, [&](int y, double along_y, int) {
                straddle<Z>(at.z, [&](int z, double along_z, int) {
                    visit(Cell{x, y, z}, along_x * along_y * along_z);
                });
            });
        });
    }

    LARMOR_FN void count_parcels(i64 particle) const {
        cloud(particle, [&](Cell cell, double) {
            if (own_number(cell) < 0) add(pass_.tallies + rank_of(cell), 1U);
        });
    }

    LARMOR_FN void add_to_cell(i64 cell, const Units& units, const double* amounts) const {
        u64* const sums = pass_.sums + cell * 2 * pass_.values;
        LARMOR_UNROLL
        for (int number = 0; number < ParticlePass::most_values; ++number) {
            if (number >= pass_.values) break;
            u64 upper = 0, lower = 0;
            units.of[number].split(amounts[number], upper, lower);
            add(sums + i64{2} * number, upper), add(sums + i64{2} * number + 1, lower);
        }
    }

    LARMOR_FN void spread() const {
        const Units all = units();
        each(launch_.count, [&](i64 particle) {
#ifndef __CUDACC__
            cloud(particle_ahead(launch_, particle), [&](Cell cell, double) {
                __builtin_prefetch(
                    pass_.sums + greater(own_number(cell), i64{0}) * 2 * pass_.values, 1);
            });
#endif
            cloud(particle, [&](Cell cell, double weight) {
                double amounts[ParticlePass::most_values] = {};
                LARMOR_UNROLL
                for (int number = 0; number < ParticlePass::most_values; ++number) {
                    if (number < pass_.values) amounts[number] = weight * value(number, particle);
                }
                if (const i64 own = own_number(cell); own >= 0)
                    return add_to_cell(own, all, amounts);
                double* parcel =
                    pass_.others + i64{add(pass_.tallies + rank_of(cell), 1U)} * (1 + pass_.values);
                parcel[0] =
                    static_cast<double>((i64{cell.z} * Y::cells + cell.y) * X::cells + cell.x);
                LARMOR_UNROLL
                for (int number = 0; number < ParticlePass::most_values; ++number) {
                    if (number < pass_.values) parcel[1 + number] = amounts[number];
                }
            });
        });
    }

    LARMOR_FN void open_parcels() const {
        const Units all = units();
        each(pass_.items, [&](i64 item) {
            const double* parcel = pass_.others + item * (1 + pass_.values);
            const auto number = static_cast<i64>(parcel[0]);
            const Cell cell{static_cast<int>(number % X::cells),
                            static_cast<int>(number / X::cells % Y::cells),
                            static_cast<int>(number / X::cells / Y::cells)};
            add_to_cell(own_number(cell), all, parcel + 1);
        });
    }

    // It leaves the sums empty for the next deposit.
    LARMOR_FN void fill_fields() const {
        const Units all = units();
        const i64 strides[3] = {X::stride, Y::stride, Z::stride};
        const auto row = static_cast<u32>(launch_.extent[Shape::row_axis]),
                   rows = static_cast<u32>(launch_.extent[Shape::middle_axis]);
        each(pass_.items, [&](i64 cell) {
            const u32 line = static_cast<u32>(cell) / row;
            const i64 place = static_cast<u32>(cell) % row +
                              line % rows * strides[Shape::middle_axis] +
                              line / rows * strides[3 - Shape::row_axis - Shape::middle_axis];
            u64* const sums = pass_.sums + cell * 2 * pass_.values;
            LARMOR_UNROLL
            for (int number = 0; number < ParticlePass::most_values; ++number) {
                if (number >= pass_.values) break;
                static_cast<typename Shape::Stored*>(pass_.fields[number])[place] =
                    static_cast<typename Shape::Stored>(
                        all.of[number].join(sums[i64{2} * number], sums[i64{2} * number + 1]));
                sums[i64{2} * number] = sums[i64{2} * number + 1] = 0;
            }
        });
    }

    const ParticlePass& pass_;
    const ParticleLaunch& launch_;
    i64 worker_;
};

}  // namespace larmor::prelude
