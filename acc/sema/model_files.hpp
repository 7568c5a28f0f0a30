#pragma once

#include <filesystem>
#include <string>

#include <optional>
#include <vector>
#include "base/error.hpp"
#include "base/snippet.hpp"

namespace larmor::acc {

// Where a model comes from: one that ships ("mhd"), or an .ac file.
struct ModelReference {
    std::string name;
    std::filesystem::path folder;  // a relative path starts here
    Place place;
    std::string key = "model";  // of the case
};

// One of a case's forcings: a module, with its own parameters, that acts on one field.
struct ForcingSettings {
    ModelReference module;
    Place place;
    std::optional<Snippet> field;  // the model's forced field unless given
    std::vector<Binding> parameters;
    int number = 1;  // its place in the case, which picks its draws
};

struct SourceText {
    std::string name;  // under which an import finds it, with ".ac"
    std::string text;
    bool shipped = false;
    std::vector<std::string> keys;  // of the case that name it, such as "model.2"
    std::filesystem::path table;    // for a table that the case names, where it was found
};

}  // namespace larmor::acc
