#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "acc/sema/model_files.hpp"
#include "io/named_texts.hpp"

namespace larmor {

// The state of a run's outputs and of its time step, under names of their choice.
using Bookmarks = std::map<std::string, double>;

// All that a checkpoint holds beside the fields.
struct RunRecord {
    double time = 0;
    std::int64_t step = 0;
    double last_dt = 0;
    std::optional<double> next_dt;  // the step that would follow
    std::string case_text;
    std::vector<acc::SourceText> sources;
    NamedTexts parameters;
    Bookmarks numbers;
    NamedTexts constants;  // for readers; a resume takes them from the case
};

inline double bookmark(const RunRecord& record, const std::string& name, double otherwise) {
    const auto found = record.numbers.find(name);
    return found == record.numbers.end() ? otherwise : found->second;
}

}  // namespace larmor
