#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/sema/model_files.hpp"
#include "acc/sema/tables.hpp"
#include "base/geometry.hpp"
#include "base/snippet.hpp"

namespace larmor::acc {

struct Outputs;

// One item of a case's [boundary], in one of three forms:
//   "outflow"               only `condition`, which serves every field or names a set
//   ss = { value = 0.1 }    `entry` is ss with the argument 0.1, and `condition` is value
//   ux = "symmetric"        only `entry`; so too fixed_flux = 0.1, a set with its argument
struct WallItem {
    std::optional<Binding> entry;
    std::optional<Snippet> condition;
};

struct WallSettings {
    Side side;
    Place place;
    std::vector<WallItem> items;  // later ones win
};

// What a case tells a model.
struct Settings {
    std::vector<Binding> constants;
    std::vector<Binding> parameters;
    std::optional<Geometry> geometry;  // without it, only Model::number works
    double courant = 0.9;
    std::vector<WallSettings> walls;  // both of each axis that isn't periodic in `geometry`
    Place shear_place;
    std::array<AxisMapping, 3> mappings;       // of the axes that `geometry` has as stretched
    Place grid_place;                          // of the key that makes it curved or stretched
    std::vector<ModelReference> added_models;  // the rest of a list of models
    std::vector<ForcingSettings> forcings;     // they need the geometry
    std::map<std::string, int> sample_points;  // see Environment
};

// A parsed and checked model, in whose scope a case's expressions are read. Everything here
// throws InputError for a mistake in the model or the case.
class Model {
public:
    Model(const ModelReference& reference, const Settings& settings);
    Model(Model&&) noexcept;
    Model& operator=(Model&&) noexcept;
    ~Model();

    // Its graph grows with each expression read.
    Equations& equations();

    // What it declares for spectra, averages and slices: see acc/sema/outputs.hpp.
    const Outputs& outputs() const;

    // A constant, which may use the case's constants and the parameters.
    double number(const Snippet& expression);

    // Of an axis of `grid`, from a function of s: see acc/sema/mapping.hpp.
    AxisMapping mapping(const Snippet& expression, const Geometry& grid, int axis);

    // A cell's volume over the mean volume.
    NodeId volume_weight();

    // The Cartesian position of a cell, and the Cartesian components of a vector there.
    std::array<NodeId, 3> cartesian_position();
    std::array<NodeId, 3> to_cartesian(const std::array<NodeId, 3>& vector);

    // A value in each cell. A vector `B` gives Bx, By and Bz.
    std::vector<NamedNode> cell_values(const Binding& expression);

    // A value of the whole grid, such as mean(ux * uy). A vector gives three.
    std::vector<NamedNode> diagnostic(const Binding& expression);

    // A condition on t and the diagnostics, as a node that is 0 or 1.
    NodeId condition(const Snippet& expression);

    // The [initial] table, by scalar field, component or vector. noise() and uniform() exist only
    // here. With `over_file` a field in an expression is the file's value. Without, it is that
    // field's own initial expression, or zero if it has none or is the field being set. The stored
    // fields in `preset` have values already, as if from a file, and those in `kept` keep theirs.
    std::vector<Assignment> initial_values(const std::vector<Binding>& table, bool over_file,
                                           const std::vector<std::string>& preset = {},
                                           const std::vector<std::string>& kept = {});

    // The stored fields that a line of [initial] sets.
    std::vector<std::string> fields_set_by(const Binding& line);

    // One variable of a species at the start. noise() and uniform() are new for each particle.
    std::vector<ParticleStore> initial_particles(int species, const Binding& value);

    // An expression at each particle of a species, or nothing if it is of another species.
    std::vector<NamedNode> particle_values(int species, const Binding& expression);

    // Gives `kf` its value. Expressions read before this can't use it.
    void set_forcing_wavenumber(double kf);

    // The model's `report` declarations: values of the whole grid, for the log.
    std::vector<NamedNode> reports();

    // Every parameter in effect with its value as text, in order of declaration.
    std::vector<std::pair<std::string, std::string>> parameter_values();

    // What the model's `warn` declarations have to say about these parameters, and which of the
    // user's names hide the model's from the outputs that have been read.
    std::vector<std::string> warnings() const;

    // The case's [constants], likewise.
    std::vector<std::pair<std::string, std::string>> constant_values();

    // The model's file first, then all that it imports, then the tables that have been read.
    std::vector<SourceText> sources() const;

    const std::vector<TableRange>& table_ranges() const;

    // A value of the whole grid, or one in each cell, which has no name in the case.
    std::vector<NamedNode> expression(const Snippet& text);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace larmor::acc
