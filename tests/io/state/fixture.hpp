#pragma once

#include <cmath>
#include <cstring>
#include <functional>
#include <optional>

#include "../helpers.hpp"
#include "comm/communicator.hpp"
#include "grid/field_store.hpp"
#include "io/state/pieces.hpp"
#include "support/temp_folder.hpp"

namespace larmor {

using CellValue = std::function<double(int field, Int3 cell)>;

// Tells every cell of every field from every other, exactly, in either precision.
inline double cell_label(int field, Int3 cell) {
    return static_cast<double>(1 + field + 4 * (cell.x + 128 * (cell.y + 128 * cell.z)));
}

class MemoryStore : public FieldStore {
public:
    MemoryStore(const Geometry& grid, const Box& owned, std::vector<std::string> names,
                const CellValue& value)
        : grid_(grid),
          owned_(owned),
          names_(std::move(names)),
          values_(names_.size() * owned.cells()) {
        for_each_cell([&](int field, Int3 cell) { at(field, cell) = value(field, cell); });
    }

    const Geometry& geometry() const override { return grid_; }
    std::vector<std::string> names() const override { return names_; }
    Box owned() const override { return owned_; }

    void read(int field, const Box& box, std::span<std::byte> bytes) override {
        if (fail_reads) throw std::runtime_error("the device is lost");
        for_each_row(field, box, bytes, [&](std::span<std::byte> row, std::span<std::byte> packed) {
            std::memcpy(packed.data(),
                        in_precision(row, Precision::float64, grid_.precision, scratch_).data(),
                        packed.size());
        });
    }

    void write(int field, const Box& box, std::span<const std::byte> bytes) override {
        for_each_row(
            field, box, bytes, [&](std::span<std::byte> row, std::span<const std::byte> packed) {
                std::memcpy(
                    row.data(),
                    in_precision(packed, grid_.precision, Precision::float64, scratch_).data(),
                    row.size());
            });
    }

    double& at(int field, Int3 cell) {
        return values_[field * owned_.cells() + index_in(owned_, cell)];
    }

    double distance_from(const CellValue& value) {
        double largest = 0;
        for_each_cell([&](int field, Int3 cell) {
            const double distance = std::abs(at(field, cell) - value(field, cell));
            largest = std::isnan(distance) ? HUGE_VAL : std::max(largest, distance);
        });
        return largest;
    }

    bool fail_reads = false;

private:
    void for_each_cell(const std::function<void(int, Int3)>& visit) const {
        for (int field = 0; field < std::ssize(names_); ++field) {
            for (const Box& row : pieces_of(owned_, owned_.extent().x)) {
                for (Int3 cell = row.begin; cell.x < row.end.x; ++cell.x) visit(field, cell);
            }
        }
    }

    template <class Bytes, class Copy>
    void for_each_row(int field, const Box& box, Bytes bytes, const Copy& copy) {
        const std::int64_t size = bytes_of(grid_.precision);
        ASSERT_EQ(intersection(box, owned_), box);
        ASSERT_EQ(std::ssize(bytes), box.cells() * size);
        ASSERT_LE(box.cells(), piece_cells);
        for (const Box& row : pieces_of(box, box.extent().x)) {
            copy(std::as_writable_bytes(std::span(&at(field, row.begin), row.cells())),
                 bytes.subspan(index_in(box, row.begin) * size, row.cells() * size));
        }
    }

    Geometry grid_;
    Box owned_;
    std::vector<std::string> names_;
    std::vector<double> values_;
    std::vector<std::byte> scratch_;
};

// A folder that all ranks share, and stores split among them.
class OnRanks : public testing::Test {
protected:
    OnRanks() {
        std::string name = ranks.is_root() ? temporary_.emplace().path().string() : "";
        ranks.broadcast(name);
        folder = name;
    }
    ~OnRanks() override { ranks.barrier(); }

    // Split along `axis`, and on an even number of ranks also in two along the next.
    MemoryStore store(
        const Geometry& grid, int axis, std::vector<std::string> names,
        const CellValue& value = [](int, Int3) { return 0; }) const {
        Int3 parts = Int3::all(1);
        Int3 position;
        const int next = (axis + 1) % 3;
        parts[next] = ranks.size() % 2 == 0 ? 2 : 1;
        parts[axis] = ranks.size() / parts[next];
        position[axis] = ranks.rank() % parts[axis];
        position[next] = ranks.rank() / parts[axis];
        const Box owned{divide_up(grid.cells * position, parts),
                        divide_up(grid.cells * (position + Int3::all(1)), parts)};
        return {grid, owned, std::move(names), value};
    }

    void on_root(const std::function<void()>& work) const {
        ranks.barrier();
        if (ranks.is_root()) work();
        ranks.barrier();
    }

    std::vector<std::string> files_in(const std::filesystem::path& where) const {
        ranks.barrier();
        std::vector<std::string> names;
        for (const auto& file : std::filesystem::directory_iterator(where))
            names.push_back(file.path().filename());
        std::ranges::sort(names);
        ranks.barrier();
        return names;
    }

    Communicator ranks = Communicator::world();
    std::filesystem::path folder;

private:
    std::optional<TempFolder> temporary_;
};

}  // namespace larmor
