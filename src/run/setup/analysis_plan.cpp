#include "run/setup/analysis_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "acc/sema/outputs.hpp"
#include "analysis/averages.hpp"
#include "analysis/harmonics.hpp"
#include "analysis/slicer.hpp"
#include "analysis/spectra.hpp"
#include "device/cuda/cufft.hpp"
#include "run/setup/joint_bins.hpp"

namespace larmor {
namespace {

using acc::Quantity;

class AnalysisPlanner {
public:
    AnalysisPlanner(const Case& settings, acc::Model& model, acc::Workload& workload)
        : settings_(settings), asked_(settings.analysis), model_(model), workload_(workload) {}

    AnalysisPlan run(std::vector<std::string>& diagnostics) && {
        const acc::Outputs& offered = model_.outputs();
        add_spectra();
        Listed averages = list(asked_.averages, offered.averages);
        if (asked_.averages.every) averages.values = times_volume(averages.values);
        plan_.averages = sample("averages", averages);
        plan_.slices = sample("slices", list(asked_.slices, offered.slices));
        add_histograms();
        if (asked_.averages.every) add_planar_columns(diagnostics);
        add_structure();
        return std::move(plan_);
    }

private:
    struct Listed {
        std::vector<Label> labels;
        std::vector<acc::NamedNode> values;
    };

    Quantity read(const Binding& binding) {
        std::vector<std::string> parts;
        for (const Snippet& part : binding.value) parts.push_back(part.text);
        const std::string text = fmt::format("{}", fmt::join(parts, ", "));
        return {binding.name, parts.size() == 1 ? text : "vec3(" + text + ")",
                model_.cell_values(binding)};
    }

    std::vector<Quantity> state_fields(bool as_vectors = false) {
        acc::Equations& equations = model_.equations();
        std::vector<Quantity> fields;
        for (acc::FieldId id = 0; const acc::Field& field : equations.fields) {
            const acc::NamedNode value{field.name, equations.graph.load(id++)};
            if (field.is_aux() || field.is_time_mean) continue;
            if (!as_vectors || !field.group) {
                fields.push_back({field.name, field.name, {value}});
                continue;
            }
            if (field.group->axis == 0)
                fields.push_back({field.group->name, field.group->name, {}});
            fields.back().components.push_back(value);
        }
        return fields;
    }

    // A group fits in the spare arrays that a step needs anyway.
    SampleGroups add_groups(const std::vector<acc::NamedNode>& values) {
        const auto integrated =
            std::ranges::count_if(model_.equations().fields,
                                  [](const acc::Field& field) { return field.rate.has_value(); });
        const SampleGroups groups{static_cast<int>(workload_.samples.size()),
                                  std::clamp(static_cast<int>(integrated), 2, 16)};
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (i % groups.size == 0) workload_.samples.emplace_back();
            workload_.samples.back().push_back(values[i]);
        }
        return groups;
    }

    void check_labels(const std::string& output, const std::vector<Label>& labels) const {
        const std::set<std::string> reserved{"t", "step", "k", "x", "y", "z"};
        std::set<std::string> seen;
        for (const Label& label : labels) {
            const bool is_reserved =
                reserved.contains(label.name) || (label.name == "l" && settings_.grid.is_curved());
            if (!is_reserved && seen.insert(label.name).second) continue;
            throw InputError(
                settings_.place_of("output." + output),
                fmt::format("the {} would hold '{}' {}; choose another name", output, label.name,
                            is_reserved ? "as a coordinate too" : "twice"));
        }
    }

    // What the case asks for, or else the model offers, or else the state.
    Listed list(const AnalysisSettings::Quantities& asked, std::vector<Quantity> quantities) {
        if (!asked.values.empty()) quantities.clear();
        for (const Binding& binding : asked.values) quantities.push_back(read(binding));
        if (!asked.every) return {};
        if (quantities.empty()) quantities = state_fields();

        Listed listed;
        for (const Quantity& quantity : quantities) {
            for (const acc::NamedNode& value : quantity.components) {
                const bool is_whole = quantity.components.size() == 1;
                listed.labels.push_back(
                    {value.name, is_whole ? quantity.text
                                          : fmt::format("the {} component of {}", value.name.back(),
                                                        quantity.text)});
                listed.values.push_back(value);
            }
        }
        return listed;
    }

