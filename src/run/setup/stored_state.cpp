#include "run/setup/stored_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "base/stopwatch.hpp"
#include "comm/together.hpp"
#include "io/state_reader.hpp"
#include "run/setup/case_changes.hpp"

namespace larmor {
namespace {

std::string listed(const std::vector<std::string>& names) {
    return fmt::to_string(fmt::join(names, ", "));
}

void check_face_fields(const Problem& problem, const std::filesystem::path& path,
                       const FieldMatch& match) {
    const std::vector<acc::Field>& fields = problem.program.equations.fields;
    for (const acc::Field& field : fields) {
        if (!field.shape.face_axis || std::ranges::count(match.missing, field.name) > 0) continue;
        if (match.is_interpolated) {
            throw InputError(fmt::format(
                "{} has {} cells, and {} lies on faces, where interpolation would give it a "
                "divergence; use the same grid.cells",
                path.string(), format_extent(match.file_cells), field.name));
        }
        if (field.upper && std::ranges::count(match.missing, fields[*field.upper].name) > 0) {
            throw InputError(fmt::format(
                "{} lacks {}; between walls, {} needs the value on each cell's upper face too",
                path.string(), fields[*field.upper].name, field.name));
        }
    }
}

// Nothing is zeroed in silence: a field that the file lacks must be given.
FieldMatch require_fields(const Problem& problem, const std::filesystem::path& path,
                          const Communicator& ranks, Log& log) {
    FieldMatch match = match_fields(path, problem.settings.grid, problem.fields, ranks);
    std::vector<std::string> unset = match.missing;
    std::erase_if(unset, [&](const std::string& name) {
        const std::vector<acc::Field>& fields = problem.program.equations.fields;
        const acc::Field& field = *std::ranges::find(fields, name, &acc::Field::name);
        return std::ranges::count(problem.initialized, name) > 0 || field.of_forcing ||
               field.is_time_mean;
    });
    together(ranks, [&] {
        check_face_fields(problem, path, match);
        if (unset.empty()) return;
        throw InputError(fmt::format(
            "{} lacks the model's {} {}; give each a value in [initial], such as {} = 0",
            path.string(), unset.size() == 1 ? "field" : "fields", listed(unset), unset.front()));
    });
    if (!match.missing.empty()) log.item("initial", "sets the new " + listed(match.missing));
    if (!match.extra.empty()) {
        log.warn(
            fmt::format("the model has no use for {} in {}", listed(match.extra), path.string()));
    }
    return match;
}

// A face field can't be interpolated, so no new run could take it.
std::string advice_for_other_box(const Problem& problem, const Checkpoint& checkpoint) {
    const bool has_faces =
        std::ranges::any_of(problem.program.equations.fields, [&](const acc::Field& field) {
            return field.shape.face_axis && std::ranges::count(checkpoint.fields, field.name) > 0;
        });
    if (has_faces && checkpoint.grid.cells != problem.settings.grid.cells)
        return "its fields on faces can't be interpolated either, so use the same grid.cells";
    return "to start a new run from that state, replace --resume and any -o with: " +
           arguments_to_start_from(checkpoint, problem.settings);
}

void require_same_box(const Problem& problem, const Checkpoint& checkpoint) {
    const Case& settings = problem.settings;
    const auto refuse = [&](const std::string& key, const std::string& stored) {
        throw InputError(
            settings.place_of(key),
            fmt::format("a resumed run can't change {}, which is {} in {}; {}", key, stored,
                        checkpoint.path.string(), advice_for_other_box(problem, checkpoint)));
    };
    const auto triple = [](const std::array<double, 3>& v) {
        return fmt::format("[{}, {}, {}]", v[0], v[1], v[2]);
    };
    const Geometry& stored = checkpoint.grid;
    if (stored.cells != settings.grid.cells) refuse("grid.cells", format_extent(stored.cells));
    if (stored.size != settings.grid.size) refuse("grid.size", triple(stored.size));
    if (stored.origin != settings.grid.origin) refuse("grid.origin", triple(stored.origin));
    if (stored.coordinates != settings.grid.coordinates)
        refuse("grid.coordinates", stored.coordinates_name());
    for (int axis = 0; axis < 3; ++axis) {
        for (std::int64_t cell = 0; cell < stored.cells[axis]; ++cell) {
            if (std::abs(stored.centre(axis, cell) - settings.grid.centre(axis, cell)) >
                1e-12 * stored.size[axis])
                refuse("grid.stretch", fmt::format("different along {}", axis_name(axis)));
        }
    }
}

// How far apart two offsets of the box's images are, in cells. Each is a share of Ly.
double cells_between(double first, double second, const Geometry& grid) {
    return std::abs(std::remainder(first - second, 1.0)) * static_cast<double>(grid.cells.y);
}

double skew_at(double time, const Geometry& grid) { return grid.shear_offset(time) / grid.size[1]; }

// A state is smooth across the x faces only with the offset that it was made under.
void warn_of_torn_faces(const Problem& problem, const std::filesystem::path& path,
                        const FieldMatch& match, double start, Log& log) {
    constexpr double least_cells = 0.01;
    const Geometry& grid = problem.settings.grid;
    if (!match.time || !match.shear || grid.cells.y == 1 || match.file_cells.y == 1) return;
    Geometry stored = grid;
    stored.shear = *match.shear;
    for (int axis = 0; axis < 2; ++axis) {
        if (const auto& along = match.axes.at(axis)) stored.size.at(axis) = along->size;
    }
    const double then = skew_at(*match.time, stored);
    if (const double torn = cells_between(then, skew_at(start, grid), grid); torn > least_cells) {
        log.warn(
            fmt::format("{} was made with shear {:g} at t = {}, so with shear {:g} at t = {} its "
                        "fields are torn by {:.3g} cells along y at the x faces; "
                        "keep both, or start from a time at which S Lx t / Ly is whole",
                        path.string(), stored.shear, *match.time, grid.shear, start, torn));
    }
}

void warn_of_unmoved_particles(const Problem& problem, const std::filesystem::path& path,
                               const FieldMatch& match, Log& log) {
    const Geometry& grid = problem.settings.grid;
    for (int axis = 0; axis < 3 && !problem.particles.stored.empty(); ++axis) {
        const std::optional<StoredAxis>& stored = match.axes.at(axis);
        if (!stored) continue;
        const double change =
            std::abs(stored->size - grid.size[axis]) +
            std::abs(stored->origin.value_or(grid.origin[axis]) - grid.origin[axis]);
        if (change <= 1e-6 * grid.size[axis]) continue;
        log.warn(
            fmt::format("the particles of {} keep their positions in the other box, so they no "
                        "longer match its fields",
                        path.string()));
    }
}

void warn_of_replaced_fields(const Problem& problem, const std::filesystem::path& path,
                             const FieldMatch& match, Log& log) {
    std::vector<std::string> replaced = problem.replaced;
    std::erase_if(replaced, [&](const std::string& name) {
        return std::ranges::count(match.missing, name) > 0;
    });
    if (replaced.empty()) return;
    std::string keeping;
    for (const Binding& value : problem.settings.initial.values) {
        if (sets_any_of(value.name, replaced))
            keeping += fmt::format(" initial.{0}={0}", value.name);
    }
    log.warn(fmt::format("[initial] replaces {} of {}; to keep the file's values, add:{}",
                         listed(replaced), path.string(), keeping));
}

// What the file's box has along an axis that the grid's doesn't.
std::vector<std::string> differences_along(int axis, const FieldMatch& match,
                                           const Geometry& grid) {
    std::vector<std::string> found;
    const std::int64_t cells = match.file_cells[axis];
    if (cells > grid.cells[axis]) {
        found.push_back(fmt::format("{} cells, not {}, so its smallest scales are lost or aliased",
                                    cells, grid.cells[axis]));
    }
    const std::optional<StoredAxis>& stored = match.axes.at(axis);
    if (!stored || (cells == 1 && grid.cells[axis] > 1)) return found;
    // Coordinates may have been stored in single precision.
    const double slack = 1e-6 * grid.size[axis];
    if (std::abs(stored->size - grid.size[axis]) > slack) {
        found.push_back(fmt::format(
            "the size {:.7g}, not {:.7g}, so it is stretched and its derivatives change",
            stored->size, grid.size[axis]));
    }
    if (stored->origin && std::abs(*stored->origin - grid.origin[axis]) > slack) {
        found.push_back(fmt::format("the origin {:.7g}, not {:.7g}, so it is shifted",
                                    *stored->origin, grid.origin[axis]));
    }
    if (cells > 1 && stored->periodic && *stored->periodic != grid.periodic.at(axis))
        found.emplace_back(*stored->periodic ? "periodic ends, not walls"
                                             : "walls, not periodic ends");
    if (!stored->uniform && stored->fractions.empty())
        found.emplace_back("unequal cells, which are taken as equal");
    return found;
}

void warn_of_other_geometry(const std::filesystem::path& path, const FieldMatch& match,
                            const Geometry& grid, Log& log) {
    std::map<std::string, std::vector<std::string>> axes_by_difference;
    for (int axis = 0; axis < 3; ++axis) {
        for (const std::string& difference : differences_along(axis, match, grid))
            axes_by_difference[difference].push_back({axis_name(axis)});
    }
    for (const auto& [difference, axes] : axes_by_difference) {
        log.warn(fmt::format("{} differs from the grid along {}: it has {}", path.string(),
                             listed(axes), difference));
    }
}

void require_between_walls(const ParticleArray& positions, const Geometry& grid,
                           const std::filesystem::path& path) {
    for (std::int64_t i = 0; i < std::ssize(positions.values); ++i) {
        const int axis = static_cast<int>(i % 3);
        const double value = positions.values[i], low = grid.origin.at(axis);
        if (grid.periodic.at(axis) || (value >= low && value <= low + grid.size.at(axis))) continue;
        throw InputError(
            Place{path.string()},
            fmt::format("particle {} of /{} has {} = {}, which is beyond a wall",
                        positions.first + i / 3, positions.dataset.path(), axis_name(axis), value));
    }
}

}  // namespace

void check_initial_file(const Problem& problem, const Communicator& ranks, Log& log) {
    const InitialSettings& initial = problem.settings.initial;
    if (!initial.file) return;
    const FieldMatch match = require_fields(problem, *initial.file, ranks, log);
    const bool same = !match.is_interpolated;
    log.item("initial", initial.file->string() +
                            (same ? "" : ", interpolated from " + format_extent(match.file_cells)));
    if (match.time && *match.time != initial.time) {
        log.item("initial",
                 fmt::format("the file has t = {}, and the run starts at initial.time = {}",
                             *match.time, initial.time));
    }
    if (const Geometry& grid = problem.settings.grid;
        grid.is_curved() && match.shear && !match.coordinates) {
        log.warn(
            fmt::format("{} is of a Cartesian grid, and its x, y and z are taken as {} coordinates",
                        initial.file->string(), grid.coordinates_name()));
    }
    warn_of_other_geometry(*initial.file, match, problem.settings.grid, log);
    warn_of_torn_faces(problem, *initial.file, match, initial.time, log);
    warn_of_replaced_fields(problem, *initial.file, match, log);
    warn_of_unmoved_particles(problem, *initial.file, match, log);
}

void check_resume(const Problem& problem, const Checkpoint& checkpoint, const Communicator& ranks,
                  Log& log) {
    together(ranks, [&] { require_same_box(problem, checkpoint); });
    const FieldMatch match = require_fields(problem, checkpoint.path, ranks, log);
    warn_of_torn_faces(problem, checkpoint.path, match, checkpoint.record.time, log);
    together(ranks, [&] { log_changes(problem, checkpoint, log); });
}

std::vector<ParticleArray> initial_particles(const Problem& problem, const Communicator& ranks) {
    if (problem.particles.stored.empty()) return {};
    const std::filesystem::path& path = problem.settings.initial.file.value();
    std::vector<ParticleArray> arrays = read_particles(path, problem.particles.stored, ranks);
    together(ranks, [&] {
        for (const ParticleArray& array : arrays) {
            if (array.dataset.name == "position")
                require_between_walls(array, problem.settings.grid, path);
        }
    });
    return arrays;
}

std::vector<ParticleArray> load_resumed(const Problem& problem, const Checkpoint& checkpoint,
                                        FieldStore& state, const Communicator& ranks, Log& log) {
    const Stopwatch reading;
    std::vector<ParticleArray> particles =
        load_checkpoint(checkpoint, state, ranks, problem.settings.output.checkpoint_hints);
    const std::int64_t bytes = std::ssize(checkpoint.fields) * checkpoint.grid.cells.product() *
                               bytes_of(checkpoint.grid.precision);
    log.item("checkpoint",
             fmt::format("{} read in {:.3f} s", format_bytes(static_cast<double>(bytes)),
                         reading.seconds()));
    return particles;
}

void keep_if_richer(const Checkpoint& checkpoint, const Problem& problem, Log& log) {
    std::vector<std::string> lost = checkpoint.fields;
    std::erase_if(lost, [&](const std::string& name) {
        return std::ranges::count(problem.fields, name) > 0;
    });
    for (const ParticleDataset& dataset : checkpoint.particles) {
        if (std::ranges::count(problem.particles.stored, dataset.path(), &ParticleDataset::path) ==
            0)
            lost.push_back("/" + dataset.path());
    }
    if (bytes_of(checkpoint.grid.precision) > bytes_of(problem.settings.grid.precision))
        lost.emplace_back("the state in double precision");
    if (lost.empty()) return;
    log.warn(fmt::format("later checkpoints won't hold {}, so that of step {} is kept as {}",
                         listed(lost), checkpoint.record.step,
                         keep_checkpoint(checkpoint.path).string()));
}

}  // namespace larmor
