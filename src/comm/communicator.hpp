#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace larmor {

enum class Reduce { sum, min, max };

// An allreduce that is under way. Destroying one waits for it, unless an exception is in flight.
class PendingReduction {
public:
    PendingReduction(PendingReduction&&) noexcept;
    ~PendingReduction();

    bool test();                           // makes progress, and says whether it has finished
    std::span<const std::int64_t> wait();  // the result, which lives as long as this object

private:
    friend class Communicator;
    struct State;
    explicit PendingReduction(std::unique_ptr<State> state);
    std::unique_ptr<State> state_;
};

// A group of ranks, with an MPI communicator of its own that copies of this object share. All but
// rank() and size() are collective. comm/native.hpp converts to and from MPI_Comm.
class Communicator {
public:
    struct Handle;
    explicit Communicator(std::shared_ptr<const Handle> handle);

    static Communicator world();
    static Communicator self();

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_root() const { return rank_ == 0; }
    const Handle& handle() const { return *handle_; }

    void barrier() const;

    // Any size. A span has the same size on every rank; a string or vector takes the root's.
    void broadcast(std::span<std::byte> bytes, int root = 0) const;
    void broadcast(std::vector<std::byte>& bytes, int root = 0) const;
    void broadcast(std::string& text, int root = 0) const;

    template <class T>
    requires std::is_trivially_copyable_v<T> T broadcast_value(T value, int root = 0)
    const {
        broadcast(std::as_writable_bytes(std::span(&value, 1)), root);
        return value;
    }

    // One entry a rank. gather gives them to rank 0, and nothing to the others.
    template <class T>
    requires std::is_trivially_copyable_v<T> std::vector<T> allgather(const T& value)
    const {
        std::vector<T> values(size_);
        allgather_bytes(&value, sizeof(T), values.data());
        return values;
    }
    std::vector<std::string> allgather(const std::string& text) const;
    std::vector<std::string> gather(const std::string& text) const;

    // Entry r goes to rank r, and entry r of the result came from there.
    std::vector<std::int64_t> alltoall(std::span<const std::int64_t> values) const;

    // In place. Doubles take min and max only, since a sum would depend on the order; a NaN on any
    // rank gives NaN.
    void allreduce(std::span<std::int64_t> values, Reduce how) const;
    void allreduce(std::span<double> values, Reduce how) const;
    std::int64_t allreduce(std::int64_t value, Reduce how) const;
    double allreduce(double value, Reduce how) const;
    [[nodiscard]] PendingReduction start_allreduce(std::vector<std::int64_t> values,
                                                   Reduce how) const;

    // The ranks that gave the same colour (not negative) or key, in their present order.
    Communicator split(int colour) const;
    Communicator split(const std::string& key) const;

    // The node that each rank is on, numbered from 0 in order of first appearance. A positive
    // `ranks_per_node` pretends that each run of so many ranks is a node.
    std::vector<int> nodes(int ranks_per_node = 0) const;

private:
    void allgather_bytes(const void* value, std::size_t bytes, void* values) const;

    std::shared_ptr<const Handle> handle_;
    int rank_ = 0, size_ = 1;
};

// Ends the whole job, from any one rank.
[[noreturn]] void abort_all_ranks(int status);

}  // namespace larmor
