#pragma once

#include <cstdint>
#include <memory>

namespace larmor::acc {

// A function of one number that is given by values, and not by a formula.
class Table {
public:
    virtual ~Table() = default;

    virtual double at(double place) const = 0;
    virtual std::uint64_t digest() const = 0;  // of its values

    // It is a factor of the terms that curvature adds to derivatives.
    bool is_curvature = false;
};

using SharedTable = std::shared_ptr<const Table>;

}  // namespace larmor::acc
