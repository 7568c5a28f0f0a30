#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "acc/sema/model.hpp"
#include "support/input_error.hpp"

namespace larmor::acc {

/// Lines of a case's table, as names and expressions.
using Lines = std::vector<std::pair<std::string, std::string>>;

/// As if read from the line `name = "text"` of case.toml.
Binding binding(const std::string& name, const std::string& text);
std::vector<Binding> bindings(const Lines& lines);

/// A box of 8 x 6 x 4 cells with unequal spacings.
Settings small_case(const Lines& parameters = {}, const Lines& constants = {});

/// The model whose file m.ac holds `text`.
Model model_from(const std::string& text, const Settings& settings = small_case());

const Field& field_named(Model& model, const std::string& name);
int count_operations(const Graph& graph, const std::vector<NodeId>& roots, Op op);

/// Evaluates a model's nodes on fields that are given by expressions.
class Probe {
public:
    Probe(Model& model, const Lines& initial);

    double at(NodeId root, Int3 cell = {2, 3, 1}) const;
    double value(const std::string& expression, Int3 cell = {2, 3, 1});
    double rate(const std::string& field, Int3 cell = {2, 3, 1}) const;
    double diagnostic(const std::string& name) const;

    static constexpr double time = 0.25;

private:
    double reduce(const Node& reduction) const;

    Model& model_;
    std::map<FieldId, NodeId> initial_;
};

}  // namespace larmor::acc
