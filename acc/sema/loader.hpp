#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "acc/sema/model.hpp"
#include "acc/sema/scope.hpp"

namespace larmor::acc {

// What a forcing's module calls the field that it acts on.
inline constexpr const char* forced_field_name = "forced_field";

struct LoadedForcing {
    const Module* module;
    std::shared_ptr<Module> context;  // which it imports, and which has `forced_field_name`
};

struct LoadedModel {
    std::vector<std::shared_ptr<const Module>> modules;  // each after all that it imports
    std::vector<SourceText> sources;                     // the model's own file first
    const Module* root = nullptr;                        // sees all but the forcings
    std::vector<LoadedForcing> forcings;
    const Module* coordinates = nullptr;
    const Module* shear_flow = nullptr;  // under shear
    Place shear_place;
    std::filesystem::path folder;  // where the names of the user's sources start

    // Those of one kind, or else all, in the order that they take effect.
    std::vector<Symbol> declarations(std::optional<Declaration::Kind> kind = {}) const;
};

// Reads, parses and name-checks a model, the further models and the forcings of `settings`, and
// their imports.
LoadedModel load_model(const ModelReference& reference, const Settings& settings);

}  // namespace larmor::acc
