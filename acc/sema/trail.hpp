#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace larmor::acc {

// The things that are being worked out, each for the sake of the one before.
template <typename Key>
class Trail {
public:
    // Keeps an entry on the trail until the end of a scope.
    class Step {
    public:
        Step(Trail& trail, Key key, std::string name) : trail_(trail) {
            trail_.entries_.push_back({std::move(key), std::move(name)});
        }
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;
        ~Step() { trail_.entries_.pop_back(); }

    private:
        Trail& trail_;
    };

    // "a -> b -> a" if a step to `key` would close a cycle, and otherwise nothing.
    std::string cycle_to(const Key& key) const {
        const auto first = std::find_if(entries_.begin(), entries_.end(),
                                        [&](const Entry& entry) { return entry.key == key; });
        std::string cycle;
        for (auto entry = first; entry != entries_.end(); ++entry) cycle += entry->name + " -> ";
        return cycle.empty() ? cycle : cycle + first->name;
    }

    std::size_t length() const { return entries_.size(); }

private:
    struct Entry {
        Key key;
        std::string name;
    };
    std::vector<Entry> entries_;
};

}  // namespace larmor::acc
