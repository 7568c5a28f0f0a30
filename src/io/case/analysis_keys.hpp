#pragma once

#include "acc/base/geometry.hpp"
#include "io/analysis_settings.hpp"
#include "io/case/value.hpp"

namespace larmor {

// From the table [output], with the default axes and planes filled in.
AnalysisSettings read_analysis(const CaseValue& table, const Geometry& grid);

}  // namespace larmor
