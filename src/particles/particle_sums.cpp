#include "particles/particle_sums.hpp"

#include <algorithm>

#include "comm/together.hpp"

namespace larmor {
namespace {

constexpr int values_in_a_pass = prelude::ParticlePass::most_values;
// The largest of each value, and then the two limbs of each sum.
constexpr std::int64_t sum_words = std::int64_t{3} * values_in_a_pass;

// MPI compares signed words.
void combine_words(std::span<prelude::u64> words, Reduce how, const Communicator& ranks) {
    const prelude::u64 flip = how == Reduce::max ? prelude::key_sign : 0;
    std::vector<std::int64_t> values;
    for (const prelude::u64 word : words) values.push_back(static_cast<std::int64_t>(word ^ flip));
    ranks.allreduce(values, how);
    for (std::size_t i = 0; i < words.size(); ++i)
        words[i] = static_cast<prelude::u64>(values[i]) ^ flip;
}

}  // namespace

ParticleSums::ParticleSums(const Swarm& swarm, int deposited)
    : swarm_(swarm),
      site_(swarm.site()),
      words_(site_.device.allocate(8 * sum_words, Memory::device)),
      words_on_host_(site_.device.allocate(8 * sum_words, Memory::host)),
      tallies_(swarm, site_.ranks.size()),
      courier_(site_) {
    if (deposited == 0) return;
    const std::int64_t bytes = bytes_a_cell(deposited) * site_.owned().cells();
    cells_ = site_.device.allocate(bytes, Memory::device);
    site_.stream.zero(cells_.get(), bytes);
}

std::int64_t ParticleSums::bytes_a_cell(int deposited) {
    return std::int64_t{16} * std::min(deposited, values_in_a_pass);
}

std::span<prelude::u64> ParticleSums::fetch_words() {
    site_.stream.copy(words_on_host_.get(), words_.get(), 8 * sum_words);
    site_.stream.synchronize();
    return {reinterpret_cast<prelude::u64*>(words_on_host_.get()), sum_words};
}

Swarm::Pass ParticleSums::with_largest(int first, int count, prelude::u32 signed_values,
                                       double time) {
    Pass pass = swarm_.pass(time);
    pass.launch.values += first * swarm_.capacity();
    pass.values = count;
    pass.signed_values = signed_values;
    pass.largest = reinterpret_cast<prelude::u64*>(words_.get());
    pass.sums = pass.largest + values_in_a_pass;
    site_.stream.zero(words_.get(), 8 * sum_words);
    swarm_.run(pass, Pass::Kind::find_largest, swarm_.count());
    if (site_.ranks.size() > 1) {
        combine_words(fetch_words().first(values_in_a_pass), Reduce::max, site_.ranks);
        site_.stream.copy(words_.get(), words_on_host_.get(), 8 * sum_words);
    }
    return pass;
}

std::vector<double> ParticleSums::reduce(const std::vector<bool>& are_maxima) {
    std::vector<double> results;
    for (int first = 0; first < std::ssize(are_maxima); first += values_in_a_pass) {
        const int count = std::min(values_in_a_pass, static_cast<int>(are_maxima.size()) - first);
        prelude::u32 signed_values = 0;
        for (int i = 0; i < count; ++i)
            signed_values |= static_cast<prelude::u32>(are_maxima[first + i]) << i;
        swarm_.run(with_largest(first, count, signed_values, 0), Pass::Kind::add_up,
                   swarm_.count());
        const std::span words = fetch_words(), limbs = words.subspan(values_in_a_pass);
        combine_words(limbs, Reduce::sum, site_.ranks);
        for (std::int64_t i = 0; i < count; ++i) {
            results.push_back(are_maxima[first + i] ? prelude::value_of_key(words[i])
                                                    : prelude::FixedPoint(words[i], swarm_.total())
                                                          .join(limbs[2 * i], limbs[2 * i + 1]));
        }
    }
    return results;
}

void ParticleSums::deposit(std::span<std::byte* const> fields, double time) {
    for (int first = 0; first < std::ssize(fields); first += values_in_a_pass) {
        const int count = std::min(values_in_a_pass, static_cast<int>(fields.size()) - first);
        Pass pass = with_largest(first, count, 0, time);
        pass.sums = reinterpret_cast<prelude::u64*>(cells_.get());
        std::ranges::copy(fields.subspan(first, count), pass.fields);
        if (site_.ranks.size() > 1) {
            spread_over_ranks(pass);
        } else {
            swarm_.run(pass, Pass::Kind::spread, swarm_.count());
        }
        swarm_.run(pass, Pass::Kind::fill_fields, site_.owned().cells());
    }
}

void ParticleSums::spread_over_ranks(Pass& pass) {
    const int parcel = 1 + pass.values;
    tallies_.count_and_scan(pass, Pass::Kind::count_parcels, site_.ranks.size());
    courier_.address(pass.tallies, parcel);
    together(site_.ranks, [&] {
        pass.others = outgoing_.reserve(courier_.leaving() * parcel, site_);
        incoming_.reserve(courier_.arriving() * parcel, site_);
        courier_.prepare();
    });
    swarm_.run(pass, Pass::Kind::spread, swarm_.count());
    courier_.deliver(outgoing_.get(), incoming_.get());
    pass.others = incoming_.get();
    swarm_.run(pass, Pass::Kind::open_parcels, courier_.arriving());
}

}  // namespace larmor
