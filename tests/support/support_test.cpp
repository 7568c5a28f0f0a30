#include <gtest/gtest.h>
#include <mpi.h>

#include "support/paths.hpp"
#include "support/scoped_env.hpp"
#include "support/temp_folder.hpp"

namespace larmor {
namespace {

TEST(TempFolder, IsRemovedWithItsContents) {
    std::filesystem::path file;
    {
        const TempFolder folder;
        file = folder.write("nested/file.txt", "four");
        EXPECT_EQ(std::filesystem::file_size(file), 4U);
    }
    EXPECT_FALSE(std::filesystem::exists(file.parent_path().parent_path()));
}

TEST(ScopedEnv, RestoresWhatItFound) {
    const ScopedEnv outer("LARMOR_SOURCE_DIR", "/elsewhere");
    {
        const ScopedEnv inner("LARMOR_SOURCE_DIR", std::nullopt);
        EXPECT_EQ(source_dir(), LARMOR_BUILT_FROM);
    }
    EXPECT_EQ(source_dir(), "/elsewhere");
}

TEST(MpiMain, StartsMpiWithFunneledThreads) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    EXPECT_GE(level, MPI_THREAD_FUNNELED);
}

// Run by a test of its own, which expects the whole job to fail.
TEST(MpiMain, DISABLED_FailsOnRankOne) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    EXPECT_NE(rank, 1);
}

}  // namespace
}  // namespace larmor