    SampledValues sample(const std::string& output, const Listed& listed) {
        if (listed.values.empty()) return {};
        check_labels(output, listed.labels);
        return {listed.labels, add_groups(listed.values)};
    }

    std::vector<acc::NamedNode> times_volume(std::vector<acc::NamedNode> values) {
        const acc::NodeId weight = model_.volume_weight();
        for (acc::NamedNode& value : values)
            value.node = model_.equations().graph.apply(acc::Op::mul, value.node, weight);
        return values;
    }

    void add_histograms() {
        Listed listed;
        if (!asked_.histograms.values.empty() || asked_.joint_histograms.empty())
            listed = list(asked_.histograms, model_.outputs().slices);
        for (std::size_t i = 0; i < asked_.binnings.size(); ++i) {
            const std::size_t components = read(asked_.histograms.values[i]).components.size();
            plan_.binnings.insert(plan_.binnings.end(), components, asked_.binnings[i]);
        }
        plan_.binnings.resize(listed.labels.size());
        for (const AnalysisSettings::Joint& joint : asked_.joint_histograms)
            add_joint_histogram(joint, listed);
        plan_.histograms = sample("histograms", listed);
    }

    void add_joint_histogram(const AnalysisSettings::Joint& joint, Listed& listed) {
        const Quantity first = read(joint.values[0]), second = read(joint.values[1]);
        if (first.components.size() + second.components.size() > 2) {
            throw InputError(
                joint.values[0].place,
                "a joint histogram is of two numbers; take a vector's component or its length()");
        }
        if (!asked_.histograms.every) return;
        const std::array nodes{first.components[0].node, second.components[0].node};
        const acc::NodeId bin = joint_bin(model_.equations().graph, nodes, joint.binnings);
        const std::int64_t bins = joint.binnings[0].bins * joint.binnings[1].bins;
        listed.labels.push_back({first.name, first.text + " against " + second.text});
        listed.values.insert(listed.values.end(), {{"", nodes[0]}, {"", nodes[1]}, {"", bin}});
        plan_.binnings.insert(plan_.binnings.end(),
                              {joint.binnings[0],
                               joint.binnings[1],
                               {bins, {{-0.5, static_cast<double>(bins) - 0.5}}}});
        ++plan_.joint_histograms;
    }

    void add_structure() {
        const Listed listed = list(asked_.structure, model_.outputs().slices);
        if (!asked_.structure.every) return;
        if (!settings_.grid.is_uniform() || settings_.grid.cells.product() == 1) {
            throw InputError(settings_.place_of("output.structure_every"),
                             "structure functions need equal distances between cells, and so a "
                             "uniform Cartesian grid");
        }
        std::vector<Label> names{{"l"}, {"order"}};
        for (const Label& label : listed.labels)
            names.insert(names.end(), {label, {label.name + "_signed"}});
        check_labels("structure", names);
        plan_.structure = sample("structure", listed);
    }

    acc::Spectrum read_spectrum(const Binding& binding) {
        if (binding.value.size() != 2) return {.left = read(binding)};
        const Quantity right = read({binding.name, binding.place, {binding.value[1]}});
        acc::Spectrum spectrum{read({binding.name, binding.place, {binding.value[0]}}),
                               right.components};
        spectrum.left.text += ", " + right.text;
        const std::string mismatch = acc::mismatch_in(spectrum);
        if (!mismatch.empty()) throw InputError(binding.place, mismatch);
        return spectrum;
    }

