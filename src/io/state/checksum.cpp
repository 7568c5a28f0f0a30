#include "io/state/checksum.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "base/fingerprint.hpp"

namespace larmor {
namespace {

// The finalizer of SplitMix64. It is one to one, so a change in a single value always shows.
constexpr std::uint64_t scramble(std::uint64_t word) {
    word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
    return word ^ (word >> 31U);
}

template <class Bits>
std::uint64_t sum_over(const Stretch& stretch, std::uint64_t key) {
    constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;
    std::uint64_t position = key + static_cast<std::uint64_t>(stretch.first_cell) * stride;
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < stretch.values.size(); at += sizeof(Bits), position += stride) {
        Bits bits;
        std::memcpy(&bits, &stretch.values[at], sizeof(Bits));
        sum += scramble(bits ^ scramble(position));
    }
    return sum;
}

// The header as a list of items, each written as its length, a colon and its text.
class Transcript {
public:
    void text(std::string_view item) { items_ += fmt::format("{}:{}", item.size(), item); }
    void integer(std::int64_t item) { text(std::to_string(item)); }
    void real(double item) { integer(std::bit_cast<std::int64_t>(item)); }
    std::uint64_t hash() const { return fingerprint(items_); }

private:
    std::string items_;
};

}  // namespace

std::uint64_t checksum_of_header(const StateHeader& header) {
    const RunRecord& record = header.record;
    Transcript items;
    for (int axis = 0; axis < 3; ++axis) {
        items.integer(header.grid.cells[axis]);
        items.real(header.grid.size[axis]);
        items.real(header.grid.origin[axis]);
    }
    if (header.grid.is_curved()) items.text(header.grid.coordinates_name());
    for (const auto& stretched : header.grid.stretched) {
        if (!stretched) continue;
        for (const double centre : stretched->centres) items.real(centre);
        for (const double width : stretched->widths) items.real(width);
    }
    items.integer(header.grid.order);
    items.real(record.time);
    items.integer(record.step);
    items.real(record.last_dt);
    if (record.next_dt) items.real(*record.next_dt);
    items.text(record.case_text);
    for (const acc::SourceText& source : record.sources) {
        items.text(source.name);
        items.text(source.text);
        items.integer(source.shipped ? 1 : 0);
    }
    for (const auto& [name, value] : record.parameters) {
        items.text(name);
        items.text(value);
    }
    for (const auto& [name, value] : record.numbers) {
        items.text(name);
        items.real(value);
    }
    return items.hash();
}

std::uint64_t checksum_of_piece(const Piece& piece, const StateHeader& header) {
    const std::uint64_t key = fingerprint(header.fields[piece.field]);
    std::uint64_t sum = 0;
    for (const Stretch& stretch : stretches_of(piece, header.grid)) {
        sum += header.grid.precision == Precision::float32 ? sum_over<std::uint32_t>(stretch, key)
                                                           : sum_over<std::uint64_t>(stretch, key);
    }
    return sum;
}

std::uint64_t checksum_of_particles(const ParticleArray& array) {
    return sum_over<std::uint64_t>(
        {array.first * array.dataset.width, std::as_bytes(std::span(array.values))},
        fingerprint(array.dataset.path()));
}

}  // namespace larmor
