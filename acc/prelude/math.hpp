// Every function that a model can call, for host code. Kernels get the same files as text.
#pragma once

#include "acc/prelude/error_function.hpp"
#include "acc/prelude/exponential.hpp"
#include "acc/prelude/inverse_trigonometric.hpp"
#include "acc/prelude/logarithm.hpp"
#include "acc/prelude/table_rows.hpp"
#include "acc/prelude/trigonometric.hpp"
