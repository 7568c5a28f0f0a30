#include "case/schema.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/value.hpp"

namespace larmor {
namespace {

struct TableSchema {
    std::string name;  // empty for the top of the file
    std::vector<std::string> keys;
    bool open = false;  // it also takes names that the user or the model chooses

    bool has(const std::string& key) const { return std::ranges::count(keys, key) > 0; }
};

// A new key goes here, in tables.cpp and in docs/cases.md.
std::vector<TableSchema> case_schema(ModelNames names) {
    names.fields.insert(names.fields.end(), {"file", "time"});
    return {
        {"", {"model", "seed"}},
        {"constants", {}, true},
        {"grid",
         {"cells", "size", "origin", "order", "precision", "shear", "coordinates", "stretch"}},
        {"parameters", names.parameters, true},
        {"initial", names.fields, true},
        {"boundary", {"x", "y", "z", "x_low", "x_high", "y_low", "y_high", "z_low", "z_high"}},
        {"forcing",
         {"kind", "field", "amplitude", "helicity", "shell", "correlation_time", "solenoidal",
          "profile"},
         true},
        {"particles", {"count", "interpolation"}, true},
        {"time",
         {"end", "steps", "dt", "dt_max", "courant", "source_courant", "always_check", "scheme",
          "walltime", "stop_when"}},
        {"diagnostics", {}, true},
        {"output",
         {"series_every",
          "snapshot_every",
          "checkpoint_every",
          "checkpoint_walltime",
          "snapshot_fields",
          "snapshot_precision",
          "snapshot_cartesian",
          "timeline",
          "spectra_every",
          "spectra",
          "spectra_planes",
          "averages_every",
          "averages",
          "averages_axes",
          "slices_every",
          "slices",
          "slices_planes",
          "histograms_every",
          "histograms",
          "checkpoint_hints",
          "trajectories_every",
          "trajectories_count",
          "trajectories",
          "structure_every",
          "structure",
          "structure_orders",
          "structure_separations"}},
        {"parallel",
         {"device", "threads", "ranks", "ranks_per_node", "overlap", "mapping", "buffers",
          "streams", "tune", "transport", "transpose", "reduction"}},
    };
}

// The mend for a key that is not among `known`: its real table, or the nearest name.
std::string mend_for_key(const Entry& entry, const std::string& table,
                         const std::vector<std::string>& known, const ModelNames& names) {
    const std::string mend =
        entry.kind == Entry::Kind::table ? "" : rightful_table(entry.key, table, names);
    return mend.empty() ? nearest_or_choices(entry.key, known) : mend;
}

void check_table(const Entry& table, const TableSchema& schema,
                 const std::function<ModelNames()>& model_names) {
    if (table.kind != Entry::Kind::table) {
        throw InputError(
            table.key_place,
            fmt::format("'{0}' must be a table: write [{0}] with its keys below it, or "
                        "{0}.KEY=VALUE on the command line",
                        table.key));
    }
    for (const Entry& entry : table.children) {
        if (schema.open || schema.has(entry.key)) continue;
        throw InputError(entry.key_place,
                         fmt::format("unknown key '{}' in [{}]{}", entry.key, table.key,
                                     mend_for_key(entry, table.key, schema.keys, model_names())));
    }
}

}  // namespace

std::string rightful_table(const std::string& key, const std::string& table,
                           const ModelNames& names) {
    for (const TableSchema& other : case_schema(names)) {
        if (other.name == table || !other.has(key)) continue;
        if (other.name.empty()) {
            return fmt::format("; '{}' belongs at the top of the file, before any table", key);
        }
        return fmt::format("; '{0}' belongs in [{1}], as {1}.{0}", key, other.name);
    }
    return {};
}

void check_keys(const Entry& root, const std::function<ModelNames()>& model_names) {
    const std::vector<TableSchema> schema = case_schema({});
    const TableSchema& top = schema.front();
    std::vector<std::string> known = top.keys;
    for (auto table = schema.begin() + 1; table != schema.end(); ++table)
        known.push_back(table->name);

    for (const Entry& entry : root.children) {
        if (top.has(entry.key)) continue;
        const auto table =
            std::ranges::find(schema.begin() + 1, schema.end(), entry.key, &TableSchema::name);
        if (table == schema.end()) {
            throw InputError(
                entry.key_place,
                fmt::format("unknown {} '{}'{}", entry.kind == Entry::Kind::table ? "table" : "key",
                            entry.key, mend_for_key(entry, "", known, model_names())));
        }
        if (entry.key == "forcing" && entry.kind == Entry::Kind::list) continue;
        check_table(entry, *table, model_names);
    }
}

}  // namespace larmor
