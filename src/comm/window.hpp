#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "comm/methods.hpp"
#include "comm/native.hpp"

namespace larmor {

// Memory that other ranks write to, in one passive epoch that lasts as long as it does. A signal is
// a 64-bit counter in it. Ranks are numbered as in the communicator that it was made from.
class Window {
public:
    struct Place {
        int rank;
        std::int64_t offset;  // in bytes
    };

    Window() = default;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    // Collective, unless an exception is in flight: the others may never come, so MPI keeps it.
    virtual ~Window();

    std::byte* own() const { return own_; }
    virtual bool reaches(int rank) const = 0;

    // The bytes stay untouched until the requests that this adds have finished.
    virtual void put(Place to, std::span<const std::byte> bytes,
                     std::vector<MPI_Request>& requests) = 0;

    // Whoever reads the value also sees what this rank's finished puts to it wrote.
    virtual void signal(Place to, std::int64_t value) = 0;
    virtual std::int64_t read_signal(std::int64_t offset) = 0;

protected:
    // `allocate` is MPI_Win_allocate or MPI_Win_allocate_shared.
    template <class Allocate>
    void open(Allocate allocate, const Communicator& ranks, std::int64_t bytes);
    MPI_Win handle() const { return handle_; }

private:
    MPI_Win handle_ = MPI_WIN_NULL;
    std::byte* own_ = nullptr;
};

// For `shared` or `rma`, filled with zeros. Collective, but it may fail on one rank alone.
std::unique_ptr<Window> make_window(const Communicator& ranks, TransportKind kind,
                                    std::int64_t bytes, std::int64_t longest_put);

}  // namespace larmor
