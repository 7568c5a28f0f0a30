#include "comm/communicator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <limits>
#include <stdexcept>

#include "comm/native.hpp"
#include "comm/transport.hpp"

namespace larmor {
namespace {

MPI_Op operation(Reduce how) {
    return how == Reduce::sum ? MPI_SUM : how == Reduce::min ? MPI_MIN : MPI_MAX;
}

int as_count(std::size_t size) {
    if (size > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
        throw std::logic_error("too many values for one collective call");
    }
    return static_cast<int>(size);
}

template <class Bytes>
void broadcast_resized(const Communicator& ranks, Bytes& bytes, int root) {
    bytes.resize(ranks.broadcast_value(bytes.size(), root));
    ranks.broadcast(std::as_writable_bytes(std::span(bytes)), root);
}

// Where each rank's text lies when all are put end to end.
struct TextLayout {
    TextLayout(const Communicator& ranks, const std::string& text) {
        for (const std::size_t length : ranks.allgather(text.size())) {
            starts.push_back(as_count(total));
            lengths.push_back(as_count(length));
            total += length;
        }
    }

    std::vector<std::string> cut(const std::string& joined) const {
        std::vector<std::string> texts(starts.size());
        for (std::size_t i = 0; i < texts.size(); ++i)
            texts[i].assign(joined, starts[i], lengths[i]);
        return texts;
    }

    std::vector<int> starts, lengths;
    std::size_t total = 0;
};

// Integers in the order of the doubles, with -0 below +0. The map is its own inverse.
std::int64_t flip_if_negative(std::int64_t bits) {
    return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

}  // namespace

struct PendingReduction::State {
    std::vector<std::int64_t> values;
    MPI_Request request = MPI_REQUEST_NULL;
};

PendingReduction::PendingReduction(std::unique_ptr<State> state) : state_(std::move(state)) {}

PendingReduction::PendingReduction(PendingReduction&&) noexcept = default;

PendingReduction::~PendingReduction() {
    if (!state_ || state_->request == MPI_REQUEST_NULL || mpi_has_finalized()) return;
    if (std::uncaught_exceptions() == 0) {
        MPI_Wait(&state_->request, MPI_STATUS_IGNORE);
        return;
    }
    // A collective can't be cancelled, and the others may never join it. MPI keeps the buffer.
    int finished = 0;
    MPI_Test(&state_->request, &finished, MPI_STATUS_IGNORE);
    if (finished == 0) static_cast<void>(state_.release());
}

bool PendingReduction::test() {
    int finished = 0;
    check_mpi(MPI_Test(&state_->request, &finished, MPI_STATUS_IGNORE), "MPI_Test");
    return finished != 0;
}

std::span<const std::int64_t> PendingReduction::wait() {
    check_mpi(MPI_Wait(&state_->request, MPI_STATUS_IGNORE), "MPI_Wait");
    return state_->values;
}

Communicator::Communicator(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
    check_mpi(MPI_Comm_rank(handle_->comm, &rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(handle_->comm, &size_), "MPI_Comm_size");
}

Communicator Communicator::world() { return duplicate(MPI_COMM_WORLD); }

Communicator Communicator::self() { return duplicate(MPI_COMM_SELF); }

void Communicator::barrier() const { check_mpi(MPI_Barrier(native(*this)), "MPI_Barrier"); }

void Communicator::broadcast(std::span<std::byte> bytes, int root) const {
    while (!bytes.empty()) {
        const std::size_t part = std::min<std::size_t>(bytes.size(), longest_mpi_message);
        check_mpi(MPI_Bcast(bytes.data(), as_count(part), MPI_BYTE, root, native(*this)),
                  "MPI_Bcast");
        bytes = bytes.subspan(part);
    }
}

void Communicator::broadcast(std::vector<std::byte>& bytes, int root) const {
    broadcast_resized(*this, bytes, root);
}

void Communicator::broadcast(std::string& text, int root) const {
    broadcast_resized(*this, text, root);
}

std::vector<std::int64_t> Communicator::alltoall(std::span<const std::int64_t> values) const {
    std::vector<std::int64_t> received(size_);
    check_mpi(
        MPI_Alltoall(values.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, native(*this)),
        "MPI_Alltoall");
    return received;
}

void Communicator::allgather_bytes(const void* value, std::size_t bytes, void* values) const {
    const int count = as_count(bytes);
    check_mpi(MPI_Allgather(value, count, MPI_BYTE, values, count, MPI_BYTE, native(*this)),
              "MPI_Allgather");
}

std::vector<std::string> Communicator::allgather(const std::string& text) const {
    const TextLayout layout(*this, text);
    std::string joined(layout.total, '\0');
    check_mpi(MPI_Allgatherv(text.data(), layout.lengths[rank_], MPI_CHAR, joined.data(),
                             layout.lengths.data(), layout.starts.data(), MPI_CHAR, native(*this)),
              "MPI_Allgatherv");
    return layout.cut(joined);
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
    const TextLayout layout(*this, text);
    std::string joined(is_root() ? layout.total : 0, '\0');
    check_mpi(MPI_Gatherv(text.data(), layout.lengths[rank_], MPI_CHAR, joined.data(),
                          layout.lengths.data(), layout.starts.data(), MPI_CHAR, 0, native(*this)),
              "MPI_Gatherv");
    return is_root() ? layout.cut(joined) : std::vector<std::string>{};
}

void Communicator::allreduce(std::span<std::int64_t> values, Reduce how) const {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), as_count(values.size()), MPI_INT64_T,
                            operation(how), native(*this)),
              "MPI_Allreduce");
}

