#pragma once

#include <string>
#include <vector>

namespace larmor::prelude_test {

// A function of the prelude, on scalars. Those of one argument ignore the second.
template <class T>
struct Function {
    std::string name;
    int arity;
    T (*ours)(T, T);
    long double (*exact)(long double, long double);
};

template <class T>
std::vector<Function<T>> functions();

template <class T>
struct Arguments {
    std::vector<T> x, y;
};

// Every pair of special values, then `count` pairs from each of several ranges. The length is a
// multiple of any vector's.
template <class T>
Arguments<T> arguments(int count);

// Any two NaNs count as the same: processors make different ones.
template <class T>
bool same_bits(T a, T b);

}  // namespace larmor::prelude_test
