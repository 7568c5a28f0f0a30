#pragma once

#include <cstring>
#include <vector>

#include "doubles/driver/pages.hpp"

namespace larmor::doubles {

// One thread's cp.async copies. The real ones land at any time up to the wait, so here the
// destination is poison from the start and right only from the wait.
class AsyncCopies {
public:
    void start(void* to, const void* from, int bytes) {
        poison(to, bytes);
        pending_.push_back({to, from, bytes, committed_});
    }

    void commit() { ++committed_; }

    void wait(int groups_left) {
        auto copy = pending_.begin();
        for (; copy != pending_.end() && copy->group < committed_ - groups_left; ++copy) {
            std::memcpy(copy->to, copy->from, copy->bytes);
        }
        pending_.erase(pending_.begin(), copy);
    }

    void forget() { pending_.clear(); }

private:
    struct Copy {
        void* to;
        const void* from;
        int bytes;
        std::int64_t group;
    };

    std::vector<Copy> pending_;
    std::int64_t committed_ = 0;
};

}  // namespace larmor::doubles
