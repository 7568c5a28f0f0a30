#pragma once

#include <vector>

#include "acc/sema/expander.hpp"
#include "base/snippet.hpp"

namespace larmor::acc {

// See Model::initial_values.
std::vector<Assignment> read_initial_values(Expander& expander, Module& case_module,
                                            const std::vector<Binding>& table, bool over_file,
                                            const std::vector<std::string>& preset,
                                            const std::vector<std::string>& kept);

// See Model::initial_particles. `line` is named like one of the species' variables.
std::vector<ParticleStore> read_initial_particles(Expander& expander, const Symbol& line,
                                                  int species);

}  // namespace larmor::acc
