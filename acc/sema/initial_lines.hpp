#pragma once

#include <string>
#include <vector>

#include "acc/sema/expander.hpp"
#include "base/snippet.hpp"

namespace larmor::acc {

// A line of [initial]. It sets fields, or what a function FIELD_given_NAME turns into them.
struct InitialLine {
    Name name;
    std::vector<FieldId> fields;
    const Symbol* conversion = nullptr;
    Value value;
    Location at;
};

// Each line's `value` is that of its fields. Lines that set only fields in `kept` are left out.
std::vector<InitialLine> read_initial_lines(Expander& expander, Module& case_module,
                                            const std::vector<Binding>& table, bool over_file,
                                            const std::vector<std::string>& kept);

std::vector<FieldId> fields_set_by(Expander& expander, Module& case_module, const Binding& line);

}  // namespace larmor::acc
