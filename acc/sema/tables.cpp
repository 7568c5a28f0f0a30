#include "acc/sema/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/ir/term.hpp"
#include "acc/sema/builtin_call.hpp"
#include "acc/syntax/limits.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

const Expression* text_argument(const BuiltinCall& call, std::size_t number) {
    const Expression* operand = call.expression.operands[number];
    return operand->kind == Expression::Kind::text ? operand : nullptr;
}

// A path starts at the file that it is written in.
TableFiles::File& file_named(const Name& name, TableFiles& tables) {
    const Source& source = *name.at.source;
    const std::filesystem::path path =
        std::filesystem::path(source.origin ? source.origin->file : source.name).parent_path() /
        name.text;
    for (TableFiles::File& file : tables.files) {
        if (file.path == path && file.is_the_case_s == source.origin.has_value()) return file;
    }
    std::string text;
    try {
        text = read_text_file(path, limits::table_mebibytes);
    } catch (const InputError& error) {
        throw SourceError(name.at, fmt::format("the table can't be read: {}", error.what()));
    }
    tables.files.push_back({path, source.origin.has_value(), text, TableFile(text, path.string())});
    return tables.files.back();
}

int column_asked_for(const BuiltinCall& call, const TableFiles::File& file) {
    const Expression* named = text_argument(call, 2);
    if (named == nullptr) {
        const std::string role = fmt::format("the column of {}", file.path.string());
        return expect_integer(call.graph, call.arguments[2], 1, file.rows.columns(), role,
                              call.at(2)) -
               1;
    }
    std::set<std::ptrdiff_t> found;
    std::vector<std::string> all;
    for (const std::vector<std::string>& line : file.rows.headings()) {
        for (auto heading = line.begin(); heading != line.end(); ++heading) {
            if (*heading == named->name.text) found.insert(heading - line.begin());
            all.push_back(*heading);
        }
    }
    if (found.size() == 1) return static_cast<int>(*found.begin());
    throw SourceError(
        named->at,
        all.empty()
            ? fmt::format("{} has no line with a heading for each column; give the column's number",
                          file.path.string())
            : fmt::format("no single column of {} is headed '{}'; its headings are {}",
                          file.path.string(), named->name.text, fmt::join(all, ", ")));
}

TableRange range_of(const BuiltinCall& call, const TableFiles::File& file,
                    const std::vector<double>& knots) {
    const bool is_single = call.environment.equations.geometry.precision == Precision::float32;
    const auto margin = [&](double end, double next) {
        return 1e-4 * std::abs(end - next) + (is_single ? 5e-7 : 1e-15) * std::abs(end);
    };
    return {.low = knots.front() - margin(knots.front(), knots[1]),
            .high = knots.back() + margin(knots.back(), knots[knots.size() - 2]),
            .call = call.expression.at.place(),
            .extent = fmt::format("{} goes from {} (line {}) to {} (line {})", file.path.string(),
                                  knots.front(), file.rows.line_of_least(), knots.back(),
                                  file.rows.line_of_greatest())};
}

// The step's draws and the ghost cells exist only inside a step.
bool can_be_measured(const BuiltinCall& call, NodeId value) {
    const auto is_draw = [&](NodeId id) {
        return call.graph[id].op == Op::scalar && call.graph[id].id >= first_free_scalar;
    };
    return call.environment.has_geometry &&
           !(call.environment.ghost && call.graph[value].depends_on(on_fields)) &&
           std::ranges::none_of(reachable(call.graph, {&value, 1}), is_draw);
}

void watch_range(const BuiltinCall& call, TableRange range, Term asked) {
    Environment& environment = call.environment;
    const Term middle = asked.number((range.low + range.high) / 2);
    for (const auto& [node, holds] : environment.guards) {
        const Term guard{asked.graph, node};
        asked = holds ? guard.choose(asked, middle) : guard.choose(middle, asked);
    }
    if (const auto fixed = call.graph.constant_value(asked.id)) return range.require(*fixed);
    if (!can_be_measured(call, asked.id)) return;

    const bool varies = std::ranges::any_of(reachable(call.graph, {&asked.id, 1}), [&](NodeId id) {
        return call.graph[id].depends_on(on_fields | on_scalars | on_particles);
    });
    const auto largest = [&](Term value) {
        return call.graph[value.id].depends_on(on_cell | on_particles) ? value.of(Op::reduce_max)
                                                                       : value;
    };
    range.least = (-largest(-asked)).id;
    range.greatest = largest(asked).id;
    range.is_of_first_state = varies && environment.random;
    if (varies && !environment.random) {
        const Term is_outside = (asked < asked.number(range.low))
                                    .with(Op::logical_or, asked.number(range.high) < asked);
        environment.equations.requirements.push_back(
            {largest(is_outside.choose(asked.number(1), asked.number(0))).id,
             fmt::format("table() at {} must be asked for values within its rows, and {}",
                         call.expression.at.file_and_line(), range.extent),
             /*depends_on_fields=*/false});
    }
    const auto is_same = [&](const TableRange& other) {
        return other.greatest == range.greatest && other.extent == range.extent;
    };
    if (std::ranges::none_of(environment.tables.ranges, is_same))
        environment.tables.ranges.push_back(std::move(range));
}

}  // namespace

void TableRange::require(double value) const {
    if (value < low || value > high)
        throw InputError(
            call, fmt::format("this asks for {:.8g}, but the first column of {}", value, extent));
}

Value builtin_table(const BuiltinCall& call) {
    const Expression* path = text_argument(call, 0);
    if (path == nullptr || text_argument(call, 1) != nullptr)
        throw SourceError(
            call.expression.at,
            R"(table() takes a file, a value and a column, as in table("strat.dat", z, 2))");
    expect_type(call.arguments[1], Type::number, "what a table is asked for", call.at(1));
    ++call.environment.tables.uses;
    TableFiles::File& file = file_named(path->name, call.environment.tables);
    const int column = column_asked_for(call, file);
    auto& table = file.columns[column];
    if (!table) table = DataTable::make(file.rows.column(0), file.rows.column(column));
    watch_range(call, range_of(call, file, table->knots), {&call.graph, call.arguments[1].node()});
    return Value::number(call.graph.table(table, call.arguments[1].node()));
}

}  // namespace larmor::acc
