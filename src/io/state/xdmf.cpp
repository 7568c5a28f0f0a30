#include "io/state/xdmf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace larmor {
namespace {

std::string xml_escaped(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        switch (c) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            default: escaped += c;
        }
    }
    return escaped;
}

std::string data_item(const std::string& file, const std::string& dataset, const std::string& shape,
                      Precision precision) {
    return fmt::format(
        R"(          <DataItem Format="HDF" NumberType="Float" Precision="{}" Dimensions="{}">{}:/{}</DataItem>)"
        "\n",
        bytes_of(precision), shape, xml_escaped(file), xml_escaped(dataset));
}

std::string attribute(const std::string& name, const char* type, const std::string& data) {
    return fmt::format(R"(        <Attribute Name="{}" AttributeType="{}" Center="Node">
{}        </Attribute>
)",
                       xml_escaped(name), type, data);
}

class GridWriter {
public:
    GridWriter(const std::string& file, const StateHeader& header)
        : file_(file),
          header_(header),
          shape_(fmt::format("{} {} {}", header.grid.cells.z, header.grid.cells.y,
                             header.grid.cells.x)) {}

    std::string text() const {
        const bool is_curved = std::ranges::count(header_.fields, cartesian_prefix + "x") > 0;
        std::string grid = fmt::format(
            R"(      <Grid Name="step {}" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="{}" Dimensions="{}"/>
        <Geometry GeometryType="{}">
{}        </Geometry>
)",
            header_.record.step, header_.record.time, is_curved ? "3DSMesh" : "3DRectMesh", shape_,
            is_curved ? "X_Y_Z" : "VXVYVZ",
            is_curved ? components(cartesian_prefix.substr(1)) : axes());

        std::vector<std::string> fields = header_.fields;
        std::ranges::sort(fields);  // so that an index that is rebuilt from the files is the same
        for (const std::string& name : fields) {
            if (!name.starts_with(cartesian_prefix)) {
                grid +=
                    attribute(name, "Scalar",
                              data_item(file_, "fields/" + name, shape_, header_.grid.precision));
            }
            const std::string stem = name.substr(0, name.size() - 1);
            const auto has = [&](const std::string& field) {
                return std::ranges::count(fields, field) > 0;
            };
            if (!name.ends_with('x') || !has(stem + "y") || !has(stem + "z")) continue;
            if (stem.starts_with(cartesian_prefix)) {
                if (stem != cartesian_prefix)
                    grid += vector(stem.substr(cartesian_prefix.size()), stem.substr(1));
            } else if (!header_.grid.is_curved() && !stem.empty() && !has(stem)) {
                grid += vector(stem, "fields/" + stem);
            }
        }
        return grid + "      </Grid>\n";
    }

private:
    std::string axes() const {
        std::string items;
        for (int axis = 0; axis < 3; ++axis)
            items += data_item(file_, {axis_name(axis)}, std::to_string(header_.grid.cells[axis]),
                               Precision::float64);
        return items;
    }

    std::string components(const std::string& stem) const {
        std::string items;
        for (int axis = 0; axis < 3; ++axis)
            items += data_item(file_, stem + axis_name(axis), shape_, header_.grid.precision);
        return items;
    }

    std::string vector(const std::string& name, const std::string& stem) const {
        return attribute(
            name, "Vector",
            fmt::format(
                R"xml(          <DataItem ItemType="Function" Function="JOIN($0, $1, $2)" Dimensions="{} 3">
{}          </DataItem>
)xml",
                shape_, components(stem)));
    }

    const std::string& file_;
    const StateHeader& header_;
    std::string shape_;
};

// Each species is a cloud of points.
std::string particle_grids(const std::string& file, const StateHeader& header) {
    std::map<std::string, std::vector<ParticleDataset>> by_species;
    for (const ParticleDataset& dataset : header.particles)
        by_species[dataset.species].push_back(dataset);
    const std::string time = fmt::format("        <Time Value=\"{}\"/>\n", header.record.time);
    const bool are_several = by_species.size() > 1;
    std::string text;
    for (auto& [species, datasets] : by_species) {
        const auto data = [&](const ParticleDataset& dataset) {
            return data_item(file, dataset.path(),
                             fmt::format("{}{}", dataset.count, dataset.width == 3 ? " 3" : ""),
                             Precision::float64);
        };
        const std::int64_t count = datasets.front().count;
        text += fmt::format(R"(      <Grid Name="{}" GridType="Uniform">
{}        <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
        <Geometry GeometryType="XYZ">
{}        </Geometry>
)",
                            species, are_several ? "" : time, count,
                            data({species, "position", count, 3}));
        std::ranges::sort(datasets, {}, &ParticleDataset::name);
        for (const ParticleDataset& dataset : datasets) {
            if (dataset.name != "position")
                text += attribute(dataset.name, dataset.width == 3 ? "Vector" : "Scalar",
                                  data(dataset));
        }
        text += "      </Grid>\n";
    }
    if (!are_several) return text;
    return "      <Grid Name=\"particles\" GridType=\"Collection\" CollectionType=\"Spatial\">\n" +
           time + text + "      </Grid>\n";
}

}  // namespace

std::string xdmf_grid(const std::string& file, const StateHeader& header) {
    const bool has_only_particles = header.fields.empty() && !header.particles.empty();
    return has_only_particles ? particle_grids(file, header) : GridWriter(file, header).text();
}

}  // namespace larmor
