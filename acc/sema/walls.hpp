#pragma once

#include "acc/sema/expander.hpp"
#include "acc/sema/loader.hpp"

namespace larmor::acc {

// Adds a wall to the expander's Equations, from the model's defaults and then the case's items.
void add_wall(Expander& expander, const LoadedModel& model, Module& case_module,
              const WallSettings& settings);

}  // namespace larmor::acc
