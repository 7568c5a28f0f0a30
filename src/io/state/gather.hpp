#pragma once

#include <functional>

#include "grid/field_store.hpp"
#include "io/state/pieces.hpp"

namespace larmor {

class Communicator;

// Hands every cell of the store to `take` on exactly one rank, in `precision`. Ranks that lie
// along x first trade cells, so that each takes whole rows: parallel file systems are slow when
// many nodes write short runs into the same block. Collective, and if the store or `take` throws
// on any rank it fails on all.
void gather_pieces(FieldStore& store, Precision precision, const Communicator& ranks,
                   const std::function<void(const Piece&)>& take);

}  // namespace larmor
