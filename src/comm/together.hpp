#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "comm/communicator.hpp"

namespace larmor {

// Whether every rank is throwing this error. If so, one rank can print it and all can finalize.
// Otherwise the others may be waiting for this one, which should print it and abort.
bool is_agreed(const std::exception& error);

// Collective. Returns if `failure` is null on every rank. Otherwise throws on all of them an agreed
// error with the kind (InputError, std::logic_error or std::runtime_error) and the message of the
// lowest failing rank, which it names unless all failed alike.
void agree_on(const Communicator& ranks, const std::exception_ptr& failure);

// Runs `work` on each rank and returns its result, or fails on all ranks if it threw on any. A rank
// that throws skips the rest of `work`, so no collective call may follow what can fail alone.
template <class Work>
auto together(const Communicator& ranks, Work&& work) {
    using Result = std::invoke_result_t<Work>;
    if constexpr (std::is_void_v<Result>) {
        std::exception_ptr failure;
        try {
            std::invoke(std::forward<Work>(work));
        } catch (...) {
            failure = std::current_exception();
        }
        agree_on(ranks, failure);
    } else {
        std::optional<Result> result;
        together(ranks, [&] { result.emplace(std::invoke(std::forward<Work>(work))); });
        return std::move(result).value();
    }
}

}  // namespace larmor
