#include "comm/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>

namespace larmor {

template <class Allocate>
void Window::open(Allocate allocate, const Communicator& ranks, std::int64_t bytes) {
    MPI_Info hints = MPI_INFO_NULL;
    check_mpi(MPI_Info_create(&hints), "MPI_Info_create");
    MPI_Info_set(hints, "alloc_shared_noncontig", "true");  // each rank's pages stay near it
    MPI_Win made = MPI_WIN_NULL;
    const int status = allocate(bytes, 1, hints, native(ranks), &own_, &made);
    MPI_Info_free(&hints);
    check_mpi(status, fmt::format("allocating an MPI window of {} bytes", bytes).c_str());
    handle_ = made;
    MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN);
    check_mpi(MPI_Win_lock_all(MPI_MODE_NOCHECK, handle_), "MPI_Win_lock_all");
    std::fill_n(own_, bytes, std::byte{0});
    check_mpi(MPI_Win_sync(handle_), "MPI_Win_sync");
    ranks.barrier();
}

Window::~Window() {
    if (handle_ == MPI_WIN_NULL || std::uncaught_exceptions() > 0 || mpi_has_finalized()) return;
    MPI_Win_unlock_all(handle_);
    MPI_Win_free(&handle_);
}

namespace {

// Loads and stores, among the ranks of a node.
class SharedWindow final : public Window {
public:
    SharedWindow(const Communicator& ranks, std::int64_t bytes) : memory_of_(ranks.size()) {
        const std::vector<int> nodes = ranks.nodes();
        open(MPI_Win_allocate_shared, ranks.split(nodes[ranks.rank()]), bytes);
        for (int rank = 0, neighbour = 0; rank < ranks.size(); ++rank) {
            if (nodes[rank] != nodes[ranks.rank()]) continue;
            MPI_Aint size = 0;
            int unit = 0;
            check_mpi(MPI_Win_shared_query(handle(), neighbour++, &size, &unit, &memory_of_[rank]),
                      "MPI_Win_shared_query");
        }
    }

    bool reaches(int rank) const override { return memory_of_[rank] != nullptr; }

    void put(Place to, std::span<const std::byte> bytes,
             std::vector<MPI_Request>& /*requests*/) override {
        std::ranges::copy(bytes, memory_of_[to.rank] + to.offset);
    }

    void signal(Place to, std::int64_t value) override {
        counter_at(memory_of_[to.rank] + to.offset).store(value, std::memory_order_release);
    }

    std::int64_t read_signal(std::int64_t offset) override {
        return counter_at(own() + offset).load(std::memory_order_acquire);
    }

private:
    using Counter = std::atomic_ref<std::int64_t>;
    static_assert(Counter::is_always_lock_free, "a lock would be private to one process");

    static Counter counter_at(std::byte* address) {
        return Counter(*reinterpret_cast<std::int64_t*>(address));
    }

    std::vector<std::byte*> memory_of_;  // null for ranks on other nodes
};

// One-sided calls. MPI allocates the memory, since many libraries can expose no other.
class RemoteWindow final : public Window {
public:
    RemoteWindow(const Communicator& ranks, std::int64_t bytes, std::int64_t longest_put)
        : rank_(ranks.rank()), longest_put_(longest_put) {
        open(MPI_Win_allocate, ranks, bytes);
    }

    bool reaches(int /*rank*/) const override { return true; }

    void put(Place to, std::span<const std::byte> bytes,
             std::vector<MPI_Request>& requests) override {
        for (std::int64_t at = 0; at < std::ssize(bytes); at += longest_put_) {
            const int part = static_cast<int>(std::min(longest_put_, std::ssize(bytes) - at));
            check_mpi(MPI_Rput(&bytes[at], part, MPI_BYTE, to.rank, to.offset + at, part, MPI_BYTE,
                               handle(), &requests.emplace_back(MPI_REQUEST_NULL)),
                      "MPI_Rput");
        }
    }

    // MPI orders no put before a later signal, so a flush must part them.
    void signal(Place to, std::int64_t value) override {
        flush(to.rank);
        check_mpi(MPI_Accumulate(&value, 1, MPI_INT64_T, to.rank, to.offset, 1, MPI_INT64_T,
                                 MPI_REPLACE, handle()),
                  "MPI_Accumulate");
        flush(to.rank);
    }

    std::int64_t read_signal(std::int64_t offset) override {
        const std::int64_t unused = 0;
        std::int64_t value = 0;
        check_mpi(
            MPI_Fetch_and_op(&unused, &value, MPI_INT64_T, rank_, offset, MPI_NO_OP, handle()),
            "MPI_Fetch_and_op");
        flush(rank_);
        check_mpi(MPI_Win_sync(handle()), "MPI_Win_sync");
        return value;
    }

private:
    void flush(int rank) const { check_mpi(MPI_Win_flush(rank, handle()), "MPI_Win_flush"); }

    int rank_;
    std::int64_t longest_put_;
};

}  // namespace

std::unique_ptr<Window> make_window(const Communicator& ranks, TransportKind kind,
                                    std::int64_t bytes, std::int64_t longest_put) {
    const bool shared = kind == TransportKind::shared;
    try {
        if (shared) return std::make_unique<SharedWindow>(ranks, bytes);
        return std::make_unique<RemoteWindow>(ranks, bytes, longest_put);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format(
            "this MPI can't provide parallel.transport = \"{}\" ({}); use \"p2p\", or see that "
            "/dev/shm has room and that Open MPI has the component OMPI_MCA_osc={}",
            transport_name(kind), error.what(), shared ? "sm" : "ucx (or pt2pt, in version 4)"));
    }
}

}  // namespace larmor