// Reduced as integers, because what MPI makes of NaN and of -0 depends on the order of the ranks.
void Communicator::allreduce(std::span<double> values, Reduce how) const {
    if (how == Reduce::sum) throw std::logic_error("a sum of doubles would depend on the ranks");
    using Limits = std::numeric_limits<std::int64_t>;
    const std::int64_t nan = how == Reduce::min ? Limits::min() : Limits::max();
    std::vector<std::int64_t> keys(values.size());
    std::ranges::transform(values, keys.begin(), [&](double value) {
        return std::isnan(value) ? nan : flip_if_negative(std::bit_cast<std::int64_t>(value));
    });
    allreduce(keys, how);
    std::ranges::transform(keys, values.begin(), [&](std::int64_t key) {
        return key == nan ? std::numeric_limits<double>::quiet_NaN()
                          : std::bit_cast<double>(flip_if_negative(key));
    });
}

std::int64_t Communicator::allreduce(std::int64_t value, Reduce how) const {
    allreduce(std::span(&value, 1), how);
    return value;
}

double Communicator::allreduce(double value, Reduce how) const {
    allreduce(std::span(&value, 1), how);
    return value;
}

PendingReduction Communicator::start_allreduce(std::vector<std::int64_t> values, Reduce how) const {
    auto state = std::make_unique<PendingReduction::State>();
    state->values = std::move(values);
    check_mpi(MPI_Iallreduce(MPI_IN_PLACE, state->values.data(), as_count(state->values.size()),
                             MPI_INT64_T, operation(how), native(*this), &state->request),
              "MPI_Iallreduce");
    return PendingReduction(std::move(state));
}

Communicator Communicator::split(int colour) const {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split(native(*this), colour, rank_, &part), "MPI_Comm_split");
    return Communicator(std::make_shared<Handle>(part));
}

Communicator Communicator::split(const std::string& key) const {
    const std::vector<std::string> keys = allgather(key);
    return split(static_cast<int>(std::ranges::find(keys, key) - keys.begin()));
}

std::vector<int> Communicator::nodes(int ranks_per_node) const {
    std::vector<int> node_of_rank(size_);
    if (ranks_per_node > 0) {
        for (int rank = 0; rank < size_; ++rank) node_of_rank[rank] = rank / ranks_per_node;
        return node_of_rank;
    }
    MPI_Comm shared = MPI_COMM_NULL;
    check_mpi(
        MPI_Comm_split_type(native(*this), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared),
        "MPI_Comm_split_type");
    const Communicator neighbours(std::make_shared<Handle>(shared));
    const std::vector<int> leader_of = allgather(neighbours.broadcast_value(rank_));
    int count = 0;
    for (int rank = 0; rank < size_; ++rank) {
        node_of_rank[rank] = leader_of[rank] == rank ? count++ : node_of_rank[leader_of[rank]];
    }
    return node_of_rank;
}

void abort_all_ranks(int status) {
    // MPICH tells the launcher only of an abort on this very communicator, and not on a copy.
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
}

}  // namespace larmor
