#include <gtest/gtest.h>
#include <hdf5.h>
#include <toml++/toml.h>

#include <filesystem>
#include <string>

#include "solution.hpp"
#include "support/paths.hpp"

namespace larmor::reference {
namespace {

using TomlValue = toml::node_view<const toml::node>;

std::array<double, 3> triple(TomlValue value) {
    return {value[0].value_or(0.0), value[1].value_or(0.0), value[2].value_or(0.0)};
}

Parameters parameters_of(TomlValue table) {
    Parameters p{.entropy = table["entropy"].value_or(true),
                 .B_ext = triple(table["B_ext"]),
                 .Omega = triple(table["Omega"])};
    for (const auto& [name, value] : {std::pair{"nu", &p.nu},
                                      {"eta", &p.eta},
                                      {"K", &p.K},
                                      {"gamma", &p.gamma},
                                      {"cp", &p.cp},
                                      {"cs0", &p.cs0},
                                      {"rho0", &p.rho0},
                                      {"mu0", &p.mu0}}) {
        *value = table[name].value_or(*value);
    }
    return p;
}

Solution read_state(const std::filesystem::path& path, const Geometry& grid, const Parameters& p) {
    Solution solution{grid};
    std::vector<double> values(solution.cells.size());
    const hsize_t count = values.size();
    const hid_t memory = H5Screate_simple(1, &count, nullptr);
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    for (const Field field : p.fields()) {
        const std::string name = "/fields/" + std::string(field_names[field]);
        const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
        EXPECT_GE(H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, H5S_ALL, H5P_DEFAULT, values.data()),
                  0);
        H5Dclose(dataset);
        for (std::size_t i = 0; i < values.size(); ++i) solution.cells[i][field] = values[i];
    }
    H5Fclose(file);
    H5Sclose(memory);
    return solution;
}

// Of the three cases, this one has every term that the others have.
TEST(PencilCode, AgreesAfterFiftyStepsOfRotatingMhd) {
    const auto folder = folder_from("LARMOR_REFERENCE_DIR", "reference") / "rotating";
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no results in " << folder;
    const toml::table file = toml::parse_file((folder / "case.toml").string());
    Geometry grid{.size = triple(file["grid"]["size"])};
    for (int axis = 0; axis < 3; ++axis) grid.cells[axis] = file["grid"]["cells"][axis].value_or(0);
    const Parameters parameters = parameters_of(file["parameters"]);

    const Solution start = read_state(folder / "initial.h5", grid, parameters);
    const Solution expected = read_state(folder / "expected.h5", grid, parameters);
    const Solution end = start.advanced(parameters, file["time"]["dt"].value_or(0.0),
                                        file["time"]["steps"].value_or(0));
    EXPECT_GT(largest_difference(start, expected), 0.01);
    EXPECT_LT(largest_difference(end, expected), 1e-12);
}

}  // namespace
}  // namespace larmor::reference