    // A spectrum of the case replaces the model's of that name.
    std::vector<acc::Spectrum> wanted_spectra() {
        std::vector<acc::Spectrum> spectra = model_.outputs().spectra;
        for (const Binding& binding : asked_.spectra.values) {
            const auto same = std::ranges::find_if(spectra, [&](const acc::Spectrum& other) {
                return other.left.name == binding.name;
            });
            (same == spectra.end() ? spectra.emplace_back() : *same) = read_spectrum(binding);
        }
        if (!spectra.empty()) return spectra;
        // On a sphere a single component has no spectrum that falls off.
        for (const Quantity& field : state_fields(settings_.grid.is_curved()))
            spectra.push_back({.left = field});
        return spectra;
    }

    void check_spectra_fit_grid() const {
        const Geometry& grid = settings_.grid;
        const std::optional<int> across = asked_.spectra_planes.axis;
        try {
            if (grid.is_curved()) {
                [[maybe_unused]] const Harmonics trial(grid);
                if (across.value_or(0) == 0) return;
                throw InputError(
                    "the spectra of a shell are taken on spheres, so give radii, as in { x = [1] "
                    "}");
            }
            for (int axis = 0; axis < 3; ++axis) {
                if (!grid.stretched.at(axis) || across == axis) continue;
                throw InputError(fmt::format(
                    "a Fourier transform needs equal cells, and {0} is stretched; take the spectra "
                    "of planes across it, as in spectra_planes = {{ {0} = [0.5] }}",
                    axis_name(axis)));
            }
            [[maybe_unused]] const Shells trial(grid, across);
        } catch (const InputError& error) {
            const char* key = across ? "spectra_planes" : "spectra_every";
            throw InputError(settings_.place_of(fmt::format("output.{}", key)), error.what());
        }
    }

    void add_degree_spectra(const std::vector<acc::Spectrum>& spectra) {
        std::vector<acc::NamedNode> values;
        for (const auto& [left, right] : spectra) {
            plan_.degree_spectra.push_back(
                {static_cast<int>(left.components.size()), !right.empty()});
            values.insert(values.end(), left.components.begin(), left.components.end());
            values.insert(values.end(), right.begin(), right.end());
        }
        plan_.spectra.groups = add_groups(values);
        const Selection middle{0, {settings_.grid.cells.x / 2}};
        plan_.spectra_request.selection =
            asked_.spectra_planes.axis ? asked_.spectra_planes : middle;
    }

    void add_spectra() {
        const std::vector<acc::Spectrum> spectra = wanted_spectra();
        if (!asked_.spectra.every) return;
        check_spectra_fit_grid();
        for (const auto& [left, right] : spectra) {
            plan_.spectra.labels.push_back(
                {left.name,
                 (right.empty() ? "half the power of " : "the cross spectrum of ") + left.text});
        }
        check_labels("spectra", plan_.spectra.labels);
        if (settings_.grid.is_curved()) return add_degree_spectra(spectra);

        std::vector<Product> products;
        for (int number = 0; const auto& [left, right] : spectra) {
            const bool is_power = right.empty();
            for (std::size_t i = 0; i < left.components.size(); ++i) {
                products.push_back({number, static_cast<int>(left.components[i].node),
                                    static_cast<int>((is_power ? left.components : right)[i].node),
                                    is_power ? 0.5 : 1});
            }
            ++number;
        }
        products = in_sharing_order(std::move(products));
        plan_.spectra.groups = add_groups(number_by_first_use(products));
        plan_.spectra_request = {asked_.spectra_planes, static_cast<int>(spectra.size()), products};
    }

    // Turns the factors from nodes into places in the list that it returns.
    static std::vector<acc::NamedNode> number_by_first_use(std::vector<Product>& products) {
        std::vector<acc::NamedNode> values;
        for (Product& product : products) {
            for (int* factor : {&product.left, &product.right}) {
                const auto node = static_cast<acc::NodeId>(*factor);
                const auto found = std::ranges::find(values, node, &acc::NamedNode::node);
                *factor = static_cast<int>(found - values.begin());
                if (found == values.end()) values.push_back({"", node});
            }
        }
        return values;
    }

