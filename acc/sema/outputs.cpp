#include "acc/sema/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/sema/diagnostics.hpp"

namespace larmor::acc {
namespace {

// Those in effect. An importer's takes the place of an imported one of the same name.
std::vector<Symbol> output_declarations(Expander& expander, const LoadedModel& model,
                                        Declaration::Kind kind) {
    std::vector<Symbol> found;
    for (const Symbol& symbol : model.declarations(kind)) {
        if (!expander.is_active(symbol)) continue;
        const Name& name = symbol.declaration->name;
        const auto same = std::ranges::find_if(
            found, [&](const Symbol& other) { return other.declaration->name.text == name.text; });
        if (same != found.end() && same->module == symbol.module) {
            throw SourceError(name.at, fmt::format("'{}' is already declared at {}", name.text,
                                                   same->declaration->name.at.file_and_line()));
        }
        (same == found.end() ? found.emplace_back() : *same) = symbol;
    }
    return found;
}

std::vector<NamedNode> components_of(Expander& expander, const Symbol& symbol,
                                     const Expression& expression) {
    return named_components(expander.expand(expression, *symbol.module),
                            symbol.declaration->name.text, expression.at);
}

Quantity quantity_of(Expander& expander, const Symbol& symbol) {
    const Declaration& declaration = *symbol.declaration;
    return {declaration.name.text, declaration.text,
            components_of(expander, symbol, *declaration.value)};
}

}  // namespace

Outputs elaborate_outputs(Expander& expander, const LoadedModel& model) {
    using Kind = Declaration::Kind;
    const auto quantities = [&](Kind kind) {
        std::vector<Quantity> found;
        for (const Symbol& symbol : output_declarations(expander, model, kind)) {
            found.push_back(quantity_of(expander, symbol));
        }
        return found;
    };
    Outputs outputs{.averages = quantities(Kind::average),
                    .slices = quantities(Kind::slice),
                    .planar_rms = quantities(Kind::planar_rms)};
    for (const Symbol& symbol : output_declarations(expander, model, Kind::spectrum)) {
        Spectrum spectrum{.left = quantity_of(expander, symbol)};
        if (const Expression* partner = symbol.declaration->partner) {
            spectrum.right = components_of(expander, symbol, *partner);
            const std::string mismatch = mismatch_in(spectrum);
            if (!mismatch.empty()) throw SourceError(partner->at, mismatch);
        }
        outputs.spectra.push_back(std::move(spectrum));
    }
    return outputs;
}

std::string mismatch_in(const Spectrum& spectrum) {
    if (spectrum.right.empty() || spectrum.right.size() == spectrum.left.components.size())
        return "";
    return fmt::format("the spectrum '{}' pairs a number with a vector; give two of a kind",
                       spectrum.left.name);
}

}  // namespace larmor::acc
