#include "acc/sema/model.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <stdexcept>

#include "acc/sema/diagnostics.hpp"
#include "acc/sema/elaborate.hpp"
#include "acc/sema/forcings.hpp"
#include "acc/sema/hidden_names.hpp"
#include "acc/sema/initial.hpp"
#include "acc/sema/initial_lines.hpp"
#include "acc/sema/mapping.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/sema/outputs.hpp"
#include "acc/sema/parameters.hpp"
#include "acc/sema/particles.hpp"
#include "acc/sema/solves.hpp"
#include "acc/sema/uneven_grid.hpp"
#include "acc/sema/walls.hpp"
#include "acc/syntax/parse.hpp"

namespace larmor::acc {
namespace {

Environment make_environment(const Settings& settings) {
    const Geometry geometry = settings.geometry.value_or(Geometry{});
    std::array<bool, 3> repeats = geometry.periodic;
    if (geometry.slides()) repeats[0] = false;
    return {.equations = {.geometry = geometry, .graph = Graph(geometry.cells, repeats)},
            .metric = Metric(settings.mappings),
            .has_geometry = settings.geometry.has_value(),
            .courant = settings.courant,
            .sample_points = settings.sample_points};
}

// A case is read as a file that imports the model, and whose `let`s are its [constants].
std::map<std::string, Symbol> bind_case(const Settings& settings, const LoadedModel& model,
                                        Module& case_module) {
    case_module.import(*model.root);
    for (const Binding& constant : settings.constants) {
        case_module.declare(parse_binding(constant, case_module.tree));
    }
    check_names(case_module);
    return bind_parameters(settings.parameters, model, case_module);
}

}  // namespace

struct Model::State {
    State(const ModelReference& reference, const Settings& settings)
        : model(load_model(reference, settings)),
          expander(make_environment(settings), bind_case(settings, model, case_module)) {
        for (const Binding& constant : settings.constants) constants.push_back(constant.name);
        if (!settings.geometry) return;
        refuse_uneven_grid(expander, model, settings.grid_place);
        bind_forcings(settings.forcings, expander, model, case_module);
        warnings = elaborate(expander, model);
        outputs = elaborate_outputs(expander, model);
        for (const auto& constant : case_module.own(NameKind::value)) {
            const Symbol& symbol = constant.second.front();
            if (symbol.module == &case_module)
                expander.value_of(symbol, symbol.declaration->name.at);
        }
        for (const WallSettings& wall : settings.walls)
            add_wall(expander, model, case_module, wall);
        check_projected_walls(expander.environment());
        add_poles(expander, model, settings.grid_place);
        std::ranges::move(warn_of_cartesian_habits(expander, model), std::back_inserter(warnings));
        condition_module.import(case_module);
    }

    Expander& elaborated() {
        if (!expander.environment().has_geometry) throw std::logic_error("this model has no grid");
        return expander;
    }

    // The library's own, whatever the user's names hide.
    std::array<NodeId, 3> call_coordinates(const char* name, const std::vector<Value>& arguments) {
        const Symbol& function = model.coordinates->find(NameKind::function, {name})->front();
        const Value vector =
            elaborated().expand_within(function, *function.declaration->value, arguments);
        return {vector.storage[0], vector.storage[1], vector.storage[2]};
    }

    Symbol read(const Binding& binding) {
        const Declaration& let = parse_binding(binding, case_module.tree);
        check_names(*let.value, case_module);
        case_outputs.push_back({let.value, &case_module});
        return {&let, &case_module};
    }

    std::pair<Value, Location> read(const Snippet& snippet, Module& module) {
        const Expression& expression = parse_expression(snippet, module.tree);
        check_names(expression, module);
        if (&module == &condition_module) case_outputs.push_back({&expression, &module});
        return {expander.expand(expression, module), expression.at};
    }