    // A diagnostic of the same name has the column.
    void add_planar_columns(std::vector<std::string>& diagnostics) {
        std::vector<acc::NamedNode> values;
        for (const Quantity& quantity : model_.outputs().planar_rms) {
            PlanarColumns columns{.first_value = static_cast<int>(values.size()),
                                  .components = static_cast<int>(quantity.components.size())};
            for (int axis = 0; axis < 3; ++axis) {
                const std::string name = quantity.name + axis_name(axis);
                if (std::ranges::count(diagnostics, name) > 0) continue;
                diagnostics.push_back(name);
                columns.axes.push_back(axis);
            }
            values.insert(values.end(), quantity.components.begin(), quantity.components.end());
            plan_.planar_columns.push_back(columns);
        }
        plan_.planar_groups = add_groups(times_volume(values));
    }

    const Case& settings_;
    const AnalysisSettings& asked_;
    acc::Model& model_;
    acc::Workload& workload_;
    AnalysisPlan plan_;
};

// cuFFT's work area isn't known until it plans, so this counts its cap, or for a small grid an
// allowance of eight arrays.
MemoryUse spectra_bytes(const SpectraRequest& request, const Case& settings,
                        const Decomposition& decomposition, AnalysisDevice device) {
    MemoryUse use =
        Spectra::memory(request, settings.grid, decomposition, device != AnalysisDevice::cpu);
    if (device == AnalysisDevice::cpu) return use;
    const std::int64_t array =
        Spectra::array_bytes(request.selection, settings.grid, decomposition);
    const bool stages =
        decomposition.ranks() > 1 && (device == AnalysisDevice::gpu_with_staged_buffers ||
                                      touches_buffers(settings.parallel.transpose));
    return use += {std::min(8 * array, most_cufft_work_bytes), stages ? 2 * array : 0};
}

}  // namespace

AnalysisPlan plan_analysis(const Case& settings, acc::Model& model, acc::Workload& workload,
                           std::vector<std::string>& diagnostics) {
    return AnalysisPlanner(settings, model, workload).run(diagnostics);
}

MemoryUse analysis_bytes(const AnalysisPlan& plan, const Case& settings,
                         const Decomposition& decomposition, AnalysisDevice device) {
    const bool on_gpu = device != AnalysisDevice::cpu;
    const Int3 cells = decomposition.cells();
    MemoryUse use = Histograms::memory(plan.binnings, on_gpu);
    if (!plan.degree_spectra.empty()) {
        const Selection& spheres = plan.spectra_request.selection;
        use += Slicer::memory(spheres, decomposition, on_gpu);
        use.root += 8 * spheres.extent_in(cells).product() * 8;  // two vectors, and the gathering
    } else if (!plan.spectra.labels.empty()) {
        use += spectra_bytes(plan.spectra_request, settings, decomposition, device);
    }
    if (const int values = static_cast<int>(plan.averages.labels.size())) {
        use += Averages::memory(Averages::keeping(cells, settings.analysis.average_axes), values,
                                on_gpu);
    }
    if (const int values = plan.planar_values()) {
        use += Averages::memory(Averages::keeping(cells, {"x", "y", "z"}), values, on_gpu);
    }
    if (!plan.structure.labels.empty()) {
        use += StructureFunctions::memory(settings.analysis.structure_request, decomposition,
                                          device == AnalysisDevice::gpu_with_staged_buffers);
    }
    if (plan.slices.labels.empty()) return use;

    // A record of slices is held once as it is, and up to twice more while its file is made.
    for (const Selection& planes : settings.analysis.slice_planes) {
        use += Slicer::memory(planes, decomposition, on_gpu);
        use.root += 3 * planes.extent_in(cells).product() * 8 * std::ssize(plan.slices.labels);
    }
    return use;
}

}  // namespace larmor
