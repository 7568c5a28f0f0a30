#include "case/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "case/analysis_keys.hpp"
#include "case/boundary.hpp"
#include "case/grid_shape.hpp"
#include "case/modules.hpp"
#include "case/schema.hpp"
#include "case/tables.hpp"

namespace larmor {
namespace {

acc::Model listed_models(const CaseValue& root, acc::Settings settings) {
    const std::vector<acc::ModelReference> models = read_models(root);
    settings.added_models.assign(models.begin() + 1, models.end());
    return {models.front(), settings};
}

void refuse_sheared_walls(const Case& settings) {
    for (int axis = 0; axis < 2 && settings.grid.shear != 0; ++axis) {
        if (settings.grid.periodic.at(axis)) continue;
        throw InputError(settings.place_of("grid.shear"),
                         fmt::format("a shearing box is periodic in y and shear-periodic in x, so "
                                     "it can't have walls in {}; only z can",
                                     axis_name(axis)));
    }
}

ModelNames names_of_model(acc::Model& model) {
    ModelNames names;
    for (const auto& [name, value] : model.parameter_values()) names.parameters.push_back(name);
    for (const acc::Field& field : model.equations().fields) names.fields.push_back(field.name);
    return names;
}

// Only for wording another error, so a model that fails has no names.
ModelNames default_names(const CaseValue& root) {
    try {
        acc::Model model = listed_models(root, {.geometry = Geometry{}});
        return names_of_model(model);
    } catch (const InputError&) {
        return {};
    }
}

// A model can tell that a parameter is unknown, but not that the key belongs in another table.
acc::Model make_case_model(const CaseValue& root, const acc::Settings& settings) {
    try {
        return listed_models(root, settings);
    } catch (const InputError& error) {
        const ModelNames names = default_names(root);
        const std::string_view message = error.what();
        for (const Binding& given : settings.parameters) {
            const bool blamed = message.find("'" + given.name + "'") != std::string_view::npos &&
                                message.find(given.place.line_text) != std::string_view::npos;
            if (!blamed || std::ranges::count(names.parameters, given.name) > 0) continue;
            const std::string mend = rightful_table(given.name, "parameters", names);
            if (mend.empty()) continue;
            throw InputError(given.place,
                             fmt::format("the model has no parameter '{}'{}", given.name, mend));
        }
        throw;
    }
}

// The model checks these names later, but knows neither this table's own keys nor the others'.
void check_initial_names(const InitialSettings& initial, acc::Model& model) {
    const ModelNames names = names_of_model(model);
    for (const Binding& given : initial.values) {
        const auto sets = [&](const std::string& field) {
            return field == given.name || field == given.name + "x";
        };
        if (std::ranges::any_of(names.fields, sets)) continue;
        std::string mend = rightful_table(given.name, "initial", names);
        if (mend.empty()) mend = suggestion(given.name, {"file", "time"});
        if (mend.empty()) continue;
        throw InputError(given.place,
                         fmt::format("the model has no field '{}'{}", given.name, mend));
    }
}

std::map<std::string, Place> places_of_keys(const Entry& root) {
    std::map<std::string, Place> places{{"", root.place}};
    for (const Entry& table : root.children) {
        places[table.key] = table.place;
        for (const Entry& entry : table.children) places[table.key + "." + entry.key] = entry.place;
    }
    return places;
}

void read_remaining_tables(const CaseValue& root, Case& settings) {
    if (const auto seed = root.find("seed")) {
        settings.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
    }
    if (const auto table = root.find("initial")) settings.initial = read_initial(*table);
    if (const auto table = root.find("time"))
        settings.time = read_time(*table, settings.initial.time);
    if (const auto table = root.find("diagnostics"))
        settings.diagnostics = read_diagnostics(*table);
    if (const auto table = root.find("output")) {
        settings.output = read_output(*table);
        settings.analysis = read_analysis(*table, settings.grid);
    }
    if (const auto table = root.find("parallel")) settings.parallel = read_parallel(*table);
}

}  // namespace

Place Case::place_of(const std::string& key) const {
    for (const std::string& name : {key, key.substr(0, key.find('.')), std::string()}) {
        if (const auto found = places.find(name); found != places.end()) return found->second;
    }
    return {};
}

LoadedCase load_case(const CaseDocument& document) {
    acc::Settings given;
    std::optional<acc::Model> model;
    Evaluator evaluate;
    const CaseValue root(document.root(), "", evaluate);
    // The grid's expressions need a model, and the real model needs the grid. So the first
    // expression met makes one without a geometry.
    const auto gridless_model = [&]() -> acc::Model& {
        if (!model) model = make_case_model(root, given);
        return *model;
    };
    evaluate = [&](const Snippet& expression) { return gridless_model().number(expression); };

    check_keys(document.root(), [&] { return default_names(root); });
    Case settings{.models = read_models(root), .places = places_of_keys(document.root())};
    if (const auto table = root.find("constants")) given.constants = read_bindings(*table);
    if (const auto table = root.find("parameters")) given.parameters = read_bindings(*table);
    if (const auto table = root.find("grid")) settings.grid = read_grid(*table);
    check_curved_box(settings);
    if (const auto table = root.find("time")) given.courant = read_courant(*table);

    if (const auto table = root.find("boundary")) given.walls = read_walls(*table, settings.grid);
    for (const acc::WallSettings& wall : given.walls)
        settings.grid.periodic.at(wall.side.axis) = false;

    refuse_sheared_walls(settings);
    given.mappings = shape_grid(root, settings, gridless_model);
    if (const auto table = root.find("forcing")) settings.forcings = read_forcings(*table);
    if (const auto table = root.find("particles"))
        settings.particles = read_particle_tables(*table);
    for (const auto& [species, table] : settings.particles) {
        if (table.points) given.sample_points[species] = *table.points;
    }
    given.geometry = settings.grid;
    given.shear_place = settings.place_of("grid.shear");
    given.grid_place = place_of_shape(settings);
    given.forcings = settings.forcings;
    model = make_case_model(root, given);
    read_remaining_tables(root, settings);
    check_initial_names(settings.initial, *model);
    return {std::move(settings), std::move(*model)};
}

}  // namespace larmor