    LoadedModel model;
    Module case_module;
    Module condition_module;  // where the case's diagnostics hide the model's names
    Expander expander;
    std::vector<std::string> warnings;
    Outputs outputs;
    std::vector<std::string> constants;
    std::vector<ScopedExpression> case_outputs;
};

Model::Model(const ModelReference& reference, const Settings& settings)
    : state_(std::make_unique<State>(reference, settings)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Equations& Model::equations() { return state_->elaborated().environment().equations; }

const Outputs& Model::outputs() const { return state_->outputs; }

double Model::number(const Snippet& expression) {
    const auto [value, at] = state_->read(expression, state_->case_module);
    expect_type(value, Type::number, "this", at);
    return expect_constant(state_->expander.graph(), value, "this number", at);
}

AxisMapping Model::mapping(const Snippet& expression, const Geometry& grid, int axis) {
    return read_mapping(state_->expander, state_->case_module, expression, grid, axis);
}

NodeId Model::volume_weight() {
    return state_->expander.environment().metric.volume_weight(equations(), on_position);
}

std::array<NodeId, 3> Model::cartesian_position() {
    return state_->call_coordinates("cartesian_position", {});
}

std::array<NodeId, 3> Model::to_cartesian(const std::array<NodeId, 3>& vector) {
    return state_->call_coordinates("to_cartesian",
                                    {{Type::vector, {vector[0], vector[1], vector[2]}}});
}

std::vector<NamedNode> Model::cell_values(const Binding& expression) {
    const Symbol symbol = state_->read(expression);
    const Location at = symbol.declaration->value->at;
    const Value value = state_->elaborated().value_of(symbol, at);
    refuse_particles(equations().graph, value, fmt::format("'{}'", expression.name), at);
    return named_components(value, expression.name, at);
}

std::vector<ParticleStore> Model::initial_particles(int species, const Binding& value) {
    const Symbol symbol = state_->read(value);
    return read_initial_particles(state_->elaborated(), symbol, species);
}

std::vector<NamedNode> Model::particle_values(int species, const Binding& expression) {
    const Symbol symbol = state_->read(expression);
    const Location at = symbol.declaration->value->at;
    const Value value = state_->elaborated().value_of(symbol, at);
    const std::vector<ParticleLeaf> leaves = particle_leaves(equations().graph, value.nodes());
    if (!leaves.empty() && leaves.front().species != species) return {};
    std::vector<NamedNode> parts = named_components(value, expression.name, at);
    for (NamedNode& part : parts)
        part.node = sample_at_particles(state_->expander.environment(), part.node, species, at);
    return parts;
}

std::vector<NamedNode> Model::diagnostic(const Binding& expression) {
    const Symbol symbol = state_->read(expression);
    std::vector<NamedNode> columns = diagnostic_columns(state_->elaborated(), symbol);
    // After rho = "mean(rho)" later diagnostics still mean the density, but conditions its mean.
    const Name& name = symbol.declaration->name;
    if (state_->case_module.find(NameKind::value, name) == nullptr &&
        !is_builtin_value(name.text)) {
        state_->case_module.add_alias(name.text, symbol);
    }
    state_->condition_module.add_alias(name.text, symbol);
    for (int axis = 0; columns.size() == 3 && axis < 3; ++axis) {
        state_->condition_module.add_alias(columns[axis].name,
                                           {symbol.declaration, symbol.module, axis});
    }
    return columns;
}

NodeId Model::condition(const Snippet& expression) {
    const Graph& graph = state_->elaborated().graph();
    const auto [value, at] = state_->read(expression, state_->condition_module);
    expect_type(value, Type::condition, "this", at);
    expect_whole_grid(graph, value, "this condition", at);
    return value.node();
}

std::vector<Assignment> Model::initial_values(const std::vector<Binding>& table, bool over_file,
                                              const std::vector<std::string>& preset,
                                              const std::vector<std::string>& kept) {
    return read_initial_values(state_->elaborated(), state_->case_module, table, over_file, preset,
                               kept);
}

std::vector<std::string> Model::fields_set_by(const Binding& line) {
    std::vector<std::string> names;
    for (const FieldId field : acc::fields_set_by(state_->elaborated(), state_->case_module, line))
        names.push_back(equations().fields[field].name);
    return names;
}

void Model::set_forcing_wavenumber(double kf) { state_->expander.environment().kf = kf; }

std::vector<NamedNode> Model::reports() {
    return read_reports(state_->elaborated(), state_->model);
}

std::vector<std::pair<std::string, std::string>> Model::parameter_values() {
    Expander& expander = state_->elaborated();
    std::vector<std::pair<std::string, std::string>> values;
    for (const Symbol& parameter : state_->model.declarations(Declaration::Kind::param)) {
        if (parameter.module->forcing != 0 || !expander.is_active(parameter)) continue;
        values.emplace_back(parameter.declaration->name.text, parameter_text(expander, parameter));
    }
    return values;
}

std::vector<std::string> Model::warnings() const {
    std::vector<std::string> all = warn_of_hidden_names(state_->expander, state_->model,
                                                        state_->case_module, state_->case_outputs);
    all.insert(all.begin(), state_->warnings.begin(), state_->warnings.end());
    return all;
}

std::vector<std::pair<std::string, std::string>> Model::constant_values() {
    std::vector<std::pair<std::string, std::string>> values;
    for (const std::string& name : state_->constants)
        values.emplace_back(
            name, parameter_text(state_->elaborated(),
                                 state_->case_module.own(NameKind::value).at(name).front()));
    return values;
}

// A model's tables keep their places beside it, and the case's get a folder.
std::vector<SourceText> Model::sources() const {
    std::vector<SourceText> sources = state_->model.sources;
    for (const TableFiles::File& file : state_->expander.environment().tables.files) {
        SourceText source{file.path.lexically_proximate(state_->model.folder).lexically_normal(),
                          file.text};
        if (file.is_the_case_s) {
            source.table = file.path;
            source.name = "case_tables" / file.path.filename();
            for (int number = 2; std::ranges::count(sources, source.name, &SourceText::name) > 0;
                 ++number)
                source.name = "case_tables" / std::filesystem::path(std::to_string(number)) /
                              file.path.filename();
        }
        sources.push_back(std::move(source));
    }
    return sources;
}

const std::vector<TableRange>& Model::table_ranges() const {
    return state_->expander.environment().tables.ranges;
}

std::vector<NamedNode> Model::expression(const Snippet& text) {
    const auto [value, at] = state_->read(text, state_->case_module);
    refuse_particles(equations().graph, value, "this expression", at);
    return named_components(value, "the expression", at);
}

}  // namespace larmor::acc
