#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "acc/sema/expander.hpp"
#include "acc/sema/loader.hpp"

namespace larmor::acc {

// Parses a case's [parameters] into its module, and refuses those that the model doesn't declare.
std::map<std::string, Symbol> bind_parameters(const std::vector<Binding>& bindings,
                                              const LoadedModel& model, Module& case_module);

// Works out a parameter, and checks that the case's value has the type of the default.
void check_parameter(Expander& expander, const Symbol& parameter);

// Its number, or its expression if it varies.
std::string parameter_text(Expander& expander, const Symbol& parameter);

// Throws for the first `require` that fails, and returns the message of each `warn` that holds.
std::vector<std::string> run_checks(Expander& expander, const LoadedModel& model);

}  // namespace larmor::acc
