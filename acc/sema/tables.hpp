#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "acc/ir/data_table.hpp"
#include "acc/ir/graph.hpp"
#include "acc/syntax/table_file.hpp"

namespace larmor::acc {

// Where a call of table() has to stay within its file's rows.
struct TableRange {
    NodeId least = -1, greatest = -1;  // of what it is asked for, over the whole grid
    double low = 0, high = 0;          // with a margin for round-off
    bool is_of_first_state = false;    // it holds only for the state that [initial] makes
    Place call;
    std::string extent;  // "t.dat goes from 0 (line 2) to 1 (line 9)"

    // Throws InputError.
    void require(double value) const;
};

// The files that a model and its case have named, each read once.
struct TableFiles {
    struct File {
        std::filesystem::path path;
        bool is_the_case_s;  // and not a model's
        std::string text;
        TableFile rows;
        std::map<int, std::shared_ptr<const DataTable>> columns;
    };

    std::vector<File> files;
    std::vector<TableRange> ranges;
    int uses = 0;
};

struct BuiltinCall;
struct Value;

// An argument that is a text has no value, and is read from the call itself.
Value builtin_table(const BuiltinCall& call);

}  // namespace larmor::acc
