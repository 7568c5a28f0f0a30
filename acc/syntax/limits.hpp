#pragma once

#include <cstddef>

// Bounds that keep any input from overflowing the stack or running for long. docs/language.md
// lists them.
namespace larmor::acc::limits {

constexpr std::size_t name_length = 64;
constexpr int nesting = 200;  // of one expression, and of `if`
constexpr std::size_t files = 100;
constexpr std::size_t table_mebibytes = 8;
constexpr std::size_t call_depth = 100;
constexpr int evaluation_depth = 500;  // nesting, counted through calls and names
constexpr std::size_t evaluation_steps = 2'000'000;
constexpr int range_length = 10'000;
constexpr std::size_t repeated_tokens = 200'000;  // by all the loops of a file
constexpr int shift = 32;
constexpr std::size_t fields = 128;
constexpr std::size_t forcings = 16;
constexpr int draws = 4096;  // in a step

}  // namespace larmor::acc::limits
