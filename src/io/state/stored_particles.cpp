#include "io/state/stored_particles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace larmor {

std::vector<std::string> species_in(hid_t file) {
    return h5::has_member(file, "particles") ? h5::read_texts(file, "particles")
                                             : std::vector<std::string>{};
}

std::vector<ParticleDataset> datasets_in(hid_t file, const std::string& species) {
    if (!h5::has_member(file, species)) return {};
    std::vector<ParticleDataset> datasets;
    for (const std::string& name : h5::member_names(file, species)) {
        ParticleDataset dataset{species, name};
        const h5::Shape shape = h5::shape_of(h5::open_dataset(file, dataset.path()));
        if (shape.empty() || shape[0] == 0 || shape.size() > 2 ||
            (shape.size() == 2 && shape[1] != 3)) {
            throw h5::Error(fmt::format(
                "/{} has the shape ({}); for n particles a number has (n,), and a vector (n, 3)",
                dataset.path(), fmt::join(shape, ", ")));
        }
        dataset.count = static_cast<std::int64_t>(shape[0]);
        dataset.width = shape.size() == 2 ? 3 : 1;
        if (!datasets.empty() && datasets.front().count != dataset.count)
            throw h5::Error(fmt::format("/{} and /{} differ in length", datasets.front().path(),
                                        dataset.path()));
        datasets.push_back(std::move(dataset));
    }
    return datasets;
}

ParticleArray read_share(hid_t file, const ParticleDataset& dataset, int rank, int ranks) {
    ParticleArray array{dataset, first_of_share(dataset.count, rank, ranks)};
    const std::int64_t share = first_of_share(dataset.count, rank + 1, ranks) - array.first;
    if (share == 0) return array;
    array.values.resize(share * dataset.width);
    const std::string doing = "read /" + dataset.path();
    const h5::Handle stored = h5::open_dataset(file, dataset.path()),
                     rows(H5Dget_space(stored), doing);
    const h5::Shape start{static_cast<hsize_t>(array.first), 0},
        extent{static_cast<hsize_t>(share), 3};
    h5::check(
        H5Sselect_hyperslab(rows, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr),
        doing);
    h5::check(H5Dread(stored, H5T_NATIVE_DOUBLE, h5::make_space({array.values.size()}), rows,
                      H5P_DEFAULT, array.values.data()),
              doing);
    return array;
}

}  // namespace larmor
