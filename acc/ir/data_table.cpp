#include "acc/ir/data_table.hpp"

#include <fmt/ranges.h>

#include "acc/prelude/table_rows.hpp"
#include "base/fingerprint.hpp"

namespace larmor::acc {

std::shared_ptr<const DataTable> DataTable::make(std::vector<double> knots,
                                                 std::vector<double> values) {
    auto table = std::make_shared<DataTable>();
    table->knots = std::move(knots);
    table->values = std::move(values);
    table->derivative = std::make_shared<DataTable>(*table);
    return table;
}

std::uint64_t DataTable::digest() const { return fingerprint(fmt::format("{} {}", knots, values)); }

double DataTable::at(double place) const {
    return prelude::TableRows{knots.data(), values.data(), static_cast<int>(knots.size()),
                              !derivative}
        .at(place);
}

}  // namespace larmor::acc
