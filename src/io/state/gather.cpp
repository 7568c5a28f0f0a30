#include "io/state/gather.hpp"

#include <fmt/core.h>

#include <cstring>
#include <exception>
#include <stdexcept>

#include "comm/native.hpp"
#include "comm/together.hpp"

namespace larmor {
namespace {

// The ranks with the same cells in y and z. In each round every one of them gets a piece.
class RankRow {
public:
    RankRow(FieldStore& store, const Communicator& ranks)
        : store_(store),
          owned_(store.owned()),
          size_(bytes_of(store.geometry().precision)),
          row_(ranks.split(fmt::format("{} {} {} {}", owned_.begin.y, owned_.end.y, owned_.begin.z,
                                       owned_.end.z))),
          boxes_(row_.allgather(owned_)) {
        Box slab = owned_;
        slab.begin.x = 0;
        slab.end.x = store.geometry().cells.x;
        std::int64_t covered = 0;
        for (const Box& box : boxes_) covered += box.cells();
        if (covered != slab.cells())
            throw std::logic_error("the ranks' boxes don't form rows along x");
        pieces_ = pieces_of(slab, std::min(piece_cells, divide_up(slab.cells(), row_.size())));
    }

    std::int64_t rounds() const { return divide_up(std::ssize(pieces_), row_.size()); }

    // Reads what this rank owns of the round's pieces. Not collective.
    void read(int field, std::int64_t round) {
        const Counts sent = sent_in(round);
        outgoing_.resize(sent.total * size_);
        for (int peer = 0; peer < row_.size(); ++peer) {
            if (sent.cells[peer] == 0) continue;
            store_.read(
                field, intersection(piece_of(round, peer), owned_),
                std::span(outgoing_).subspan(sent.starts[peer] * size_, sent.cells[peer] * size_));
        }
    }

    // This rank's piece, which may be empty.
    Piece trade(int field, std::int64_t round) {
        const Box mine = piece_of(round, row_.rank());
        if (row_.size() == 1) return {field, mine, outgoing_};
        const Counts sent = sent_in(round);
        Counts received;
        for (const Box& box : boxes_) received.add(intersection(mine, box));
        outgoing_.resize(sent.total * size_);
        incoming_.resize(mine.cells() * size_);
        assembled_.resize(incoming_.size());
        MPI_Datatype cell = size_ == 4 ? MPI_UINT32_T : MPI_UINT64_T;
        check_mpi(MPI_Alltoallv(outgoing_.data(), sent.cells.data(), sent.starts.data(), cell,
                                incoming_.data(), received.cells.data(), received.starts.data(),
                                cell, native(row_)),
                  "MPI_Alltoallv");
        assemble(mine);
        return {field, mine, assembled_};
    }

private:
    struct Counts {
        std::vector<int> cells, starts;
        std::int64_t total = 0;

        void add(const Box& box) {
            cells.push_back(static_cast<int>(box.cells()));
            starts.push_back(static_cast<int>(total));
            total += box.cells();
        }
    };

    Box piece_of(std::int64_t round, int peer) const {
        const std::int64_t index = round * row_.size() + peer;
        return index < std::ssize(pieces_) ? pieces_[index] : Box{};
    }

    Counts sent_in(std::int64_t round) const {
        Counts sent;
        for (int peer = 0; peer < row_.size(); ++peer)
            sent.add(intersection(piece_of(round, peer), owned_));
        return sent;
    }

    void assemble(const Box& mine) {
        const std::byte* next = incoming_.data();
        for (const Box& box : boxes_) {
            const Box part = intersection(mine, box);
            for (const Box& row : pieces_of(part, part.extent().x)) {
                std::memcpy(&assembled_[index_in(mine, row.begin) * size_], next,
                            row.cells() * size_);
                next += row.cells() * size_;
            }
        }
    }

    FieldStore& store_;
    Box owned_;
    std::int64_t size_;
    Communicator row_;
    std::vector<Box> boxes_, pieces_;
    std::vector<std::byte> outgoing_, incoming_, assembled_;
};

}  // namespace

void gather_pieces(FieldStore& store, Precision precision, const Communicator& ranks,
                   const std::function<void(const Piece&)>& take) {
    // A rank that has failed goes on trading, since the others are waiting for it.
    std::exception_ptr failure;
    const auto attempt = [&](const auto& work) {
        try {
            if (!failure) work();
        } catch (...) {
            failure = std::current_exception();
        }
    };

    RankRow row(store, ranks);
    std::vector<std::byte> scratch;
    const int fields = static_cast<int>(store.names().size());
    for (int field = 0; field < fields; ++field) {
        for (std::int64_t round = 0; round < row.rounds(); ++round) {
            attempt([&] { row.read(field, round); });
            const Piece piece = row.trade(field, round);
            if (piece.box.empty()) continue;
            attempt([&] {
                take({field, piece.box,
                      in_precision(piece.values, store.geometry().precision, precision, scratch)});
            });
        }
    }
    agree_on(ranks, failure);
}

}  // namespace larmor
