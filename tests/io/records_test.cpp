#include "io/records.hpp"

#include <gmock/gmock.h>

#include "support/temp_folder.hpp"

namespace larmor {
namespace {

using Steps = std::vector<std::vector<std::int64_t>>;

class Records : public testing::Test {
protected:
    // Three records fill a file.
    static RecordLayout layout(const std::string& description = "a value") {
        return {{{"xy/x", {0.5, 1.5}}},
                {{"xy/f", description, "t x", {2, 80'000}, RecordArray::Type::float32}}};
    }

    std::int64_t write(std::int64_t first, std::int64_t last, std::optional<RecordCut> cut = {},
                       const RecordLayout& shape = layout()) const {
        RecordWriter writer(folder / "out", shape, cut);
        for (std::int64_t step = first; step <= last; ++step) {
            const auto value = static_cast<double>(step);
            writer.append({value / 2, step, {std::vector(shape.arrays[0].size(), value)}});
        }
        writer.flush();
        return writer.segments();
    }

    std::filesystem::path file(int number) const {
        return folder / "out" / ("00000" + std::to_string(number) + ".h5");
    }

    Steps steps(int first_file = 0) const {
        Steps found;
        for (int number = first_file; exists(file(number)); ++number) {
            found.emplace_back();
            for (const Record& record : read_segment(file(number)).records) {
                EXPECT_EQ(record.arrays[0].back(), 2 * record.time);
                found.back().push_back(record.step);
            }
        }
        return found;
    }

    TempFolder folder;
};

TEST_F(Records, FillBoundedFiles) {
    EXPECT_EQ(write(0, 6), 3);
    EXPECT_EQ(steps(), (Steps{{0, 1, 2}, {3, 4, 5}, {6}}));
    EXPECT_EQ(read_segment(file(1)).layout, layout());
}

TEST_F(Records, CarryOnFromAnyCheckpoint) {
    for (const std::int64_t step : {0, 2, 3, 6}) {
        write(0, 6);
        write(step + 1, 7, RecordCut{step, step / 3 + 1});
        EXPECT_EQ(steps(), (Steps{{0, 1, 2}, {3, 4, 5}, {6, 7}})) << step;
    }
}

TEST_F(Records, StartAFileWhenTheirMeaningChanges) {
    write(0, 4);
    write(2, 3, RecordCut{1, 1}, layout("another value"));
    EXPECT_EQ(steps(), (Steps{{0, 1}, {2, 3}}));
    EXPECT_EQ(read_segment(file(0)).layout, layout());
}

TEST_F(Records, KeepTheirNumbersWhenFilesWereMovedAway) {
    const std::int64_t segments = write(0, 4);
    std::filesystem::remove_all(folder / "out");
    write(5, 5, RecordCut{4, segments});
    EXPECT_EQ(steps(2), (Steps{{5}}));
}

TEST_F(Records, PassOverADamagedFile) {
    write(0, 4);
    std::filesystem::resize_file(file(1), 100);
    write(2, 2, RecordCut{1, 1});
    EXPECT_EQ(read_segment(file(0)).records.size(), 2);
    EXPECT_EQ(file_size(file(1)), 100);
    EXPECT_EQ(steps(2), (Steps{{2}}));
}

TEST_F(Records, OfAnEarlierRunGoButTheUsersFilesStay) {
    write(0, 4);
    const auto partial = folder.write("out/000002.h5.partial", "torn");
    const auto notes = folder.write("out/000001.txt", "mine");
    write(0, 0);
    EXPECT_EQ(steps(), (Steps{{0}}));
    EXPECT_FALSE(exists(partial));
    EXPECT_TRUE(exists(notes));
}

}  // namespace
}  // namespace larmor
