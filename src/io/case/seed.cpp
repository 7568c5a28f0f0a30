#include "io/case/seed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "acc/base/text.hpp"
#include "io/case/tables.hpp"

namespace larmor {
namespace {

constexpr double steepest_slope = 20;

void check_seed_keys(const Entry& table) {
    const std::vector<std::string> keys{"rms",  "shell", "of",       "slope",
                                        "peak", "tail",  "helicity", "then"};
    for (const Entry& entry : table.children) {
        if (std::ranges::count(keys, entry.key) > 0) continue;
        std::string mend = suggestion(entry.key, keys);
        if (mend.empty()) mend = fmt::format("; the choices are {}", fmt::join(keys, ", "));
        throw InputError(entry.key_place, fmt::format("unknown key '{}' in the seed field '{}'{}",
                                                      entry.key, table.key, mend));
    }
}

double read_slope(const CaseValue& value) { return value.between(-steepest_slope, steepest_slope); }

// The line of [initial] that turns the seed into the field's value.
Binding final_value(const CaseValue& table) {
    const Entry& entry = table.entry();
    const auto then = table.find("then");
    return {entry.key, entry.key_place,
            then ? then->binding().value : std::vector<Snippet>{{entry.key, entry.key_place}}};
}

}  // namespace

void read_seed(const CaseValue& table, InitialSettings& initial) {
    const Entry& entry = table.entry();
    if (!is_identifier(entry.key)) table.refuse("is not the name of a field");
    check_seed_keys(entry);

    SeedSettings seed{.field = entry.key, .place = entry.key_place};
    seed.rms = table.require("rms", "1e-4").between(0, std::numeric_limits<double>::max());
    seed.shell = read_shell(table.require("shell", "[1, 4]"));
    if (const auto of = table.find("of")) seed.of_curl = of->choice({"field", "curl"}) == 1;
    if (const auto slope = table.find("slope")) seed.slope = read_slope(*slope);
    if (const auto peak = table.find("peak")) seed.peak = peak->positive();
    if (const auto tail = table.find("tail")) {
        if (!seed.peak) tail->refuse("is the slope beyond the peak, so give 'peak' too");
        seed.tail = read_slope(*tail);
    }
    if (const auto helicity = table.find("helicity")) seed.helicity = helicity->between(-1, 1);
    initial.seeds.push_back(seed);
    initial.values.push_back(final_value(table));
}

}  // namespace larmor
